import { Engine } from "../engine.js";
import { advance, byId, element } from "../page.js";
import { showReport } from "./report.js";

/** @import { Report } from "./report.js" */

/** @type {Report | undefined} */
let report;
let hasRun = false;
const engine = new Engine({ progress, report: show });

/** @param {Report | undefined} latest */
function show(latest) {
  report = latest;
  byId("download").disabled = !report;
  showReport(report, byId("measure").value);
}

/** @param {{text: string, done: number, total: number}} step */
function progress(step) {
  byId("step").textContent = `Timing ${step.text} (${step.done + 1} of ${step.total})`;
  advance(byId("progress"), step);
}

/** @param {SubmitEvent} event */
async function run(event) {
  event.preventDefault();
  const pattern = byId("pattern").value.trim();
  const settings = [byId("preset").value, pattern ? [pattern] : []];
  byId("run").disabled = true;
  byId("cancel").disabled = false;
  byId("cancel").focus();
  try {
    if ((await engine.call("benchmark.begin", settings)).planned.length) await measure(settings);
    else byId("step").textContent = `No workload’s name contains “${pattern}”. The field suggests them all.`;
  } catch (error) {
    byId("step").textContent = /** @type {Error} */ (error).message;
  }
  byId("cancel").disabled = byId("progress").hidden = true;
  await engine.untilReady();
  byId("run").disabled = false;
  // Cancel had the focus, and lost it when it was disabled.
  if ([document.body, byId("cancel")].includes(document.activeElement)) byId("run").focus({ preventScroll: true });
}

/** @param {unknown[]} settings */
async function measure(settings) {
  hasRun = true;
  show(undefined);
  try {
    show(await engine.call("benchmark.run", settings));
    byId("step").textContent = "Done.";
  } finally {
    // The next run gets a Python of its own, so that its first calls are first.
    if (engine.isReady) engine.start();
  }
}

byId("controls").onsubmit = run;
byId("cancel").onclick = () => engine.start("Cancelled.");
byId("measure").onchange = () => show(report);
byId("download").onclick = () => {
  const href = `data:application/json,${encodeURIComponent(JSON.stringify(report, null, 1))}`;
  element("a", { href, download: "benchmark.json" }).dispatchEvent(new MouseEvent("click"));
};
addEventListener("resize", () => report && show(report));
engine.onReady(({ is_software }) => {
  if (is_software && !hasRun) byId("preset").value = "tiny";
});
show(undefined);
engine.start();
