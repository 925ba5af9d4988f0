import { advance, byId, element, start } from "../page.js";
import { drawReport } from "./charts.js";

/** @import { Report } from "./charts.js" */

/** @type {Report | undefined} */
let report;

/** @param {Report | undefined} latest */
function show(latest) {
  report = latest;
  byId("download").disabled = !report;
  drawReport(report, byId("measure").value);
}

byId("measure").onchange = () => show(report);
byId("download").onclick = () => {
  const href = `data:application/json,${encodeURIComponent(JSON.stringify(report, null, 1))}`;
  element("a", { href, download: "benchmark.json" }).dispatchEvent(new MouseEvent("click"));
};

/** @param {{text: string, done: number, total: number}} step */
function progress(step) {
  byId("step").textContent = `Timing ${step.text} (${step.done + 1} of ${step.total})`;
  advance(byId("progress"), step);
}

// Each run gets a Python of its own, so that its first calls are first.
for (let started; (started = await start({ progress, report: show })); ) {
  const { python, isSoftware } = started;
  const first = !byId("step").textContent;
  if (first && isSoftware) byId("preset").value = "tiny";
  // The end of a run disables Cancel, which had the focus.
  if (!first && document.activeElement === document.body) byId("run").focus({ preventScroll: true });
  await new Promise((go) => (byId("run").onclick = go));
  show(undefined);
  byId("all").disabled = true;
  byId("cancel").disabled = false;
  byId("cancel").focus();
  byId("cancel").onclick = () => python.stop("Cancelled.");
  try {
    const pattern = byId("pattern").value.trim();
    show(await python.call("benchmark.run", byId("preset").value, pattern ? [pattern] : []));
    byId("step").textContent = report?.workloads.length ? "Done." : "No workload has that name.";
  } catch (error) {
    byId("step").textContent = /** @type {Error} */ (error).message;
  }
  python.stop("");
  byId("cancel").disabled = byId("progress").hidden = true;
}
