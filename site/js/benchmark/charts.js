// Draws a benchmark report.
import { byId, element, figure } from "../page.js";

/**
 * @typedef {{status: string, note?: string} & Record<string, any>} Result
 * @typedef {{name: string, inputs: string, results: Record<string, Result>}} Row
 * @typedef {object} Report Rates and targets come last.
 * @property {Row[]} workloads
 * @property {Record<string, number>} [rates]
 * @property {{what: string, value: number, bound: string, met: boolean}[]} [targets]
 */

/** @type {Record<string, string>} */
const NAMES = {
  ours: "pyweb-scatter",
  "ours-deterministic": "… deterministic",
  "ours-unfused": "… in two calls",
  numpy: "NumPy",
  "ort-jsep": "ORT Web, JSEP",
  "ort-webgpu": "ORT Web, native",
  tfjs: "TensorFlow.js",
};

/**
 * @param {Report | undefined} report
 * @param {string} measure
 */
export function drawReport(report, measure) {
  const { workloads = [], rates, targets = [] } = report ?? {};
  byId("results").hidden = !workloads.length;
  byId("charts").replaceChildren(...withStudies(workloads).map((row) => chart(row, measure)));
  byId("summary").hidden = !rates;
  if (!rates) return;
  byId("rates").textContent =
    `A plain shader copy moves ${figure(rates.copy)} GB/s, read plus written. ` +
    `Upload runs at ${figure(rates.upload)} GB/s, and read-back at ${figure(rates.read_back)}.`;
  byId("targets").replaceChildren(
    ...targets.map(({ what, value, bound, met }) =>
      line(met ? "" : "wrong", what, figure(value), bound, met ? "met" : "missed"),
    ),
  );
}

/** @param {Row[]} rows A row named "base/variation" joins the chart of its base. */
function withStudies(rows) {
  /** @type {Record<string, Row>} */
  const charts = {};
  for (const row of rows) {
    const [base, variation] = row.name.split("/");
    if (variation && charts[base]) charts[base].results[`ours/${variation}`] = row.results.ours;
    else charts[row.name] = structuredClone(row);
  }
  return Object.values(charts);
}

/**
 * @param {Row} row
 * @param {string} measure
 */
function chart({ name, inputs, results }, measure) {
  /** NumPy's arrays are always where it computes, so its one time stands in both comparisons. */
  const timeOf = (/** @type {string} */ who) =>
    results[who][who === "numpy" && measure === "resident_ms" ? "round_trip_ms" : measure];
  const times = Object.keys(results).map(timeOf).filter(Boolean);
  const floor = Math.min(...times) / 2;
  const range = Math.log(Math.max(...times, 20 * floor) / floor);
  const lines = Object.entries(results).flatMap(([who, { status, note = "" }]) => {
    const time = timeOf(who);
    if (!time && (status === "ok" || status === "wrong")) return [];
    const style = `width: ${time ? (100 * Math.log(time / floor)) / range : 0}%`;
    const text = [time && figure(time), status !== "ok" && status].filter(Boolean).join(" ");
    const kind = `${status} ${who.startsWith("ours") ? "ours" : ""}`;
    const bar = element("div", { class: "bar", style });
    return [line(kind, NAMES[who] ?? who.replace("/", ", "), bar, element("span", { title: note }, text))];
  });
  const table = element("table", { class: "chart" }, ...lines);
  return element("div", {}, element("h3", {}, name), element("small", {}, inputs), table);
}

/**
 * @param {string} kind
 * @param {string} heading
 * @param {(Node | string)[]} cells
 */
function line(kind, heading, ...cells) {
  const rest = cells.map((cell) => element("td", {}, cell));
  return element("tr", { class: kind }, element("th", { scope: "row" }, heading), ...rest);
}
