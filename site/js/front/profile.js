// Shows a `ps.profile()` beside the editor's lines, and as a table.
import { byId, element, figure } from "../page.js";

/**
 * @typedef {object} Line
 * @property {number} line
 * @property {string} source
 * @property {number} kernels
 * @property {number | null} gpu_ms Null where the adapter has no timestamp queries.
 * @property {number} python_ms
 * @property {number} waits
 * @property {number} wait_ms
 * @property {number} bytes_up
 * @property {number} bytes_down
 * @property {number} compilations
 * @property {number} fallbacks
 */

/** @typedef {{lines: Line[], of: number}} Profile The sums of so many frames. */

const COLUMNS = /** @type {const} */ ([
  "kernels", "gpu_ms", "python_ms", "waits", "wait_ms", "bytes_up", "bytes_down", "compilations", "fallbacks",
]);

/** @param {HTMLElement[]} elements The editor's lines. */
export function clearProfile(elements) {
  for (const line of elements) {
    for (const name of ["data-time", "data-counts", "style"]) line.removeAttribute(name);
  }
  byId("profile").hidden = true;
}

/**
 * @param {HTMLElement[]} elements The editor's lines, from index 1.
 * @param {Profile} profile
 */
export function showProfile(elements, { lines, of }) {
  const time = (/** @type {Line} */ line) => ((line.gpu_ms ?? 0) + line.python_ms) / of;
  const longest = Math.max(...lines.map(time));
  for (const line of lines) {
    const ms = time(line);
    elements[line.line].dataset.time = `${ms.toFixed(ms < 10 ? 2 : ms < 100 ? 1 : 0)} ms`;
    elements[line.line].dataset.counts = counts(line, of);
    elements[line.line].style.setProperty("--share", `${(100 * ms) / (longest || 1)}%`);
    elements[line.line].style.setProperty("--length", `${elements[line.line].textContent.trimEnd().length}ch`);
  }
  const rows = lines.map((line) => {
    const cells = COLUMNS.map((name) => element("td", {}, line[name] ? figure(line[name] / of) : "–"));
    return element("tr", {}, element("td", {}, `${line.line}`), element("th", {}, line.source.trim()), ...cells);
  });
  byId("profile-rows").replaceChildren(...rows);
  byId("profile-of").textContent = of > 1 ? `the mean of ${of} frames` : "one run, after the shaders were compiled";
  byId("no-timestamps").hidden = !lines.some((line) => line.gpu_ms === null);
  byId("profile").hidden = !lines.length;
}

/** @param {Line} line @param {number} frames */
function counts(line, frames) {
  const some = (/** @type {number} */ total, /** @type {string} */ noun) =>
    total && `${figure(total / frames)} ${noun}${total === frames ? "" : "s"}`;
  const moved = (/** @type {number} */ bytes, /** @type {string} */ way) =>
    bytes / frames >= 1e4 && `${figure(bytes / frames / 1e6)} MB ${way}`;
  return [
    line.fallbacks && "on the CPU",
    some(line.waits, "wait"),
    some(line.kernels, "kernel"),
    moved(line.bytes_up, "up"),
    moved(line.bytes_down, "down"),
  ].filter(Boolean).join(" · ");
}
