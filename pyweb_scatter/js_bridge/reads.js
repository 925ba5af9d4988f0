// Reads and `synchronize`: the only places where failures are raised.
import { Excerpt } from "./ledger.js";

/** @import { Bridge, Entry } from "./bridge.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Ticket } from "./ledger.js" */
/** @import { Range } from "./transfers.js" */

/**
 * @typedef {object} Receipt A failure counts as raised only when Python collects it, so a read
 *   that is cancelled, or never awaited, loses nothing.
 * @property {() => Promise<unknown> | undefined} rest What is left to wait for. It is a function,
 *   because Pyodide turns the promise that a call returns into a future. Any other would need a
 *   task, and three more turns of the event loop.
 * @property {() => string} collect Once done: the Failure to raise as JSON, or "".
 * @property {() => void} abandon Stops all writing to the heap.
 */

const LOSS_WAIT_MS = 1000;

export class Reads {
  /** @type {Promise<unknown>} Reads end in order, since each takes its part of the log. */
  #previous = Promise.resolve();

  /** @param {Bridge} bridge */
  constructor(bridge) {
    this.bridge = bridge;
  }

  /**
   * Copies bytes of an array, as they are now, into the wasm heap.
   * @param {Entry} entry
   * @param {number} start
   * @param {number} bytes
   * @param {number} address
   * @param {boolean} quiet Leaves a failure for the next read.
   * @returns {Receipt}
   */
  read(entry, start, bytes, address, quiet) {
    const { failures, ledger, wasm } = this.bridge;
    const { latest } = entry;
    const shared = entry.sharing !== "private";
    const skip = start % 4;
    let wanted = true;
    /** @type {Range["take"]} */
    const take = (part, at) => {
      if (wanted) wasm.HEAPU8.set(at ? part : part.subarray(skip), address + (at && at - skip));
    };
    const range = { from: entry.block, start: start - skip, bytes: bytes && bytes + skip, take };
    const excerpt = new Excerpt(ledger, entry.handle, 1);
    const receipt = this.#download(excerpt, [range], shared, (rejection) => {
      const found = rejection ? null : excerpt.pending({ ...entry, latest });
      const failure = found ? failures.explain(found) : rejection;
      if (failure && !quiet) {
        failures.raised(failure);
        if (found) forgive(entry, latest);
        if (found) ledger.forgive(found.origin);
      }
      return failure;
    });
    return { ...receipt, abandon: () => void (wanted = false) };
  }

  /**
   * Waits for the work queued so far, and finds the earliest failure not yet raised.
   * @param {Iterable<Entry>} entries All the live arrays.
   * @returns {Receipt}
   */
  synchronize(entries) {
    const { failures, ledger, queue } = this.bridge;
    const asked = queue.calls;
    const arrays = Array.from(entries, (entry) => ({ entry, latest: entry.latest }));
    const excerpt = new Excerpt(ledger, 0, ledger.count);
    return this.#download(excerpt, [], false, (rejection) => {
      const failure = rejection ?? failures.earliest(asked);
      if (!failure) return failure;
      failures.raised(failure);
      if (rejection) return failure;
      // The arrays that it left unchanged do not raise it again.
      for (const { entry, latest } of arrays) {
        const found = excerpt.pending({ ...entry, latest });
        if (found && failures.explain(found).origin === failure.origin) forgive(entry, latest);
      }
      return failure;
    });
  }

  /**
   * @param {Excerpt} excerpt
   * @param {Range[]} ranges
   * @param {boolean} shared
   * @param {(rejection?: Failure) => Failure | undefined} raise Chooses what to raise. With a
   *   rejection, the download itself failed.
   * @returns {Receipt}
   */
  #download(excerpt, ranges, shared, raise) {
    const { bridge } = this;
    const { failures, ledger, queue, transfers } = bridge;
    /** @type {Failure | undefined} */
    let rejection;
    const hear = async () => {
      const news = await excerpt.news((range) => transfers.download([range], false, (copy) => copy()));
      for (const found of news) failures.add(failures.explain(found));
    };
    const finish = async () => {
      const copied = transfers.download([...excerpt.ranges, ...ranges], shared, (copy) => {
        ledger.update();
        copy();
      });
      const call = queue.calls;
      let [error] = await Promise.all([copied.catch(String), queue.settled, this.#previous]);
      rejection = failures.rejectionOf(call);
      if (rejection) return;
      error ??= await hear().catch(String);
      if (!error) return;
      rejection = { kind: "webgpu", message: `reading from the GPU failed: ${error}` };
      // A loss can fail a mapping before it is announced.
      await Promise.race([bridge.gone, new Promise((resume) => setTimeout(resume, LOSS_WAIT_MS))]);
    };
    if (!bridge.lost) this.#previous = finish();
    const collect = () => {
      const failure = bridge.lost ? { kind: "lost" } : raise(rejection);
      return failure ? JSON.stringify(failure) : "";
    };
    /** @type {Promise<unknown> | undefined} */
    let rest = this.#previous.then(() => (rest = undefined));
    return { rest: () => rest, collect, abandon() {} };
  }
}

/**
 * @param {Ticket} ticket
 * @param {number} call
 */
function forgive(ticket, call) {
  ticket.forgiven = Math.max(ticket.forgiven, call);
}
