import { decorateCode, highlight } from "../code.js";
import { Engine, Interrupted } from "../engine.js";
import { byId } from "../page.js";
import { Form } from "./form.js";
import { draw } from "./picture.js";

const engine = new Engine();
const form = new Form(run);
let isRunning = false;

/** Edits made during a call are run once after it, not one by one. */
async function run() {
  if (isRunning) return;
  isRunning = true;
  for (let shown; shown !== JSON.stringify(form.state); ) {
    await engine.untilReady();
    const { state } = form;
    try {
      show(await engine.call("playground.run", [state]));
    } catch (error) {
      if (error instanceof Interrupted) continue;
      show({ error: /** @type {Error} */ (error).message });
    }
    shown = JSON.stringify(state);
  }
  isRunning = false;
}

/** @param {Record<string, any>} reply */
function show({ error = "", result = "", python = "", wgsl = "", strategy = "", picture }) {
  byId("error").textContent = error;
  byId("result").textContent = result;
  byId("strategy").textContent = strategy;
  highlight(byId("python"), python);
  highlight(byId("wgsl"), wgsl);
  draw(picture);
}

decorateCode();
engine.start();
run();
