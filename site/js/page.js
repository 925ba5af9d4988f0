// Small helpers that every page shares.

/** @param {string} id @returns {any} */
export const byId = (id) => document.getElementById(id);

/**
 * Strings among `children` stay text.
 * @param {string} tag With the prefix "svg:" for SVG.
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function element(tag, attributes, ...children) {
  const node = tag.startsWith("svg:")
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.slice(4))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * @param {HTMLProgressElement} bar
 * @param {{done: number, total: number}} step
 */
export function advance(bar, { done, total }) {
  Object.assign(bar, { hidden: false, max: total, value: done });
}

/** Three significant digits. @param {number} value */
export const figure = (value) => value.toLocaleString("en", { maximumSignificantDigits: 3 });

/** @param {number} ms */
export const duration = (ms) => (ms < 1000 ? `${figure(ms)} ms` : `${figure(ms / 1000)} s`);

/** @param {number} speedUp Their time over ours. */
export const comparison = (speedUp) =>
  speedUp >= 1 ? `${figure(speedUp)}× faster` : `${figure(1 / speedUp)}× slower`;

/**
 * Copies `text`, and says on the button how it went.
 * @param {HTMLElement | SVGElement} button
 * @param {() => string | Promise<string>} text
 */
export function copyOnClick(button, text) {
  const label = button.textContent;
  button.onclick = async () => {
    try {
      await navigator.clipboard.writeText(await text());
      button.textContent = "Copied";
    } catch {
      button.textContent = "Could not copy";
    }
    setTimeout(() => (button.textContent = label), 2000);
  };
}
