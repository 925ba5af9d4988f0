// GPU buffers, and a pool that keeps idle ones up to a byte cap.
import { watched } from "./scopes.js";

/** @import { Batch } from "./batch.js" */
/** @import { Failure } from "./failures.js" */

let blocksMade = 0;

/** A buffer, with what the bridge knows of it. */
export class Block {
  id = ++blocksMade;
  /** @type {Batch | null} The last one that used it. */
  batch = null;
  /** @type {Promise<Failure | null> | null} Until WebGPU has confirmed the allocation. */
  doubt = null;
  broken = false;

  /** @param {GPUBuffer} buffer */
  constructor(buffer) {
    this.buffer = buffer;
    this.size = buffer.size;
  }

  /**
   * @param {GPUDevice} device
   * @param {GPUBufferDescriptor} descriptor
   */
  static create(device, descriptor) {
    const what = `allocating ${descriptor.size} bytes`;
    const [buffer, failure] = watched(device, what, () => device.createBuffer(descriptor));
    const block = new Block(buffer);
    block.doubt = failure.then((found) => {
      if (found) block.broken = true;
      else block.doubt = null;
      return found;
    });
    return block;
  }
}

export class Pool {
  idleBytes = 0;
  usedBytes = 0;
  /** The bytes of buffers in use that Python could do without. They count against the cap. */
  keptBytes = 0;
  /** @type {Set<Block>} Oldest first. */
  #idle = new Set();
  /** @type {Map<number, Block[]>} */
  #bySize = new Map();

  /**
   * @param {GPUDevice} device
   * @param {number} usage
   * @param {number} cap The most idle bytes to keep.
   * @param {(block: Block) => void} retire Destroys a block once queued work is done with it.
   */
  constructor(device, usage, cap, retire) {
    this.device = device;
    this.usage = usage;
    this.cap = cap;
    this.retire = retire;
    const { maxBufferSize, maxStorageBufferBindingSize } = device.limits;
    // Under 2 GiB, so that kernels can count bytes in 31 bits.
    const largest = Math.min(maxBufferSize, maxStorageBufferBindingSize, 2 ** 31 - 1);
    this.largest = largest - (largest % 16);
  }

  get idleCount() {
    return this.#idle.size;
  }

  /** @param {number} bytes */
  take(bytes) {
    // Eight sizes to each power of two, so at most an eighth is wasted.
    const step = Math.max(2 ** (28 - Math.clz32(bytes)), 256);
    const size = Math.min(Math.max(Math.ceil(bytes / step), 1) * step, this.largest);
    this.usedBytes += size;
    for (let block; (block = this.#bySize.get(size)?.pop()); ) {
      this.#idle.delete(block);
      this.idleBytes -= size;
      if (!block.broken) return block;
    }
    return Block.create(this.device, { size, usage: this.usage });
  }

  /** @param {Block} block */
  give(block) {
    if (block.broken || block.size > this.cap) return this.discard(block);
    this.usedBytes -= block.size;
    this.idleBytes += block.size;
    this.#idle.add(block);
    const peers = this.#bySize.get(block.size);
    if (peers) peers.push(block);
    else this.#bySize.set(block.size, [block]);
    if (this.idleBytes > this.cap) this.trim(this.cap);
  }

  /** Whether Python should let go of what it keeps. */
  get isCrowded() {
    return this.keptBytes > 0 && this.idleBytes + this.keptBytes > this.cap;
  }

  /** @param {Block} block */
  discard(block) {
    this.usedBytes -= block.size;
    this.retire(block);
  }

  /** @param {number} bytes The most idle bytes to leave. */
  trim(bytes) {
    for (const block of this.#idle) {
      if (this.idleBytes <= bytes) break;
      this.#idle.delete(block);
      this.#bySize.get(block.size)?.shift();
      this.idleBytes -= block.size;
      this.retire(block);
    }
  }
}
