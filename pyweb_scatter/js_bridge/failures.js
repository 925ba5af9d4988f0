// The failures that the host has heard of, and which of them Python has yet to raise.
import { LOG_LENGTH } from "./ledger.js";

/** @import { Finding } from "./ledger.js" */

/**
 * @typedef {object} Failure
 * @property {"index" | "memory" | "webgpu" | "lost"} kind
 * @property {number} [origin] The call in which it arose, which also tells failures apart.
 * @property {string} [message]
 * @property {number} [site]
 * @property {string} [value]
 * @property {number} [axis]
 * @property {number} [size]
 */

export class Failures {
  /** @type {Map<number, Failure>} By origin. */
  #unraised = new Map();
  /** @type {{first: number, last: number, failure: Failure}[]} The latest rejected batches. */
  #rejected = [];

  /** @param {Failure} failure Keeps it for `synchronize`, unless many are waiting already. */
  add(failure) {
    if (this.#unraised.size < LOG_LENGTH) this.#unraised.set(Number(failure.origin), failure);
  }

  /**
   * WebGPU ran none of the calls from `first` to `last`.
   * @param {number} first
   * @param {number} last
   * @param {Failure} failure
   */
  reject(first, last, failure) {
    failure.origin ??= first;
    this.add(failure);
    if (this.#rejected.push({ first, last, failure }) > LOG_LENGTH) this.#rejected.shift();
  }

  /** @param {number} call Why WebGPU did not run it, if so. */
  rejectionOf(call) {
    return this.#rejected.find(({ first, last }) => first <= call && call <= last)?.failure;
  }

  /**
   * @param {Finding} finding
   * @returns {Failure}
   */
  explain({ origin, index }) {
    if (index) return { kind: "index", origin, ...index };
    const message = "WebGPU rejected an earlier call that this array comes from";
    return this.rejectionOf(origin) ?? { kind: "webgpu", origin, message };
  }

  /** @param {number} call The earliest failure not yet raised, unless it came after this. */
  earliest(call) {
    const origin = Math.min(...this.#unraised.keys());
    return origin <= call ? this.#unraised.get(origin) : undefined;
  }

  /** @param {Failure} failure */
  raised(failure) {
    this.#unraised.delete(Number(failure.origin));
  }
}
