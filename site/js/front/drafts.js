// The visitor's changes to each program, kept in the browser.
// Each tab has a copy of its own, so that two tabs do not swap their texts on a reload.

/**
 * @typedef {object} Draft
 * @property {string} [text] What the visitor has made of the program.
 * @property {string} [discarded] What Reset took away.
 * @property {string} [source] The program itself, if it came from a link.
 */

/** Two sites may share an origin. */
const PREFIX = `draft ${new URL(".", location.href).pathname} `;

/**
 * A browser that refuses storage throws when it is so much as named.
 * @template T
 * @param {(storage: Storage) => T} use
 * @returns {(T | undefined)[]} Undefined for each storage that failed.
 */
const inEach = (use) =>
  /** @type {const} */ (["sessionStorage", "localStorage"]).map((name) => {
    try {
      return use(window[name]);
    } catch {
      return undefined;
    }
  });

/** @param {string} key @returns {Draft} */
export const loadDraft = (key) =>
  inEach((storage) => JSON.parse(storage.getItem(PREFIX + key) ?? "null")).find(Boolean) ?? {};

/** @param {string} key @param {Draft} draft @returns {boolean} Whether it is safe now. */
export const saveDraft = (key, draft) =>
  inEach((storage) => (storage.setItem(PREFIX + key, JSON.stringify(draft)), true)).every(Boolean);

export function draftKeys() {
  const names = inEach(Object.keys).flatMap((keys) => keys ?? []);
  return [...new Set(names.filter((name) => name.startsWith(PREFIX)).map((name) => name.slice(PREFIX.length)))].sort();
}
