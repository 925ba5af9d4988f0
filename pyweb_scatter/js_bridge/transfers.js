// Moves bytes between the wasm heap and the GPU, in chunks so that the page's copy of one
// overlaps the GPU process's copy of another.
import { watched } from "./failures.js";
import { Block, Pool } from "./pool.js";

/** @import { Queue, Verdict } from "./queue.js" */
/** @import { Settings } from "./bridge.js" */

/** Uploads up to this size ride with the batch's uniforms. */
const SMALL_BYTES = 64 << 10;

/** @param {number} bytes */
const padded = (bytes) => Math.ceil(bytes / 4) * 4;

export class Transfers {
  /** @type {Block[]} Mapped already, because a plain function cannot wait for `mapAsync`. */
  #ready = [];
  /** The bytes of upload buffers kept, mapped or on their way back. */
  #keptBytes = 0;

  /**
   * @param {Queue} queue
   * @param {Settings} settings
   */
  constructor(queue, settings) {
    this.queue = queue;
    this.settings = settings;
    const usage = GPUBufferUsage.MAP_READ | GPUBufferUsage.COPY_DST;
    this.readers = new Pool(queue.device, usage, settings.staging_bytes, (b) => queue.retire(b));
  }

  get idleBytes() {
    return this.readers.idleBytes + this.#keptBytes;
  }

  /**
   * Has copied `source` by the time it returns.
   * @param {Uint8Array} source
   * @param {Block} to
   * @param {Verdict} verdict
   */
  upload(source, to, verdict) {
    const { queue } = this;
    if (source.length <= SMALL_BYTES) {
      const record = () => {
        const start = queue.reserve(source.length);
        queue.bytes.set(source, start);
        queue.copy({ from: queue.inbox, start, to, at: 0, bytes: padded(source.length) });
      };
      return queue.call(source.length, false, record, verdict);
    }
    const chunk = this.settings.upload_chunk;
    for (let at = 0; at < source.length; at += chunk) {
      const part = source.subarray(at, at + chunk);
      const bytes = padded(part.length);
      const from = this.#writer(chunk, bytes);
      new Uint8Array(from.buffer.getMappedRange(0, bytes)).set(part);
      from.buffer.unmap();
      queue.call(0, true, () => queue.copy({ from, start: 0, to, at, bytes }), verdict);
      this.#recycle(from);
    }
  }

  /**
   * Queues a snapshot of each range now, and hands it over later, chunk by chunk.
   * @param {{from: Block, start: number, bytes: number, take: (part: Uint8Array, at: number) => void}[]} ranges
   * @param {Verdict} verdict
   */
  async download(ranges, verdict) {
    const { queue, readers } = this;
    const chunk = this.settings.download_chunk;
    const chunks = ranges.flatMap(({ from, start, bytes, take }) =>
      Array.from({ length: Math.ceil(bytes / chunk) }, (_, k) => {
        const at = k * chunk;
        const length = Math.min(bytes - at, chunk);
        return { from, start: start + at, at, length, take, to: readers.take(length) };
      }),
    );
    const record = () => {
      for (const { from, start, to, length } of chunks) {
        queue.copy({ from, start, to, at: 0, bytes: padded(length) });
      }
    };
    queue.call(0, true, record, verdict);
    const settled = queue.settled;

    /** @type {unknown[]} */
    const errors = [];
    let next = 0;
    const drain = async () => {
      while (next < chunks.length) {
        const { to, length, take, at } = chunks[next++];
        try {
          await this.#map(to, GPUMapMode.READ, padded(length));
          take(new Uint8Array(to.buffer.getMappedRange(0, padded(length)), 0, length), at);
          to.buffer.unmap();
          readers.give(to);
        } catch (error) {
          readers.discard(to);
          errors.push(error);
        }
      }
    };
    await Promise.all([settled, ...Array.from({ length: this.settings.download_window }, drain)]);
    if (errors.length) throw errors[0];
  }

  /** Destroys idle buffers, and keeps none from now on. */
  close() {
    this.settings = { ...this.settings, staging_bytes: 0 };
    this.readers.trim((this.readers.cap = 0));
    for (const block of this.#ready.splice(0)) this.#drop(block);
  }

  /**
   * A mapped buffer of at least `bytes`.
   * @param {number} chunk
   * @param {number} bytes
   */
  #writer(chunk, bytes) {
    const size = Math.min(2 ** (32 - Math.clz32(bytes - 1)), chunk);
    const found = this.#ready.findLastIndex((block) => block.size === size);
    if (found >= 0) return this.#ready.splice(found, 1)[0];
    const usage = GPUBufferUsage.MAP_WRITE | GPUBufferUsage.COPY_SRC;
    const block = Block.create(this.queue.device, { size, usage, mappedAtCreation: true });
    this.#keptBytes += size;
    return block;
  }

  /** @param {Block} block */
  #recycle(block) {
    if (this.#keptBytes > this.settings.staging_bytes) return this.#drop(block);
    this.#map(block, GPUMapMode.WRITE, block.size).then(
      () => (this.settings.staging_bytes ? this.#ready.push(block) : this.#drop(block)),
      () => this.#drop(block),
    );
  }

  /** @param {Block} block */
  #drop(block) {
    this.#keptBytes -= block.size;
    block.buffer.destroy();
  }

  /**
   * @param {Block} block
   * @param {number} mode
   * @param {number} bytes
   */
  #map(block, mode, bytes) {
    const map = () => block.buffer.mapAsync(mode, 0, bytes);
    // The promise rejects on failure; the scopes only keep the error from the device's owner.
    return block.doubt ? watched(this.queue.device, "mapping", map)[0] : map();
  }
}
