// Python in a worker, as a page sees it.

export class Python {
  #worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  /** @type {Map<number, PromiseWithResolvers<string>>} */
  #pending = new Map();
  #calls = 0;
  /** @type {Error | undefined} Why the worker is gone. */
  stopped;

  /** @param {(event: string, value: any) => void} hear Gets what Python says unasked. */
  constructor(hear) {
    this.#worker.onmessage = ({ data: { event, value, id, reply, error } }) => {
      if (event === "failed") return this.stop(value);
      if (event) return hear(event, value);
      if (error) this.#pending.get(id)?.reject(new Error(error));
      else this.#pending.get(id)?.resolve(reply);
      this.#pending.delete(id);
    };
    this.#worker.onerror = ({ message }) =>
      this.stop(message ?? "Python did not load: worker.js did not download");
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
   * @returns {Promise<string>} JSON.
   */
  send(target, json) {
    if (this.stopped) return Promise.reject(this.stopped);
    const id = ++this.#calls;
    /** @type {PromiseWithResolvers<string>} */
    const pending = Promise.withResolvers();
    this.#pending.set(id, pending);
    this.#worker.postMessage({ id, target, json });
    return pending.promise;
  }

  /** @param {string} why The error of every call that is pending, or still to come. */
  stop(why) {
    this.#worker.terminate();
    this.stopped ??= new Error(why);
    for (const { reject } of this.#pending.values()) reject(this.stopped);
    this.#pending.clear();
  }
}
