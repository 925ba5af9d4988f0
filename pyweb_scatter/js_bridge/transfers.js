// Moves bytes between the wasm heap and the GPU, in chunks so that the page's copy of one
// overlaps the GPU process's copy of another.
import { Block, Pool } from "./pool.js";
import { watched } from "./scopes.js";

/** @import { Settings } from "./bridge.js" */
/** @import { Queue } from "./queue.js" */
/** @import { Waiter } from "./waiting.js" */

/**
 * @typedef {object} Range Bytes to download.
 * @property {Block} from
 * @property {number} start A multiple of 4.
 * @property {number} bytes
 * @property {(part: Uint8Array, at: number) => void} take Is given them, part by part.
 */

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
   * @param {Waiter} waiter
   * @param {Settings} settings
   */
  constructor(queue, waiter, settings) {
    this.queue = queue;
    this.waiter = waiter;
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
   * @param {() => void} enter Runs inside the call of each chunk.
   */
  upload(source, to, enter) {
    const { queue } = this;
    if (source.length <= SMALL_BYTES) {
      queue.call({ blocks: [to], inboxBytes: source.length }, () => {
        enter();
        const start = queue.reserve(source.length);
        queue.bytes.set(source, start);
        queue.add({ from: queue.inbox, start, to, at: 0, bytes: padded(source.length) });
      });
      return;
    }
    const chunk = this.settings.upload_chunk;
    for (let at = 0; at < source.length; at += chunk) {
      const part = source.subarray(at, at + chunk);
      const bytes = padded(part.length);
      const from = this.#writer(chunk, bytes);
      new Uint8Array(from.buffer.getMappedRange(0, bytes)).set(part);
      from.buffer.unmap();
      const batch = queue.call({ blocks: [from, to], work: bytes }, () => {
        enter();
        queue.add({ from, start: 0, to, at, bytes });
      });
      queue.flush();
      if (this.#keptBytes > this.settings.staging_bytes) this.#drop(from);
      else batch.afterSubmit(() => this.#recycle(from));
    }
  }

  /**
   * Queues one call that takes a snapshot of the ranges, and hands that over later.
   * @param {Range[]} ranges
   * @param {boolean} shared
   * @param {(copy: () => void) => void} record Runs inside the call, and must run `copy`.
   */
  async download(ranges, shared, record) {
    const { queue, readers } = this;
    const chunks = pack(ranges, this.settings.download_chunk).map((chunk) => ({
      ...chunk,
      to: readers.take(chunk.bytes),
    }));
    const blocks = [...ranges.map(({ from }) => from), ...chunks.map(({ to }) => to)];
    const copy = () => {
      for (const { parts, to } of chunks) {
        for (const { range, at, offset, length } of parts) {
          queue.add({ from: range.from, start: range.start + at, to, at: offset, bytes: padded(length) });
        }
      }
    };
    const batch = queue.call({ blocks, shared }, () => record(copy));
    queue.flush();
    if (!batch.isSubmitted) await new Promise((resume) => batch.afterSubmit(() => resume(null)));

    /** @type {unknown[]} */
    const errors = [];
    let next = 0;
    const drain = async () => {
      while (next < chunks.length) {
        const { parts, bytes, to } = chunks[next++];
        try {
          await this.#map(to, GPUMapMode.READ, bytes);
          const mapped = to.buffer.getMappedRange(0, bytes);
          for (const { range, at, offset, length } of parts) {
            range.take(new Uint8Array(mapped, offset, length), at);
          }
          to.buffer.unmap();
          readers.give(to);
        } catch (error) {
          readers.discard(to);
          errors.push(error);
        }
      }
    };
    await this.waiter.wait(Promise.all(Array.from({ length: this.settings.download_window }, drain)));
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
    this.#map(block, GPUMapMode.WRITE, block.size).then(
      () => (this.settings.staging_bytes ? this.#ready.push(block) : this.#drop(block)),
      () => this.#drop(block),
    );
  }

  /** @param {Block} block */
  #drop(block) {
    this.#keptBytes -= block.size;
    this.queue.retire(block);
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

/**
 * Lays ranges end to end in chunks of at most `most` bytes, so that a small read maps one buffer.
 * A part is `length` bytes from `at` in its range, and lies at `offset` in its chunk.
 * @param {Range[]} ranges
 * @param {number} most
 */
function pack(ranges, most) {
  /** @type {{bytes: number, parts: {range: Range, at: number, offset: number, length: number}[]}[]} */
  const chunks = [];
  for (const range of ranges) {
    for (let at = 0; at < range.bytes; at += most) {
      const length = Math.min(range.bytes - at, most);
      let chunk = chunks.at(-1);
      if (!chunk || chunk.bytes + length > most) chunks.push((chunk = { bytes: 0, parts: [] }));
      chunk.parts.push({ range, at, offset: chunk.bytes, length });
      chunk.bytes += padded(length);
    }
  }
  return chunks;
}
