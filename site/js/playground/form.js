// The playground's form. Its state lives in the address, after the #.
import { byId, copyOnClick, element } from "../page.js";
import { OPERATORS } from "./operators.js";

/** The last word of a link, which shows that it is whole. */
const END = "&end";
const ALWAYS = { dtype: "float32", out_of_bounds: "ignore" };

export class Form {
  /** @type {HTMLFormElement} */
  #form = byId("playground");
  /** @type {(HTMLInputElement | HTMLSelectElement)[]} */
  #fields = [...byId("playground").querySelectorAll("[name]")];
  /** @type {Record<string, string>} What the visitor typed, or their link said. */
  #given = {};

  /** @param {() => void} changed */
  constructor(changed) {
    const edited = () => {
      this.#fill();
      byId("link-note").textContent = "";
      history.replaceState(null, "", this.#link());
      changed();
    };
    this.#form.op.append(...Object.keys(OPERATORS).map((op) => new Option(op)));
    this.#form.onsubmit = (event) => event.preventDefault();
    this.#form.oninput = ({ target }) => {
      this.#note(/** @type {HTMLInputElement} */ (target));
      edited();
    };
    byId("example").onclick = () => {
      this.#given = { op: this.#form.op.value };
      edited();
    };
    copyOnClick(byId("share"), () => this.#link());
    addEventListener("hashchange", () => {
      this.#openLink();
      changed();
    });
    this.#openLink();
  }

  /** The fields that the chosen operator takes. */
  get state() {
    return Object.fromEntries(this.#fields.filter((field) => !field.disabled).map((field) => [field.name, field.value]));
  }

  #link() {
    return new URL(`#${new URLSearchParams(this.state)}${END}`, location.href).href;
  }

  /** @param {HTMLInputElement} field */
  #note({ name, value }) {
    this.#given[name] = value;
    const dtype = name === "data" && value.match(/dtype=(?:np\.)?['"]?(\w+)/)?.[1];
    if (dtype && accepts(this.#form.dtype, dtype)) this.#given.dtype = dtype;
  }

  /** What was not given comes from the operator's example. */
  #fill() {
    const { op = "scatter_nd" } = this.#given;
    const { about, formula, example, labels = {} } = OPERATORS[op];
    /** @type {Record<string, string>} */
    const defaults = { op, ...ALWAYS, ...example };
    byId("about").replaceChildren(about, element("code", {}, formula));
    for (const field of this.#fields) {
      const label = /** @type {HTMLLabelElement} */ (field.parentElement);
      label.hidden = field.disabled = !(field.name in defaults);
      if (field.name !== "op") label.firstElementChild?.replaceChildren(labels[field.name] ?? field.name);
      const value = this.#given[field.name] ?? defaults[field.name] ?? "";
      if (field.value !== value) field.value = value;
    }
  }

  #openLink() {
    const link = new URLSearchParams(location.hash.slice(1));
    this.#given = {};
    for (const field of this.#fields) {
      const value = link.get(field.name);
      if (value !== null && accepts(field, value)) this.#given[field.name] = value;
    }
    this.#fill();
    const missing = Object.keys(this.state).filter((name) => !(name in this.#given));
    const isWhole = !location.hash || (location.hash.endsWith(END) && !missing.length);
    byId("link-note").textContent = isWhole
      ? ""
      : "This link is cut short or damaged, so this may not be the call that was shared. " +
        (missing.length ? `It lacks ${missing.join(", ")}: an example stands in.` : "Its last value may be incomplete.");
  }
}

/**
 * @param {HTMLInputElement | HTMLSelectElement} field
 * @param {string} value
 */
const accepts = (field, value) => !("options" in field) || [...field.options].some((option) => option.value === value);
