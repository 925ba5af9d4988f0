// The editor's text: its examples, the visitor's changes to each, and links.
import { defaultKeymap, editHistory, editorCommands } from "vendor/editor/extensions/commands/index.js";
import { createEditor } from "vendor/editor/index.js";
import "vendor/editor/languages/python.js";
import { byId, copyOnClick } from "../page.js";
import { linkedProgram, linkTo } from "./links.js";
import { Runner } from "./runner.js";

/** @import { Engine } from "../engine.js" */

/** @param {Engine} engine */
export function setUpEditor(engine) {
  const runner = new Runner(engine);
  const note = byId("link-note");
  const keys = { ...defaultKeymap, "Mod+Enter": () => (byId("run").click(), true) };
  const options = { language: "python", tabSize: 4 };
  const editor = createEditor(byId("editor"), options, editorCommands(keys), editHistory());
  editor.textarea.ariaLabel = "Program";

  /** @type {HTMLButtonElement[]} */
  const tabs = [...byId("programs").children];
  /** @type {Map<HTMLButtonElement, string>} What the visitor has made of each program. */
  const drafts = new Map();
  let current = tabs[0];
  editor.on("update", (/** @type {string} */ text) => drafts.set(current, text));

  /** @param {HTMLButtonElement} tab */
  function open(tab) {
    current = tab;
    for (const other of tabs) other.ariaPressed = String(other === tab);
    editor.setOptions({ value: drafts.get(tab) ?? tab.dataset.source });
    runner.clear(`${tab.dataset.about} Press Run.`);
    byId("viewer").style.backgroundImage = tab.dataset.poster ? `url(${tab.dataset.poster})` : "";
    note.textContent =
      tab === byId("from-link")
        ? "This program came from a link, and has not run. Read it before you press Run."
        : "";
  }

  /** @param {HTMLButtonElement} tab */
  function reset(tab) {
    drafts.delete(tab);
    open(tab);
  }

  /** @param {Error} error */
  function complain(error) {
    note.textContent = error.message;
    byId("try").scrollIntoView();
  }

  async function openLink() {
    const source = await linkedProgram().catch(complain);
    if (source === undefined) return;
    byId("from-link").dataset.source = source;
    byId("from-link").hidden = false;
    reset(byId("from-link"));
    byId("try").scrollIntoView();
  }

  async function share() {
    const link = await linkTo(editor.value).catch((error) => {
      complain(error);
      throw error;
    });
    history.replaceState(null, "", link);
    return link;
  }

  for (const tab of tabs) tab.onclick = () => open(tab);
  byId("reset").onclick = () => reset(current);
  byId("run").onclick = () => {
    note.textContent = "";
    runner.run(editor.value);
  };
  byId("stop").onclick = () => runner.stop();
  copyOnClick(byId("share"), share);
  addEventListener("hashchange", openLink);
  open(current);
  openLink();
}
