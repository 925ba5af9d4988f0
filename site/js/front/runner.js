// Runs the editor's program. editor.py and live.py, in pyweb_pages, are the other side.
import { Interrupted } from "../engine.js";
import { byId } from "../page.js";
import { clearMeasures, Pace, say, showMeasures } from "./measures.js";
import { clearProfile, showProfile } from "./profile.js";
import { Viewer } from "./viewer.js";

/** @import { Engine } from "../engine.js" */
/** @import { Profile } from "./profile.js" */
/** @import { Sheet } from "./sheet.js" */

/**
 * @typedef {object} Reply Each part is there only if it has changed.
 * @property {string} [error]
 * @property {string} [printed]
 * @property {number} [numpy_ms]
 * @property {number} [gpu_ms]
 * @property {number} [first_ms]
 * @property {number} [step_ms]
 * @property {string} [on_cpu]
 * @property {Profile} [profile]
 * @property {{text: string, tone?: "good" | "bad"}} [verdict]
 * @property {"still" | "animation" | "view" | "live"} [kind] What the program offers from here on.
 */

/** @typedef {(target: string, ...values: unknown[]) => Promise<Reply>} Step */

/** How long Python may stay busy, after Stop and after any other change, before it is replaced. */
const PATIENCE_MS = { stop: 1000, change: 6000 };
/** A live program's first steps compile shaders, and its speed is known after a few more. */
const STEPS = { compiling: 2, telling: 14 };

/** Whether a program paces a loop of its own. @param {string} source */
export const isLive = (source) => /^[^#\n]*\bawait .*\.frame\(\)/m.test(source);

class ProgramError extends Error {}

export class Runner {
  #engine;
  #viewer = new Viewer();
  #current = new AbortController();
  /** @type {{call: Promise<unknown>, signal: AbortSignal} | undefined} What Python is working on. */
  #pending;

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    engine.on("picture", ({ place, bitmap }) => {
      if (this.#pending?.signal.aborted === false) this.#viewer.show(place, bitmap);
      else bitmap.close();
    });
  }

  /** Shows a program that has not run. @param {Sheet} sheet */
  offer(sheet) {
    this.stop(PATIENCE_MS.change);
    clearMeasures(isLive(sheet.text));
    clearProfile(sheet.lines);
    this.#viewer.clear(sheet.tab.dataset.poster);
    say("about", sheet.tab.dataset.about ?? "");
  }

  /** Busy Python cannot hear us, so if it does not finish soon it is replaced. */
  stop(patience = PATIENCE_MS.stop) {
    this.#current.abort();
    this.#viewer.freeze();
    byId("stop").disabled = true;
    const pending = this.#pending;
    if (pending) setTimeout(() => pending === this.#pending && this.#engine.start(), patience);
  }

  /**
   * @param {Sheet} sheet
   * @param {boolean} onGpu For a live program. Any other runs on both.
   * @param {(ms: number) => void} timed Hears, once, how long a live program's step takes.
   */
  async run(sheet, onGpu, timed) {
    const { text } = sheet;
    const earlier = this.#pending?.call;
    this.offer(sheet);
    if (sheet.isEdited) {
      this.#viewer.clear();
      say("about", "");
    }
    const { signal } = (this.#current = new AbortController());
    byId("stop").disabled = false;
    /** @type {Step} */
    const step = async (target, ...values) => {
      const reply = await this.#call(signal, target, values);
      showMeasures(reply);
      if (reply.error) throw new ProgramError(reply.error);
      if (reply.profile && sheet.text === text) showProfile(sheet.lines, reply.profile);
      return reply;
    };
    try {
      this.#viewer.announce("Starting…");
      await earlier?.catch(() => this.#engine.untilReady());
      await (isLive(text) ? this.#play(step, text, onGpu, timed) : this.#compare(step, text));
    } catch (error) {
      if (signal.aborted) return;
      say("program-error", /** @type {Error} */ (error).message);
      // Anything else has broken Python itself.
      if (!(error instanceof ProgramError || error instanceof Interrupted)) this.#engine.start();
    }
    this.#viewer.hideIfEmpty();
    this.stop();
  }

  /** @param {Step} step @param {string} source */
  async #compare(step, source) {
    this.#viewer.announce("Running on NumPy…");
    const failure = await step("editor.run_on_numpy", source).then(() => undefined, programError);
    const printed = byId("printed").textContent;
    say("printed", "");
    this.#viewer.announce("Running on your GPU…");
    let { kind } = await step("editor.run_on_gpu", source).catch((error) => {
      const where = failure ? "" : "On the GPU, but not on NumPy:\n";
      throw new ProgramError(where + programError(error).message);
    });
    if (failure) say("program-error", `On NumPy, but not on the GPU:\n${failure.message}`);
    else if (printed !== byId("printed").textContent) say("numpy-printed", printed);
    this.#viewer.announce("");
    while (kind !== "still") {
      const view = kind === "view" ? await this.#viewer.nextView() : [];
      await this.#viewer.untilSeen();
      ({ kind } = await step("editor.next_frame", ...view));
    }
  }

  /** @param {Step} step @param {string} source @param {boolean} onGpu @param {(ms: number) => void} timed */
  async #play(step, source, onGpu, timed) {
    const pace = new Pace();
    let { kind } = await step("live.start", source, onGpu);
    this.#viewer.offerPause();
    for (let count = 1, before = performance.now(); kind === "live"; count++) {
      await this.#viewer.untilSeen();
      const reply = await step("live.next_frame", this.#viewer.pointer);
      const now = performance.now();
      if (reply.step_ms && count > STEPS.compiling) pace.add(reply.step_ms, now - before);
      if (count === STEPS.telling) timed(pace.ms);
      [kind, before] = [reply.kind, now];
    }
  }

  /**
   * @param {AbortSignal} signal
   * @param {string} target
   * @param {unknown[]} values
   * @returns {Promise<Reply>}
   */
  async #call(signal, target, values) {
    signal.throwIfAborted();
    const pending = (this.#pending = { call: this.#engine.call(target, values), signal });
    const reply = await pending.call.finally(() => pending === this.#pending && (this.#pending = undefined));
    signal.throwIfAborted();
    return reply;
  }
}

/** Throws any other kind of error again. @param {unknown} error */
function programError(error) {
  if (error instanceof ProgramError) return error;
  throw error;
}
