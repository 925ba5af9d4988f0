// Shows a report: the answer first, and then each workload in its card.
import { byId, comparison, duration, element, figure } from "../page.js";
import { speedUpDots, timeBars } from "./charts.js";

/**
 * pyweb_scatter/benchmark/standings.py works out `versus` and `summary`, by measure and by rival.
 * @typedef {{status: string, note?: string} & Record<string, any>} Result
 * @typedef {{who: string, speed_up: number, wrong: boolean}} Match
 * @typedef {object} Row
 * @property {string} name
 * @property {string} title
 * @property {string} inputs
 * @property {Record<string, Result>} results
 * @property {Record<string, Record<string, Match>>} versus
 * @typedef {object} Report
 * @property {string} preset
 * @property {boolean} partial
 * @property {string[]} planned
 * @property {Row[]} workloads
 * @property {Record<string, Record<string, {wins: number, of: number, speed_up: number, wrong: number}>>} summary
 * @property {Record<string, number>} [rates]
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
export function showReport(report, measure) {
  byId("spread").hidden = !report;
  for (const rival of ["numpy", "peers"]) {
    const [top, below] = [byId(`versus-${rival}`), byId(`spread-${rival}`)];
    top.replaceChildren(...(report ? answer(report, measure, rival) : [faint("Press Run to find out.")]));
    below.replaceChildren(...spread(report?.workloads ?? [], measure, rival, below.clientWidth));
  }
  /** @type {HTMLElement[]} */
  const cards = [...document.querySelectorAll("article")];
  for (const card of cards) {
    const name = card.dataset.workload ?? "";
    card.hidden = report ? !report.planned.includes(name) : name.includes("/");
  }
  const places = cards.map((card) => /** @type {Element} */ (card.lastElementChild));
  const width = Math.max(...places.map((place) => place.clientWidth));
  cards.forEach((card, k) => {
    const row = report?.workloads.find(({ name }) => name === card.dataset.workload);
    places[k].replaceChildren(...(row ? results(row, measure, width) : []));
  });
  const rates = report?.rates;
  byId("rates").textContent = rates
    ? `For scale: here a plain shader copy moves ${figure(rates.copy)} GB/s, read plus written. ` +
      `Upload runs at ${figure(rates.upload)} GB/s, and read-back at ${figure(rates.read_back)}.`
    : "";
}

/**
 * @param {Report} report
 * @param {string} measure
 * @param {string} rival
 */
function answer({ workloads, summary, partial, planned, preset }, measure, rival) {
  const total = summary[measure][rival];
  const missed = workloads.filter(({ results }) => results.ours.status !== "ok").length;
  const caveats = [
    total?.wrong && `In ${total.wrong} of them the fastest peer’s result was wrong, and its time counts all the same.`,
    missed && `Left out: ${missed} on which we gave no right result.`,
    total && preset !== "full" && `These are the ${preset} sizes, where the fixed cost of a call weighs more.`,
    partial && `Partial: ${workloads.length} of ${planned.length} workloads were timed.`,
  ];
  const footnote = faint(caveats.filter(Boolean).join(" "));
  if (!total) return [faint(`No workload here has a time for both.${rival === "peers" ? " The peers run single calls only." : ""}`), footnote];
  return [
    element("p", { class: "headline" }, `Faster on ${total.wins} of ${total.of} workload${total.of > 1 ? "s" : ""}`),
    element("p", {}, verdict(total.speed_up, ""), " overall, as a geometric mean."),
    footnote,
  ];
}

/**
 * @param {Row[]} rows
 * @param {string} measure
 * @param {string} rival
 * @param {number} width
 */
function spread(rows, measure, rival, width) {
  const matches = rows
    .filter(({ versus }) => versus[measure][rival])
    .map(({ title, versus }) => ({ title, ...versus[measure][rival] }));
  if (!matches.length) return [];
  const losses = matches.filter(({ speed_up }) => speed_up <= 1).sort((a, b) => a.speed_up - b.speed_up);
  const items = losses.map((loss) => element("li", {}, `${loss.title}: `, verdict(loss.speed_up, ""), ifWrong(loss)));
  return [
    speedUpDots(matches, width),
    element("p", {}, items.length ? "Where we lose:" : "We lose none."),
    element("ul", {}, ...items),
  ];
}

/**
 * @param {Row} row
 * @param {string} measure
 * @param {number} width
 */
function results({ inputs, results, versus }, measure, width) {
  const matches = Object.values(versus[measure]);
  const hasLost = matches.some(({ speed_up }) => speed_up <= 1);
  const bars = Object.entries(results).flatMap(([who, result]) => {
    // NumPy's arrays are always where it computes, so its one time stands in every comparison.
    const ms = result[who === "numpy" ? "round_trip_ms" : measure] ?? 0;
    const remark = result.status === "ok" ? "" : result.status;
    if (!ms && !remark && who !== "ours") return [];
    const text = [ms && duration(ms), remark].filter(Boolean).join(", ") || "not timed this way";
    const colour = !who.startsWith("ours") ? "var(--faint)" : hasLost || remark ? "var(--bad)" : "var(--good)";
    return [{ who: NAMES[who], ms, text, colour }];
  });
  const noted = Map.groupBy(
    Object.keys(results).filter((who) => results[who].note),
    (who) => `${results[who].status}: ${explanation(who, results[who])}`,
  );
  return [
    element("p", {}, ...matches.map((match) => verdict(match.speed_up, ` than ${NAMES[match.who]}${ifWrong(match)}`))),
    timeBars(bars, width),
    ...[...noted].map(([note, whose]) => element("small", {}, element("b", {}, whose.map((who) => NAMES[who]).join("; ")), ` – ${note}`)),
    element("small", {}, inputs),
  ];
}

/**
 * @param {string} who
 * @param {Result} result
 */
const explanation = (who, { status, note }) =>
  status === "wrong" && !who.startsWith("ours")
    ? "the result is not NumPy’s. Where indices repeat, the peers never promised that the last wins."
    : note;

/**
 * @param {number} speedUp
 * @param {string} rest
 */
const verdict = (speedUp, rest) => element("span", { class: speedUp > 1 ? "win" : "loss" }, comparison(speedUp), rest);

/** @param {Match} match */
const ifWrong = ({ wrong }) => (wrong ? " (its result was wrong)" : "");

/** @param {string} text */
const faint = (text) => element("p", { class: "faint" }, text);
