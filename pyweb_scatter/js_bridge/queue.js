// Collects calls into batches, and submits those in order.
import { Batch } from "./batch.js";
import { UNIFORM_BYTES } from "./kernel.js";
import { Block } from "./pool.js";

/** @import { Command } from "./batch.js" */
/** @import { Settings } from "./bridge.js" */
/** @import { Failure } from "./failures.js" */
/** @import { Kernel } from "./kernel.js" */

/**
 * @typedef {object} Needs What a call takes.
 * @property {Block[]} blocks
 * @property {Kernel[]} [kernels]
 * @property {number} [inboxBytes] At least as many as it will reserve.
 * @property {number} [work] An estimate of the bytes that it moves.
 * @property {boolean} [shared] Whether it uses a buffer that others hold. They submit for
 *   themselves, so it is submitted at once, and they may have destroyed the buffer.
 */

const INBOX_BYTES = 512 << 10;
/** Room for the ledger's journals: before a call, inside it and at the end of the batch. */
const JOURNAL_BYTES = 3 * UNIFORM_BYTES;
/** Every device accepts uniforms at multiples of this. */
const ALIGNMENT = 256;
/** Allocating this much could run out of memory. */
const RISKY_BYTES = 1 << 20;
/** What the least call counts for, so that the number of calls in flight is bounded too. */
const LEAST_WORK = 1 << 20;
/** Calls that come so fast that a batch has this many do not each pay for reading the clock. */
const QUICK_CALLS = 8;
const MOST_RETIRED_BYTES = 64 << 20;
const MOST_HELD_BATCHES = 2048;

/** @param {number} bytes The room that they take in the inbox. */
export const inboxRoom = (bytes) => Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;

export class Queue {
  /** The number of the latest call. */
  calls = 0;
  /** Resolves once WebGPU has accepted or rejected each batch that was flushed. */
  settled = Promise.resolve();
  /** @type {Promise<unknown> | null} Work so far behind that Python should wait for it. */
  backlog = null;
  /** Uniforms and small uploads, which reach the inbox in one write for each batch. */
  words = new Uint32Array(INBOX_BYTES / 4);
  bytes = new Uint8Array(this.words.buffer);
  /** Adds the last commands of a batch. */
  beforeFlush = () => {};
  /** How many batches that ran a risk WebGPU has rejected, or has yet to accept. */
  #doubtful = 0;
  #used = 0;
  #open = new Batch();
  /** @type {Batch[]} Flushed, and waiting for a kernel to compile. */
  #held = [];
  #retiredBytes = 0;
  #flushedAt = -Infinity;
  /** How many batches have fallen due since Python last paused. */
  #streak = 0;
  #scheduled = false;
  /** @type {Promise<unknown> | null} Resolves when the work up to the latest milestone is done. */
  #milestone = null;
  #workSinceMilestone = 0;

