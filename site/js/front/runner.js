// Runs the editor's program, and shows how it went. pyweb_pages/editor.py is the other side.
import { Interrupted } from "../engine.js";
import { byId, duration, figure } from "../page.js";
import { Viewer } from "./viewer.js";

/** @import { Engine } from "../engine.js" */

/**
 * @typedef {object} Reply Each part is there only if it has changed.
 * @property {string} [error]
 * @property {string} [printed]
 * @property {string} [picture] A data URL.
 * @property {number} [numpy_ms]
 * @property {number} [gpu_ms]
 * @property {number} [first_ms]
 * @property {{agree: boolean, text: string}} [verdict]
 * @property {"still" | "animation" | "view"} [kind] What the program offers from here on.
 */

/** How long Stop waits for Python before it starts a new one. */
const PATIENCE_MS = 1000;

export class Runner {
  #engine;
  #viewer = new Viewer();
  #current = new AbortController();
  /** @type {Promise<unknown> | undefined} The call that Python is working on. */
  #pending;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
  }

  /** @param {string} text Stands where the picture will be. */
  clear(text) {
    this.stop();
    this.#viewer.clear(text);
    for (const id of ["numpy-time", "gpu-time", "ratio"]) say(id, "–");
    for (const id of ["verdict", "first-frame", "program-error", "printed"]) say(id, "");
    say("ratio-name", "Speed-up");
  }

  /** Busy Python cannot hear us, so if it does not finish soon it is replaced. */
  stop() {
    if (this.#pending && !this.#viewer.hasPicture) this.#viewer.clear("Stopped.");
    this.#current.abort();
    this.#viewer.freeze();
    byId("stop").disabled = true;
    const pending = this.#pending;
    if (pending) setTimeout(() => pending === this.#pending && this.#engine.start(), PATIENCE_MS);
  }

  /** @param {string} source */
  async run(source) {
    const earlier = this.#pending;
    this.clear("Running on NumPy…");
    this.#viewer.reveal();
    const { signal } = (this.#current = new AbortController());
    byId("stop").disabled = false;
    try {
      await earlier?.catch(() => this.#engine.untilReady());
      await this.#step(signal, "editor.run_on_numpy", [source]);
      this.#viewer.clear("Running on your GPU…");
      let { kind } = await this.#step(signal, "editor.run_on_gpu", [source]);
      while (kind !== "still") {
        const view = kind === "view" ? await this.#viewer.nextView() : [];
        await this.#viewer.untilSeen();
        ({ kind } = await this.#step(signal, "editor.next_frame", view));
      }
    } catch (error) {
      if (signal.aborted) return;
      this.#fail(/** @type {Error} */ (error));
    }
    this.stop();
  }

  /**
   * @param {AbortSignal} signal
   * @param {string} target
   * @param {unknown[]} values
   */
  async #step(signal, target, values) {
    signal.throwIfAborted();
    const call = (this.#pending = this.#engine.call(target, values));
    /** @type {Reply} */
    const reply = await call.finally(() => call === this.#pending && (this.#pending = undefined));
    signal.throwIfAborted();
    if (reply.printed) say("printed", reply.printed);
    if (reply.error) throw new ProgramError(reply.error);
    if (reply.kind && (reply.picture || !this.#viewer.hasPicture)) this.#viewer.show(reply.picture);
    showMeasures(reply);
    return reply;
  }

  /** @param {Error} error */
  #fail(error) {
    if (!this.#viewer.hasPicture) this.#viewer.clear("The program did not finish.");
    say("program-error", error.message);
    // Anything else has broken Python itself.
    if (!(error instanceof ProgramError || error instanceof Interrupted)) this.#engine.start();
  }
}

class ProgramError extends Error {}

/** @param {Reply} reply */
function showMeasures({ numpy_ms, gpu_ms, first_ms, verdict }) {
  if (numpy_ms) say("numpy-time", duration(numpy_ms));
  if (gpu_ms && numpy_ms) {
    const wins = gpu_ms <= numpy_ms;
    say("gpu-time", duration(gpu_ms));
    say("ratio-name", wins ? "Faster by" : "Slower by");
    say("ratio", `${figure(wins ? numpy_ms / gpu_ms : gpu_ms / numpy_ms)}×`, wins ? "good" : "bad");
  }
  if (first_ms) say("first-frame", `The first frame, which compiles any new shaders, took ${duration(first_ms)}.`);
  if (verdict) say("verdict", verdict.text, verdict.agree ? "good" : "bad");
}

/**
 * @param {string} id
 * @param {string} text
 * @param {"good" | "bad"} [tone]
 */
function say(id, text, tone) {
  byId(id).textContent = text;
  for (const name of ["good", "bad"]) byId(id).classList.toggle(name, name === tone);
}
