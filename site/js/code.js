// Highlights the page's code, and gives it copy buttons.
import { highlightText, languages } from "vendor/editor/prism/index.js";
import "vendor/editor/prism/languages/bash.js";
import "vendor/editor/prism/languages/json.js";
import "vendor/editor/prism/languages/python.js";
import "vendor/editor/prism/languages/wgsl.js";
import { copyOnClick, element } from "./page.js";

/**
 * @param {Element} code With the class "language-NAME".
 * @param {string} text
 */
export function highlight(code, text) {
  const grammar = languages[code.className.replace("language-", "")] ?? {};
  code.innerHTML = highlightText(text, grammar); // It escapes the text.
}

/** @param {string} copyable Selects the `pre` elements that get a button. */
export function decorateCode(copyable = "pre[data-copy]") {
  for (const code of document.querySelectorAll("code[class^=language-]")) {
    highlight(code, code.textContent);
  }
  for (const block of document.querySelectorAll(copyable)) {
    const button = element("button", { type: "button" }, "Copy");
    copyOnClick(button, () => block.querySelector("code")?.textContent ?? "");
    block.prepend(button);
  }
}
