// Times kernels with timestamp queries, for the profiler.

/** @import { Batch } from "./batch.js" */
/** @import { Queue } from "./queue.js" */

/** The most that WebGPU allows in one set. A kernel takes two. */
const QUERIES = 4096;

export class Stopwatch {
  #queue;
  /** @type {{querySet: GPUQuerySet, count: number, batch: Batch} | undefined} The set being filled. */
  #open;
  /** @type {Promise<number[]>[]} */
  #readings = [];

  /** @param {Queue} queue */
  constructor(queue) {
    this.#queue = queue;
  }

  /** @returns {GPUComputePassTimestampWrites} For the kernel that is being queued. */
  next() {
    if (this.#open?.count === QUERIES) this.#close();
    const { device, batch } = this.#queue;
    const open = (this.#open ??= { querySet: device.createQuerySet({ type: "timestamp", count: QUERIES }), count: 0, batch });
    open.batch = batch;
    return { querySet: open.querySet, beginningOfPassWriteIndex: open.count++, endOfPassWriteIndex: open.count++ };
  }

  /** @returns {Promise<string>} JSON: the milliseconds of each kernel since the last lap, in order. */
  async lap() {
    this.#close();
    return JSON.stringify((await Promise.all(this.#readings.splice(0))).flat());
  }

  #close() {
    if (!this.#open) return;
    const { querySet, count, batch } = this.#open;
    this.#open = undefined;
    this.#readings.push(new Promise((resolve) => batch.afterSubmit(() => resolve(this.#read(querySet, count)))));
  }

  /**
   * @param {GPUQuerySet} querySet
   * @param {number} count
   */
  async #read(querySet, count) {
    const { device } = this.#queue;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const resolved = device.createBuffer({ size: 8 * count, usage: QUERY_RESOLVE | COPY_SRC });
    const readable = device.createBuffer({ size: 8 * count, usage: COPY_DST | MAP_READ });
    const encoder = device.createCommandEncoder();
    encoder.resolveQuerySet(querySet, 0, count, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, readable, 0, 8 * count);
    device.queue.submit([encoder.finish()]);
    // A lost device tells no times, and the next read reports the loss.
    const bytes = await readable.mapAsync(GPUMapMode.READ).then(
      () => readable.getMappedRange().slice(0),
      () => new ArrayBuffer(8 * count),
    );
    for (const each of [querySet, resolved, readable]) each.destroy();
    const nanoseconds = new BigInt64Array(bytes);
    // A GPU's clock may be set back.
    return Array.from({ length: count / 2 }, (_, k) => Math.max(Number(nanoseconds[2 * k + 1] - nanoseconds[2 * k]), 0) / 1e6);
  }
}
