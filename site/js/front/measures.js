// The figures and sentences below the editor's picture.
import { byId, duration, figure } from "../page.js";

/** @import { Reply } from "./runner.js" */

const MOST_PRINTED = 8000;

/** @param {boolean} isLive */
export function clearMeasures(isLive) {
  byId("times").hidden = isLive;
  byId("pace").hidden = !isLive;
  for (const id of ["numpy-time", "gpu-time", "ratio", "rate", "step-time"]) say(id, "–");
  for (const id of ["verdict", "on-cpu", "first-frame", "program-error", "printed", "numpy-printed"]) say(id, "");
  say("ratio-name", "Speed-up");
}

/** @param {Reply} reply */
export function showMeasures({ numpy_ms, gpu_ms, first_ms, verdict, on_cpu, printed }) {
  if (numpy_ms) say("numpy-time", duration(numpy_ms));
  if (gpu_ms) say("gpu-time", duration(gpu_ms));
  if (gpu_ms && numpy_ms) {
    const wins = gpu_ms <= numpy_ms;
    say("ratio-name", wins ? "Faster by" : "Slower by");
    say("ratio", `${figure(wins ? numpy_ms / gpu_ms : gpu_ms / numpy_ms)}×`, wins ? "good" : "bad");
  }
  if (first_ms) say("first-frame", `The first run, which compiles any new shaders, took ${duration(first_ms)}.`);
  if (verdict) say("verdict", verdict.text, verdict.tone);
  if (on_cpu) say("on-cpu", on_cpu);
  if (printed) say("printed", (byId("printed").textContent + printed).slice(-MOST_PRINTED));
}

/** Counts a live program's steps. */
export class Pace {
  /** @type {{ms: number, period: number}[]} */
  #steps = [];
  #shownAt = 0;

  /**
   * @param {number} ms How long Python and the GPU worked.
   * @param {number} period The time since the step before, which includes waiting for the display.
   */
  add(ms, period) {
    this.#steps = [...this.#steps.slice(-29), { ms, period }];
    if (performance.now() < this.#shownAt + 400) return;
    this.#shownAt = performance.now();
    say("rate", figure(1000 / median(this.#steps.map((step) => step.period))));
    say("step-time", duration(this.ms));
  }

  get ms() {
    return median(this.#steps.map((step) => step.ms));
  }
}

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/**
 * @param {string} id
 * @param {string} text
 * @param {"good" | "bad"} [tone]
 */
export function say(id, text, tone) {
  byId(id).textContent = text;
  for (const name of ["good", "bad"]) byId(id).classList.toggle(name, name === tone);
}
