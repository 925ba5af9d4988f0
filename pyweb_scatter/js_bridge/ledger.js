// The host's half of ledger.wgsl: it writes the journal, and decodes what comes back.
import { Kernel, UNIFORM_BYTES } from "./kernel.js";
import { Block } from "./pool.js";

/** @import { Queue } from "./queue.js" */
/** @import { Range } from "./transfers.js" */

/**
 * @typedef {object} Ticket What the host knows of an array. All but `handle` are numbers of calls.
 * @property {number} handle The number of its record, and Python's name for the array.
 * @property {number} birth The call that made it. Its failure lasts until the array is overwritten.
 * @property {number} latest The last call queued that writes it.
 * @property {number} forgiven Failed calls up to this one that left it unchanged are over.
 */

/**
 * @typedef {object} Finding A failure as the GPU holds it.
 * @property {number} call
 * @property {number} origin
 * @property {{site: number, value: string, axis: number, size: number} | null} index The bad
 *   index, as text because it may need 64 bits. Without one, WebGPU did not run the call.
 */

/** The roles of the journal's rows. */
const [READS, CHECKS, CONTINUES, FAILS, FORGIVES] = [1, 2, 6, 7, 8];
export const ROLES = { makes: 3, overwrites: 4, updates: 5, continues: CONTINUES };

const ROW_WORDS = 8;
const [IS_LAST_WRITE, SUBJECT] = [6, 7];
const MOST_ROWS = UNIFORM_BYTES / 4 / ROW_WORDS;
const REPORT_BYTES = 24;
/** A report that nothing writes, for the guards of calls that cannot have failed. */
export const SOUND_REPORT = MOST_ROWS;
const FAILURE_WORDS = 8;
const RECORD_WORDS = 2 + 2 * FAILURE_WORDS;
export const LOG_LENGTH = 256;
const LOG_WORDS = 1 + LOG_LENGTH * FAILURE_WORDS;
const NEVER_RAN = 0xffffffff;

export class Ledger {
  /** One more than the highest handle so far. Handle 0 means no array. */
  count = 1;
  /** How many entries of the log have been read. */
  heard = 0;
  /** The number of rows, in the room of one, and then the rows. */
  #journal = new Uint32Array(MOST_ROWS * ROW_WORDS);
  #rows = 0;
  /** @type {Map<number, number>} For each handle, where the last row starts that writes it. */
  #lastWrites = new Map();

  /**
   * @param {Queue} queue
   * @param {string} code That of ledger.wgsl.
   */
  constructor(queue, code) {
    this.queue = queue;
    this.kernel = new Kernel(queue, "ledger", code, [true, true]);
    this.block = this.#allocate(64 << 10);
    /** What kernels bind as "faults". */
    this.reports = this.#allocate((MOST_ROWS + 1) * REPORT_BYTES);
    queue.beforeFlush = () => this.update();
  }

  /** @param {number} handle Makes room for its record. */
  open(handle) {
    this.count = Math.max(this.count, handle + 1);
    while (4 * (LOG_WORDS + this.count * RECORD_WORDS) > this.block.size) this.#grow();
  }

