// Python on the GPU for one page: starts it, says how that goes, and starts it again when needed.
// It shows itself in pages/status.html, and enables the controls marked `data-needs-python`.
import { advance, byId } from "./page.js";
import { Python } from "./python.js";

/** @typedef {{adapter: string, is_software: boolean}} Device */

/** A GPU that is lost this often in a minute is not started again unasked. */
const MOST_LOSSES = 3;

/** A call did not finish because its Python is gone. The message is fit for a visitor. */
export class Interrupted extends Error {}

export class Engine {
  /** @type {Python | undefined} */
  #python;
  /** @type {((device: Device) => void)[]} */
  #onReady = [];
  /** @type {Record<string, (value: any) => void>} */
  #listeners;
  /** @type {Promise<unknown>} */
  #lastCall = Promise.resolve();
  #recentLosses = 0;
  /** @type {PromiseWithResolvers<void>} */
  #nextStart = Promise.withResolvers();
  #isReady = false;

  /** @param {Record<string, (value: any) => void>} listeners For what Python says unasked. */
  constructor(listeners = {}) {
    this.#listeners = { ...listeners, loading: showLoading };
    byId("retry").onclick = () => this.start();
  }

  /** @param {(device: Device) => void} callback Runs after every start. */
  onReady(callback) {
    this.#onReady.push(callback);
  }

  /** @param {string} event Something that Python says unasked. @param {(value: any) => void} listener */
  on(event, listener) {
    this.#listeners[event] = listener;
  }

  get isReady() {
    return this.#isReady;
  }

  async untilReady() {
    if (!this.#isReady) await this.#nextStart.promise;
  }

  /** @param {string} why The message of calls that an earlier Python had not finished. */
  async start(why = "Stopped.") {
    this.#stop(why);
    byId("failure").hidden = true;
    showLoading({ text: "Looking for a GPU" });
    const missing = await whyNoGpu();
    if (missing) return showFailure(missing);

    this.#stop(why); // Another start may have overtaken this one.
    const python = (this.#python = new Python((event, value) => this.#listeners[event]?.(value)));
    const device = await python.call("remote.describe").catch((error) => ({ unavailable: `${lastLine(error)}.` }));
    if (python !== this.#python) return;
    if (device.unavailable) {
      this.#stop(why);
      return showFailure(device.unavailable);
    }
    python.call("device.wait_until_lost").then(
      () => this.#recover(),
      () => {}, // This Python was stopped first.
    );
    showDevice(device);
    this.#setReady(true);
    for (const callback of this.#onReady) callback(device);
  }

  /**
   * Calls run one at a time, so that none is timed with another's work in it.
   * @param {string} target "module.function" in pyweb_pages.
   * @param {unknown[]} values
   * @returns {Promise<any>}
   */
  call(target, values = []) {
    const python = this.#python;
    const call = this.#lastCall.then(async () => {
      if (!python) throw new Interrupted("Python is not running.");
      try {
        return JSON.parse(await python.send(target, JSON.stringify(values)));
      } catch (error) {
        if (python === this.#python && lastLine(error).includes("DeviceLostError")) this.#recover();
        if (python.stopped) throw new Interrupted(python.stopped.message);
        throw new Error(lastLine(error), { cause: error });
      }
    });
    this.#lastCall = call.catch(() => {});
    return call;
  }

  #recover() {
    setTimeout(() => this.#recentLosses--, 60_000);
    const why = "The browser took the GPU away, which stopped this run.";
    if (++this.#recentLosses < MOST_LOSSES) return void this.start(why);
    this.#stop(why);
    showFailure("The browser keeps taking the GPU away. Closing other tabs that use it may help.");
  }

  /** @param {string} why */
  #stop(why) {
    this.#python?.stop(why);
    this.#python = undefined;
    this.#setReady(false);
  }

  /** @param {boolean} isReady */
  #setReady(isReady) {
    this.#isReady = isReady;
    if (isReady) {
      this.#nextStart.resolve();
      this.#nextStart = Promise.withResolvers();
    }
    for (const control of document.querySelectorAll("[data-needs-python]")) {
      control.toggleAttribute("disabled", !isReady);
    }
  }
}

/** Asked before Python is downloaded, which would be in vain. */
async function whyNoGpu() {
  if (!isSecureContext) return "WebGPU needs a secure page. Open this one over https or from localhost.";
  if (!navigator.gpu) {
    return "This browser has no WebGPU, so nothing can run here. Use a current Chrome, Edge, Firefox or Safari.";
  }
  if (await navigator.gpu.requestAdapter({ powerPreference: "high-performance" })) return "";
  return (
    "This browser has WebGPU but offers no adapter. Turn on graphics acceleration in its settings; " +
    "on Linux, start Chromium with --enable-unsafe-webgpu."
  );
}

/** Of a Python traceback, that is the exception. @param {any} error */
const lastLine = (error) => error.message.trim().split("\n").at(-1);

/** @param {{text: string, done?: number, total?: number}} step `done` and `total` are bytes. */
function showLoading({ text, done = 0, total = 0 }) {
  const status = total ? `${text} (${Math.round(total / 1e6)} MB)…` : `${text}…`;
  if (byId("status").textContent !== status) byId("status").textContent = status;
  advance(byId("loading"), { done, total });
  if (!total) byId("loading").removeAttribute("value");
}

/** @param {Device} device */
function showDevice({ adapter, is_software }) {
  byId("loading").hidden = true;
  byId("status").textContent = `Python is ready, on ${adapter === "unnamed" ? "your GPU" : adapter}.`;
  byId("warning").textContent = is_software
    ? "This is a software adapter. Its results are right, but its times say nothing about a GPU."
    : "";
}

/** @param {string} cause */
function showFailure(cause) {
  byId("loading").hidden = true;
  byId("status").textContent = "";
  byId("cause").textContent = cause;
  byId("failure").hidden = false;
}
