// Python in a worker, as a page sees it.

export class Python {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, PromiseWithResolvers<string>>} */
  #pending = new Map();
  #calls = 0;

  /** @param {(event: string, value: any) => void} hear Gets what Python says unasked. */
  constructor(hear) {
    this.#worker.onmessage = ({ data: { event, value, id, reply, error } }) => {
      if (event) return hear(event, value);
      if (error) this.#pending.get(id)?.reject(new Error(error));
      else this.#pending.get(id)?.resolve(reply);
      this.#pending.delete(id);
    };
    this.#worker.onerror = ({ message }) => this.stop(message ?? "The worker did not load.");
  }

  /**
   * @param {string} target "module.function" in pyweb_pages.
   * @param {unknown[]} values
   */
  async call(target, ...values) {
    return JSON.parse(await this.send(target, JSON.stringify(values)));
  }

  /**
   * @param {string} target
   * @param {string} json The arguments.
   * @param {Transferable} [attachment] Moves to the worker, as one more argument.
   * @returns {Promise<string>} JSON.
   */
  send(target, json, attachment) {
    const id = ++this.#calls;
    /** @type {PromiseWithResolvers<string>} */
    const pending = Promise.withResolvers();
    this.#pending.set(id, pending);
    this.#worker.postMessage({ id, target, json, attachment }, attachment ? [attachment] : []);
    return pending.promise;
  }

  /** @param {string} why */
  stop(why) {
    this.#worker.terminate();
    for (const { reject } of this.#pending.values()) reject(new Error(why));
    this.#pending.clear();
  }
}