  /**
   * Enters the call that is being queued, before its passes.
   * @param {Ticket[]} inputs
   * @param {Ticket[]} outputs
   * @param {number[]} roles Those of the outputs.
   * @param {number} site Where it was made, if it may find a bad index or `fails`.
   * @param {boolean} fails
   * @returns {number} The number of the report that its passes write.
   */
  enter(inputs, outputs, roles, site = 0, fails = false) {
    if (this.#rows + inputs.length + 1 + outputs.length >= MOST_ROWS) this.update();
    const call = this.queue.calls;
    if (roles[0] === CONTINUES) {
      const [{ birth, forgiven }] = inputs;
      this.#write(CONTINUES, inputs[0], outputs[0].handle);
      Object.assign(outputs[0], { birth, forgiven, latest: call });
      return 0;
    }
    for (const input of inputs) this.#write(READS, input);
    if (site) this.#write(fails ? FAILS : CHECKS, undefined, site);
    const report = this.#rows;
    outputs.forEach((output, k) => {
      this.#write(roles[k], output);
      this.#lastWrites.set(output.handle, this.#rows * ROW_WORDS);
      output.latest = call;
      if (roles[k] === ROLES.makes) output.birth = output.forgiven = call;
    });
    return report;
  }

  /** @param {Ticket[]} inputs Lets the next pass know if one has failed, before its call is entered. */
  foresee(inputs) {
    this.enter(inputs, [], []);
    this.update();
  }

  /** @param {number} origin The arrays that this failure left unchanged do not raise it again. */
  forgive(origin) {
    this.queue.call({ blocks: [] }, () => {
      this.update();
      this.#write(FORGIVES, undefined, origin);
    });
  }

  /** Queues the pass that follows the journal so far. */
  update() {
    if (!this.#rows) return;
    const { queue, kernel } = this;
    this.#journal.set([this.#rows, this.heard]);
    for (const at of this.#lastWrites.values()) this.#journal[at + IS_LAST_WRITE] = 1;
    this.#lastWrites.clear();
    const words = this.#journal.subarray(0, (1 + this.#rows) * ROW_WORDS);
    const offset = queue.reserve(words.byteLength);
    queue.words.set(words, offset / 4);
    queue.add({ kernel, blocks: [this.block, this.reports], offset, grid: [1, 1] });
    this.#rows = 0;
  }

  /**
   * @param {number} role
   * @param {Ticket} [ticket]
   * @param {number} subject
   */
  #write(role, ticket, subject = 0) {
    const journal = this.#journal;
    const at = ++this.#rows * ROW_WORDS;
    journal[at] = role;
    journal[at + 1] = this.queue.calls;
    journal[at + IS_LAST_WRITE] = 0;
    journal[at + SUBJECT] = subject;
    if (!ticket) return;
    journal[at + 2] = ticket.handle;
    journal[at + 3] = ticket.birth;
    journal[at + 4] = ticket.latest;
    journal[at + 5] = ticket.forgiven;
  }

  #grow() {
    const { queue, block: from } = this;
    const to = this.#allocate(from.size * 2);
    queue.call({ blocks: [] }, () => {
      queue.add({ from, start: 0, to, at: 0, bytes: from.size });
      this.block = to;
    });
    queue.retire(from);
  }

  /** @param {number} size */
  #allocate(size) {
    const { STORAGE, COPY_SRC, COPY_DST } = GPUBufferUsage;
    return Block.create(this.queue.device, { size, usage: STORAGE | COPY_SRC | COPY_DST });
  }
}

/** A copy of the log's length and of some records, which downloading `ranges` fills. */
export class Excerpt {
  /**
   * @param {Ledger} ledger
   * @param {number} first A handle.
   * @param {number} count
   */
  constructor(ledger, first, count) {
    this.ledger = ledger;
    this.first = first;
    this.logged = new Uint32Array(1);
    this.records = new Uint32Array(count * RECORD_WORDS);
    this.ranges = [this.#range(this.logged, 0), this.#range(this.records, LOG_WORDS + first * RECORD_WORDS)];
  }

  /**
   * The failures that the host had not heard of. There are seldom any, so they are fetched apart.
   * @param {(range: Range) => Promise<unknown>} download
   */
  async news(download) {
    const { ledger } = this;
    const count = this.logged[0] - ledger.heard;
    if (count <= 0) return [];
    const log = new Uint32Array(LOG_WORDS - 1);
    await download(this.#range(log, 1));
    const next = () => this.#decode(log, (ledger.heard++ % LOG_LENGTH) * FAILURE_WORDS);
    return Array.from({ length: count }, next);
  }

  /**
   * @param {Uint32Array} words
   * @param {number} start
   * @returns {Range}
   */
  #range(words, start) {
    const bytes = new Uint8Array(words.buffer);
    return { from: this.ledger.block, start: 4 * start, bytes: bytes.length, take: bytes.set.bind(bytes) };
  }

  /**
   * The failure that reading an array raises, as `catch_up` and `pending` in ledger.wgsl find it.
   * @param {Ticket} ticket
   */
  pending({ handle, birth, latest, forgiven }) {
    const record = this.records.subarray((handle - this.first) * RECORD_WORDS);
    const neverRan = (/** @type {number} */ call) => ({ call, origin: call, index: null });
    if (record[0] !== birth >>> 0) return neverRan(birth);
    const findings = [2, 2 + FAILURE_WORDS].filter((at) => record[at]).map((at) => this.#decode(record, at));
    if (record[1] !== latest >>> 0) findings.push(neverRan(latest));
    return findings.find(({ call }) => call === birth || call > forgiven);
  }

  /**
   * @param {Uint32Array} words
   * @param {number} at
   * @returns {Finding}
   */
  #decode(words, at) {
    const [call, origin, site, axis, size, signed, low, high] = words.subarray(at);
    const bits = (BigInt(high) << 32n) | BigInt(low);
    const value = String(signed ? BigInt.asIntN(64, bits) : bits);
    // The GPU holds the low 32 bits of a call's number.
    const { calls } = this.ledger.queue;
    const whole = (/** @type {number} */ n) => calls - ((calls - n) >>> 0);
    const index = axis === NEVER_RAN ? null : { site, value, axis, size };
    return { call: whole(call), origin: whole(origin), index };
  }
}
