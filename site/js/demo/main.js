import { advance, byId, copyOnClick, start } from "../page.js";
import { fillForm, runPlayground } from "./playground.js";
import { runShowcase } from "./showcase.js";

fillForm();
const started = await start({ checking: (step) => advance(byId("checking"), step) });
if (started) {
  const { python, isSoftware } = started;
  const report = byId("report");
  byId("check").onclick = async () => {
    if (!byId("checking").hidden) return;
    advance(byId("checking"), { done: 0, total: 1 });
    report.textContent = await python.call("suite.report").catch(String);
    byId("checking").hidden = true;
    report.hidden = byId("copy-report").hidden = false;
  };
  copyOnClick(byId("copy-report"), () => report.textContent);
  await runPlayground(python);
  runShowcase(python, isSoftware);
}
