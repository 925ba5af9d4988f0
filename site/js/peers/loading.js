// Fetches a peer's code.

/** A peer's code did not arrive or start, which says nothing about what it supports. */
export class NotLoaded extends Error {
  name = "NotLoaded";

  /**
   * @param {string} what
   * @param {unknown} cause
   */
  constructor(what, cause) {
    super(`${what} did not load (${cause})`);
  }
}

/**
 * @param {string} file
 * @returns {Promise<any>}
 */
export function loadScript(file) {
  return import(new URL(`../../peers/${file}`, import.meta.url).href).catch((error) => {
    throw new NotLoaded(file, error);
  });
}