  /**
   * @param {GPUDevice} device
   * @param {Settings} settings
   * @param {(first: number, last: number, failure: Failure) => void} onRejected Hears, in order,
   *   of the calls that WebGPU did not run.
   */
  constructor(device, settings, onRejected) {
    this.device = device;
    this.settings = settings;
    this.onRejected = onRejected;
    const { UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const usage = UNIFORM | COPY_SRC | COPY_DST;
    this.inbox = Block.create(device, { size: INBOX_BYTES + UNIFORM_BYTES, usage });
  }

  /**
   * Queues one call.
   * @param {Needs} needs
   * @param {() => void} record Adds its commands.
   * @returns {Batch} The one that it is in.
   */
  call({ blocks, kernels = [], inboxBytes = 0, work = 0, shared = false }, record) {
    // One bad command voids its whole batch, so only calls that would fail together share one.
    let risk = shared ? "shared" : "";
    for (const { id, doubt, broken, size } of blocks) {
      if (doubt && (broken || size >= RISKY_BYTES)) risk += ` block ${id}`;
    }
    for (const { id, doubt } of kernels) if (doubt) risk += ` kernel ${id}`;
    const { batch_ms, batch_calls, batch_work } = this.settings;
    const fits =
      this.#used + inboxBytes + JOURNAL_BYTES <= INBOX_BYTES && this.#open.work + work <= batch_work;
    if (risk !== this.#open.risk || !fits) this.flush();

    const batch = this.#open;
    batch.risk = risk;
    batch.calls++;
    batch.work += Math.max(work, LEAST_WORK);
    // The ledger holds the low 32 bits, and takes 0 for no call.
    if (++this.calls % 2 ** 32 === 0) this.calls++;
    record();

    // A submit costs as much as several calls. So an idle GPU gets work at once, but the longer
    // Python keeps calling, the longer the intervals.
    const looksAtClock = batch.calls <= QUICK_CALLS || batch.calls % QUICK_CALLS === 0;
    const due = looksAtClock && performance.now() - this.#flushedAt >= batch_ms * Math.max(this.#streak, 1);
    if (due) this.#streak++;
    if (shared || due || batch.calls >= batch_calls || batch.work >= batch_work) this.flush(shared);
    this.#flushSoon();
    return batch;
  }

  /** The one that commands are added to. */
  get batch() {
    return this.#open;
  }

  /** Whether WebGPU may have left out an earlier call. */
  get hasDoubts() {
    return this.#doubtful > 0;
  }

  /**
   * @param {number} bytes
   * @returns {number} Their offset in the inbox.
   */
  reserve(bytes) {
    const offset = this.#used;
    this.#used += inboxRoom(bytes);
    return offset;
  }

  /** @param {Command} command */
  add(command) {
    this.#open.add(command);
  }

  /** @param {Block} block Destroys it, after any command that still needs it. */
  retire({ batch, buffer, size }) {
    if (!batch || batch.isSubmitted) return buffer.destroy();
    this.#retiredBytes += size;
    batch.afterSubmit(() => {
      this.#retiredBytes -= size;
      buffer.destroy();
    });
    if (this.#retiredBytes > MOST_RETIRED_BYTES) this.flush(true);
  }

  /**
   * Ends the open batch. It is submitted as soon as its kernels, and those before, have compiled.
   * @param {boolean} now Submits it before returning, even so.
   */
  flush(now = false) {
    const batch = this.#open;
    if (batch.calls) {
      this.beforeFlush();
      batch.mail = this.bytes.subarray(0, this.#used);
      this.#used = 0;
      this.#open = new Batch();
      this.#held.push(batch);
      this.#follow(batch);
    }
    this.release(now || this.#held.length > MOST_HELD_BATCHES);
    if (batch.calls) this.#flushedAt = performance.now();
    if (!batch.isSubmitted) batch.mail = batch.mail.slice();
  }

  /** @param {boolean} now Submits all the held batches, and not only those that are ready. */
  release(now = false) {
    for (let batch; (batch = this.#held[0]); ) {
      const { compiling } = batch;
      if (compiling.length && !now) return;
      for (const kernel of compiling) kernel.compileNow();
      this.#held.shift();
      batch.submit(this.device, this.inbox.buffer);
      this.#count(batch.work);
    }
  }

  /** Flushes when Python next pauses. */
  #flushSoon() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      this.#streak = 0;
      this.flush();
    });
  }

  /** @param {Batch} batch The latest, whose outcome joins `settled`. */
  #follow(batch) {
    const last = this.calls;
    const atRisk = Number(Boolean(batch.risk));
    this.#doubtful += atRisk;
    this.settled = this.settled.then(async () => {
      const failure = await batch.outcome;
      this.#doubtful += Number(Boolean(failure)) - atRisk;
      if (failure) this.onRejected(last - batch.calls + 1, last, failure);
    });
  }

  /**
   * Sets a milestone at each half of the most work in flight. Python waits for the one before,
   * so the GPU has work left meanwhile.
   * @param {number} work
   */
  #count(work) {
    this.#workSinceMilestone += work;
    if (this.#workSinceMilestone < this.settings.work_in_flight / 2) return;
    this.#workSinceMilestone = 0;
    this.backlog = this.#milestone;
    this.#milestone = this.device.queue.onSubmittedWorkDone().catch(() => null);
  }
}
