// The benchmark's two kinds of chart.
/* global d3, Plot */
import "vendor/d3/d3.min.js";
import "vendor/plot/plot.umd.min.js";
import { comparison } from "../page.js";

const STYLE = { fontSize: "12px", fontFamily: "inherit" };

/**
 * Times as bars from zero, on a linear scale: a bar that is 95 times as long took 95 times as long.
 * @param {{who: string, ms: number, text: string, colour: string}[]} bars
 * @param {number} width
 */
export function timeBars(bars, width) {
  return Plot.plot({
    width,
    height: 22 * bars.length,
    margin: 0,
    marginLeft: 112,
    marginRight: 96,
    style: STYLE,
    x: { axis: null, domain: [0, Math.max(...bars.map(({ ms }) => ms)) || 1] },
    y: { domain: bars.map(({ who }) => who), label: null, tickSize: 0, padding: 0.3 },
    marks: [
      Plot.barX(bars, { x: "ms", y: "who", fill: "colour", rx: 2, insetRight: -1 }),
      Plot.text(bars, { x: "ms", y: "who", text: "text", textAnchor: "start", dx: 6 }),
    ],
  });
}

/**
 * A dot for each workload, with losses to the left of a line and wins to its right.
 * @param {{title: string, speed_up: number}[]} matches
 * @param {number} width
 */
export function speedUpDots(matches, width) {
  const powers = matches.map(({ speed_up }) => Math.log10(speed_up));
  const [low, high] = [Math.floor(Math.min(-1, ...powers)), Math.ceil(Math.max(1, ...powers))];
  /** @param {number} tick */
  const label = (tick) => (tick === 1 ? "equal" : comparison(tick).replace(" ", "\n"));
  return Plot.plot({
    width,
    height: 135,
    marginLeft: 22,
    marginRight: 22,
    marginBottom: 52,
    style: STYLE,
    x: {
      type: "log",
      domain: [10 ** low, 10 ** high],
      ticks: d3.range(low, high + 1).map((/** @type {number} */ power) => 10 ** power),
      tickFormat: label,
      grid: true,
      label: "A dot for each workload, on a logarithmic scale",
      labelAnchor: "center",
      labelArrow: false,
    },
    marks: [
      Plot.ruleX([1]),
      Plot.dot(
        matches,
        Plot.dodgeY("middle", {
          x: "speed_up",
          r: 4.5,
          fill: (/** @type {any} */ match) => (match.speed_up > 1 ? "var(--good)" : "var(--bad)"),
          title: (/** @type {any} */ match) => `${match.title}: ${comparison(match.speed_up)}`,
        }),
      ),
    ],
  });
}
