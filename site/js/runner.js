// Relays calls from pyweb_scatter/host/runtime.py to Python, and its output back.
import { Python } from "./python.js";

/** @type {Python | undefined} */
let python;
/** @type {Promise<unknown>} */
let heard = Promise.resolve();

/**
 * @param {string} target
 * @param {string} json
 * @param {number} seconds 0 for no limit.
 */
async function relay(target, json, seconds) {
  if (!python) {
    python = new Python((event, value) => (heard = Reflect.get(globalThis, "hear")(event, value)));
    await python.call("remote.describe");
  }
  const stop = () => python?.stop(`the browser took more than ${seconds} s`);
  const timer = seconds ? setTimeout(stop, seconds * 1000) : undefined;
  try {
    return await python.send(target, json);
  } finally {
    clearTimeout(timer);
    await heard;
  }
}

Object.assign(globalThis, { relay });
