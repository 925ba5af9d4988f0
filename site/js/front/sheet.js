// One program in the editor: its tab, its text with a history of its own, and its draft.
import { defaultKeymap, editHistory, editorCommands } from "vendor/editor/extensions/commands/index.js";
import { createEditor } from "vendor/editor/index.js";
import "vendor/editor/languages/python.js";
import { insertText } from "vendor/editor/utils/index.js";
import { byId } from "../page.js";
import { loadDraft, saveDraft } from "./drafts.js";

export class Sheet {
  /** @type {any} */
  #editor;
  #draft;
  /** Whether the browser would not store the last change. */
  isUnsaved = false;

  /**
   * @param {HTMLButtonElement} tab Its `dataset` has `key`, `source`, `about` and perhaps `poster`.
   * @param {() => void} edited
   */
  constructor(tab, edited) {
    this.tab = tab;
    this.key = tab.dataset.key ?? "";
    this.source = tab.dataset.source ?? "";
    this.isFromLink = !tab.dataset.about;
    this.#draft = loadDraft(this.key);
    const keys = { ...defaultKeymap, "Mod+Enter": () => (byId("run").click(), true) };
    const options = { language: "python", tabSize: 4, value: this.text };
    this.#editor = createEditor(null, options, editorCommands(keys), editHistory());
    this.#editor.textarea.ariaLabel = "Program";
    this.#editor.on("update", (/** @type {string} */ text) => {
      if (text === this.text) return;
      this.#keep(text);
      edited();
    });
    tab.classList.toggle("edited", this.isEdited);
  }

  get text() {
    return this.#draft.text ?? this.source;
  }

  get isEdited() {
    return this.#draft.text !== undefined;
  }

  get canUndoReset() {
    return !this.isEdited && this.#draft.discarded !== undefined;
  }

  /** @returns {HTMLElement[]} The element of each line, from index 1. */
  get lines() {
    return [...this.#editor.lines];
  }

  show() {
    byId("editor").replaceChildren(this.#editor.container);
  }

  /** Goes back to the source, or undoes that. Either is a step that Ctrl+Z takes back. */
  reset() {
    const text = this.#draft.text === undefined ? this.#draft.discarded : this.source;
    if (text === undefined) return;
    this.#draft.discarded = this.#draft.text;
    insertText(this.#editor, text, 0, this.text.length, 0);
  }

  /** @param {string} source Replaces a text that the visitor has not changed. */
  replaceSource(source) {
    this.source = source;
    this.#editor.setOptions({ value: source });
  }

  /** @param {string} text */
  #keep(text) {
    this.#draft.text = text === this.source ? undefined : text;
    if (this.isFromLink) this.#draft.source = this.source;
    this.isUnsaved = !saveDraft(this.key, this.#draft);
    this.tab.classList.toggle("edited", this.isEdited);
  }
}
