// The editor's programs and buttons: which program is open, what runs, and links.
import { byId, copyOnClick, element } from "../page.js";
import { draftKeys, loadDraft } from "./drafts.js";
import { linkedProgram, linkTo } from "./links.js";
import { clearProfile } from "./profile.js";
import { isLive, Runner } from "./runner.js";
import { Sheet } from "./sheet.js";
import { fitted, startingSize } from "./sizes.js";

/** @import { Engine } from "../engine.js" */

export class Editor {
  #engine;
  #runner;
  /** @type {Map<string, Sheet>} */
  #sheets = new Map();
  /** @type {Sheet} */
  #sheet;
  /** Whether the open program should start as soon as Python is ready. */
  #wantsToPlay = false;
  /** @type {Set<Sheet>} Those whose size suits this GPU. */
  #fitted = new Set();

  /** @param {Engine} engine */
  constructor(engine) {
    this.#engine = engine;
    this.#runner = new Runner(engine);
    [this.#sheet] = [...byId("programs").children].map((tab) => this.#add(tab));
    for (const { source, text } of draftKeys().map(loadDraft)) {
      if (source !== undefined && text !== undefined) this.#addLinked(source);
    }
    this.#setUpButtons();
    engine.onReady(({ is_software }) => {
      for (const sheet of this.#sheets.values()) {
        if (this.#isToFit(sheet)) sheet.replaceSource(startingSize(sheet.source, is_software));
      }
      if (this.#wantsToPlay) this.#run();
    });
    addEventListener("popstate", () => this.#followAddress());
    addEventListener("beforeunload", (event) => {
      if ([...this.#sheets.values()].some((sheet) => sheet.isUnsaved)) event.preventDefault();
    });
    this.#followAddress();
  }

  #setUpButtons() {
    byId("run").onclick = byId("play").onclick = () => {
      byId("link-note").textContent = "";
      byId("outcome").scrollIntoView({ block: "nearest" });
      this.#run();
    };
    byId("stop").onclick = () => {
      this.#wantsToPlay = false;
      this.#runner.stop();
    };
    byId("reset").onclick = () => this.#sheet.reset();
    byId("library").onchange = () => this.#engine.isReady && this.#run();
    copyOnClick(byId("share"), async () => {
      const link = await linkTo(this.#sheet.text).catch((error) => {
        this.#complain(error);
        throw error;
      });
      history.replaceState({ sheet: this.#sheet.key }, "", link);
      return link;
    });
  }

  /** @param {HTMLButtonElement} tab */
  #add(tab) {
    const sheet = new Sheet(tab, () => {
      clearProfile(sheet.lines);
      this.#wantsToPlay = false;
      this.#describe();
    });
    tab.onclick = () => this.#open(sheet);
    this.#sheets.set(sheet.key, sheet);
    return sheet;
  }

  /** @param {string} source */
  #addLinked(source) {
    const linked = [...this.#sheets.values()].filter((sheet) => sheet.isFromLink);
    const known = linked.find((sheet) => sheet.source === source);
    if (known) return known;
    const title = linked.length ? `Link ${linked.length + 1}` : "From your link";
    const tab = element("button", { type: "button", "data-key": `link ${source}`, "data-source": source }, title);
    return this.#add(byId("programs").appendChild(tab));
  }

  /** Each entry of the history remembers what was open, so Back and a reload return to that. */
  async #followAddress() {
    /** @type {Error | undefined} */
    let damage;
    const { href } = location;
    const source = await linkedProgram().catch((error) => void (damage = error));
    if (href !== location.href) return;
    const remembered = this.#sheets.get(history.state?.sheet);
    const sheet = remembered ?? (source === undefined ? this.#sheet : this.#addLinked(source));
    if (sheet.tab.ariaPressed === "true") history.replaceState({ sheet: sheet.key }, "");
    else this.#open(sheet);
    this.#describe();
    if (damage) this.#complain(damage);
    else if (source !== undefined && !remembered) byId("try").scrollIntoView();
  }

  /** @param {Sheet} sheet */
  #open(sheet) {
    this.#sheet = sheet;
    history.replaceState({ sheet: sheet.key }, "");
    for (const { tab } of this.#sheets.values()) tab.ariaPressed = String(tab === sheet.tab);
    sheet.show();
    this.#runner.offer(sheet);
    this.#describe();
    const isOurs = !sheet.isFromLink && !sheet.isEdited;
    this.#wantsToPlay = isOurs && isLive(sheet.text) && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    if (this.#wantsToPlay && this.#engine.isReady) this.#run();
  }

  #describe() {
    const sheet = this.#sheet;
    byId("reset").textContent = sheet.canUndoReset ? "Undo reset" : "Reset";
    byId("library").hidden = !isLive(sheet.text);
    let note = "";
    if (sheet.isUnsaved) note = "This browser will not store your text. Copy it, or a link, before you leave.";
    else if (sheet.isFromLink && !sheet.isEdited) {
      note = "This program came from a link, and has not run. Read it before you press Run.";
    }
    byId("link-note").textContent = note;
  }

  /** @param {Error} error */
  #complain(error) {
    byId("link-note").textContent = error.message;
    byId("try").scrollIntoView();
  }

  #run() {
    const sheet = this.#sheet;
    const onGpu = byId("on-gpu").checked;
    this.#wantsToPlay = !sheet.isFromLink && !sheet.isEdited && isLive(sheet.text);
    this.#runner.run(sheet, onGpu, (ms) => onGpu && this.#isToFit(sheet) && this.#fit(sheet, ms));
  }

  /** @param {Sheet} sheet */
  #isToFit(sheet) {
    return !(sheet.isFromLink || sheet.isEdited || sheet.canUndoReset || this.#fitted.has(sheet)) && isLive(sheet.text);
  }

  /** @param {Sheet} sheet @param {number} ms The time of a step. */
  #fit(sheet, ms) {
    const source = fitted(sheet.source, ms);
    if (source === sheet.source) return void this.#fitted.add(sheet);
    sheet.replaceSource(source);
    this.#run();
  }
}
