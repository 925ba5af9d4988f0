// The host's half of the fault records in shaders/lib/faults: one record for each live array.
// Kernels write and inherit them on the GPU, so a chain of calls needs no read-back and no history.
import { Block } from "./pool.js";

/** @import { Failure } from "./failures.js" */
/** @import { Queue } from "./queue.js" */

const MAX_INPUTS = 16;
export const TICKET_WORDS = 4 * (1 + MAX_INPUTS);
export const RECORD_BYTES = 32;

/**
 * @typedef {object} Ticket
 * @property {number} handle The number of the record, and Python's name for the array.
 * @property {number} birth A fault in this era spoils the array until it is overwritten.
 * @property {number} era A fault in this era refused an in-place call; a read ends the era.
 */

export class Faults {
  /** One more than the highest handle so far. Handle 0 means no array. */
  count = 1;
  /** @type {number[]} */
  #free = [];
  #clock = 0;
  /** @type {Set<number>} Failed calls that have been raised. */
  #raised = new Set();

  /** @param {Queue} queue */
  constructor(queue) {
    this.queue = queue;
    this.block = this.#allocate(1024 * RECORD_BYTES);
  }

  /** A number for an era or a call; never 0, which is what an unused record holds. */
  tick() {
    return (this.#clock = (this.#clock % 0xffffffff) + 1);
  }

  open() {
    const handle = this.#free.pop() ?? this.count++;
    if (this.count * RECORD_BYTES > this.block.size) {
      const from = this.block;
      const to = (this.block = this.#allocate(from.size * 2));
      const copy = () => this.queue.copy({ from, start: 0, to, at: 0, bytes: from.size });
      this.queue.call(0, true, copy, () => {});
      this.queue.retire(from);
    }
    return handle;
  }

  /** @param {number} handle */
  close(handle) {
    this.#free.push(handle);
  }

  /**
   * Writes the start of a pass's uniforms.
   * @param {Uint32Array} words
   * @param {Ticket} out
   * @param {boolean} fresh Whether the call makes `out`.
   * @param {Ticket[]} inputs
   */
  writeTickets(words, out, fresh, inputs) {
    words.fill(0);
    words[0] = out.handle;
    words[1] = out.birth;
    words[2] = fresh ? out.birth : out.era;
    words[3] = this.tick();
    inputs.forEach(({ handle, birth, era }, k) => {
      words[4 * k + 4] = handle;
      words[4 * k + 5] = birth;
      words[4 * k + 6] = era;
    });
  }

  /**
   * @param {Uint32Array} record
   * @param {number[]} eras Those of the array when it was read.
   * @param {boolean} quiet
   */
  failureIn(record, eras, quiet) {
    if (!eras.includes(record[1])) return null;
    if (!quiet) this.#raised.add(record[2]);
    return decode(record);
  }

  /**
   * The earliest failure not yet raised. All the others count as raised with it.
   * @param {Uint32Array} words All the records.
   */
  firstUnraised(words) {
    const origins = new Set();
    let first = null;
    for (let at = 0; at < words.length; at += RECORD_BYTES / 4) {
      const origin = words[at + 2];
      if (!origin) continue;
      origins.add(origin);
      if (!this.#raised.has(origin) && (!first || origin < first[2])) first = words.subarray(at);
    }
    this.#raised = origins;
    return first && decode(first);
  }

  /** @param {number} size */
  #allocate(size) {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    return Block.create(this.queue.device, { size, usage: STORAGE | COPY_SRC | COPY_DST });
  }
}

/**
 * @param {Uint32Array} record
 * @returns {Failure}
 */
function decode(record) {
  const [, , , axis, size, signed, low, high] = record;
  const bits = (BigInt(high) << 32n) | BigInt(low);
  return { kind: "index", value: String(signed ? BigInt.asIntN(64, bits) : bits), axis, size };
}
