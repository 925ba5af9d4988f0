import { decorateCode } from "../code.js";
import { Engine } from "../engine.js";
import { advance, byId } from "../page.js";
import { Editor } from "./editor.js";

const engine = new Engine({ checking: (step) => advance(byId("checking"), step) });

async function selfTest() {
  if (!byId("checking").hidden) return;
  advance(byId("checking"), { done: 0, total: 1 });
  byId("report").textContent = await engine.call("suite.report").catch((error) => error.message);
  byId("checking").hidden = true;
}

decorateCode();
new Editor(engine);
byId("check").onclick = selfTest;
engine.start();
