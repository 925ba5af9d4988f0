// Relays calls from pyweb_scatter/host/runtime.py to Python, and its output back.
// The address of their channel (host/channel.py) follows the # in this page's own.
import { Python } from "./python.js";

const channel = location.hash.slice(1);
/** @type {Python | undefined} */
let python;
/** @type {object[]} */
const unsent = [];
let posting = false;

/**
 * One request is under way at a time, which keeps the messages in order.
 * @param {object} message
 */
async function post(message) {
  unsent.push(message);
  if (posting) return;
  posting = true;
  while (unsent.length) {
    await fetch(channel, { method: "POST", body: JSON.stringify(unsent.splice(0)) });
  }
  posting = false;
}

/** @param {{id: number, target: string, json: string, stop?: true}} request */
async function obey({ id, target, json, stop }) {
  if (stop) {
    python?.stop("Python was stopped.");
    python = undefined;
    return;
  }
  python ??= new Python((event, value) => post({ event, value }));
  try {
    post({ id, reply: await python.send(target, json) });
  } catch (error) {
    post({ id, error: error instanceof Error ? error.message : String(error) });
  }
}

// A link must not be able to point this page at another server's commands.
if (/^\/channel\/[\w-]+$/.test(channel)) {
  const requests = new EventSource(channel);
  requests.onmessage = ({ data }) => obey(JSON.parse(data));
  requests.onerror = () => close();
}
