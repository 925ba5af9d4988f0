// What Python calls. Arrays, kernels and programs are integer handles; no operator is known here.
import { Failures } from "./failures.js";
import { Kernel } from "./kernel.js";
import { Ledger, ROLES } from "./ledger.js";
import { Block, Pool } from "./pool.js";
import { Program } from "./program.js";
import { Queue } from "./queue.js";
import { Reads } from "./reads.js";
import { Stopwatch } from "./stopwatch.js";
import { Transfers } from "./transfers.js";
import { roundTrip, Waiter } from "./waiting.js";

/** @import { Ticket } from "./ledger.js" */

/**
 * @typedef {object} Settings Explained in settings.py.
 * @property {number} pool_bytes
 * @property {number} staging_bytes
 * @property {number} upload_chunk
 * @property {number} download_chunk
 * @property {number} download_window
 * @property {number} batch_ms
 * @property {number} batch_calls
 * @property {number} batch_work
 * @property {number} work_in_flight
 * @property {number} eager_wait_ms
 * @property {number} software_wait_ms
 */

/** @typedef {Ticket & {block: Block, sharing: "private" | "lent" | "borrowed"}} Entry */

/** Commands other than these two are the handle of a program. connection.py writes them. */
const [FREE, DROP] = [-1, -2];
/** The bits of what `execute` returns. */
const [LOST, BEHIND, CROWDED] = [1, 2, 4];

export class Bridge {
  /** Why the device is gone, once it is. */
  lost = "";
  /** @type {Map<number, Entry>} */
  #arrays = new Map();
  /** @type {WeakMap<GPUBuffer, number>} */
  #shared = new WeakMap();
  /** @type {Map<number, Kernel>} */
  #kernels = new Map();
  /** @type {Map<number, Program>} */
  #programs = new Map();
  #programsAdded = 0;
  /** @type {Promise<unknown> | null} */
  #backlog = null;
  /** @type {Stopwatch | undefined} */
  stopwatch;
  failures = new Failures();
  #reads = new Reads(this);

  /**
   * @param {GPUDevice} device
   * @param {{HEAPU8: Uint8Array}} wasm Growth replaces HEAPU8, so it is looked up at each use.
   * @param {Settings} settings
   * @param {string} ledgerCode
   */
  constructor(device, wasm, settings, ledgerCode) {
    this.device = device;
    this.wasm = wasm;
    this.queue = new Queue(device, settings, (first, last, failure) => {
      this.failures.reject(first, last, failure);
      if (failure.kind === "memory") this.pool.trim(0);
    });
    const { STORAGE, VERTEX, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const cap = Math.min(settings.pool_bytes, device.limits.maxBufferSize);
    const usage = STORAGE | VERTEX | COPY_SRC | COPY_DST;
    this.pool = new Pool(device, usage, cap, (block) => this.queue.retire(block));
    this.ledger = new Ledger(this.queue, ledgerCode);
    this.waiter = new Waiter(device, settings.eager_wait_ms);
    this.transfers = new Transfers(this.queue, this.waiter, settings);
    this.gone = device.lost.then(({ reason, message }) => {
      this.lost = message || reason;
    });
  }

  /**
   * @param {string} label
   * @param {string} code
   * @param {string} writable JSON.
   */
  addKernel(label, code, writable) {
    const kernel = new Kernel(this.queue, label, code, JSON.parse(writable));
    this.#kernels.set(kernel.id, kernel);
    return kernel.id;
  }

  /** @param {number} handle */
  dropKernel(handle) {
    this.#kernels.delete(handle);
  }

  /** @param {string} json See program.js. Each kernel is given as its handle. */
  addProgram(json) {
    const description = JSON.parse(json, (key, value) => (key === "kernel" ? this.#kernels.get(value) : value));
    this.#programs.set(++this.#programsAdded, new Program(this, description));
    return this.#programsAdded;
  }

  /**
   * Carries out commands: each is a program's handle and its arguments, or frees something.
   * @param {number} address Of float64 values in the wasm heap.
   * @param {number} count
   * @param {number} keptBytes See pool.js.
   */
  execute(address, count, keptBytes) {
    const commands = new Float64Array(this.wasm.HEAPU8.buffer, address >>> 0, count);
    for (let at = 0; at < count; ) {
      const command = commands[at++];
      if (command === FREE) this.free(commands[at++]);
      else if (command === DROP) this.#programs.delete(commands[at++]);
      else at = /** @type {Program} */ (this.#programs.get(command)).run(commands, at);
    }
    this.pool.keptBytes = keptBytes;
    const { backlog } = this.queue;
    this.#backlog = backlog ?? this.#backlog;
    this.queue.backlog = null;
    return (this.lost ? LOST : 0) | (backlog ? BEHIND : 0) | (this.pool.isCrowded ? CROWDED : 0);
  }

  /** @param {boolean} isOn */
  timeKernels(isOn) {
    this.stopwatch = isOn ? new Stopwatch(this.queue) : undefined;
  }

  /** Waits until no more work is in flight than the settings allow. */
  async catchUp() {
    if (this.#backlog) await this.waiter.wait(this.#backlog);
  }

  /**
   * @param {number} handle For the new array.
   * @param {number} address In the wasm heap; may arrive negative above 2 GiB.
   * @param {number} bytes
   * @returns {number} The handle, 0 if the device is lost, or -1 if memory ran out.
   */
  upload(handle, address, bytes) {
    if (this.lost) return 0;
    const entry = this.open(handle, this.pool.take(bytes));
    const source = this.wasm.HEAPU8.subarray(address >>> 0, (address >>> 0) + bytes);
    try {
      // Each chunk makes the array anew from those before it, so the failure of any one spoils it.
      const enter = () => this.ledger.enter(entry.birth ? [entry] : [], [entry], [ROLES.makes]);
      this.transfers.upload(source, entry.block, enter);
    } catch (error) {
      this.free(entry.handle);
      if (error instanceof RangeError) return -1;
      throw error;
    }
    return entry.handle;
  }

  /**
   * @param {number} handle
   * @param {number} start
   * @param {number} bytes
   * @param {number} address
   * @param {boolean} quiet
   */
  read(handle, start, bytes, address, quiet) {
    return this.#reads.read(this.entry(handle), start, bytes, address >>> 0, quiet);
  }

  synchronize() {
    return this.#reads.synchronize(this.#arrays.values());
  }

  /** @param {number} handle */
  free(handle) {
    const { block, sharing } = this.entry(handle);
    this.#arrays.delete(handle);
    if (sharing === "private") return this.pool.give(block);
    this.#shared.delete(block.buffer);
    // Reusing a lent buffer would show its borrower another array. Destroyed, it is an error.
    if (sharing === "lent") this.pool.discard(block);
  }

  /** @param {number} handle */
  lend(handle) {
    const entry = this.entry(handle);
    if (entry.sharing === "private") entry.sharing = "lent";
    this.#shared.set(entry.block.buffer, handle);
    return this.glimpse(handle);
  }

  /** @param {number} handle @returns {GPUBuffer} With all work on it submitted. */
  glimpse(handle) {
    this.queue.flush(true);
    return this.entry(handle).block.buffer;
  }

  /**
   * @param {GPUBuffer} buffer
   * @param {number} spare
   * @returns {number} The handle that it has already, or else the spare one.
   */
  borrow(buffer, spare) {
    let handle = this.#shared.get(buffer);
    if (!handle) {
      const entry = this.open(spare, new Block(buffer));
      entry.sharing = "borrowed";
      this.queue.call({ blocks: [] }, () => this.ledger.enter([], [entry], [ROLES.makes]));
      this.#shared.set(buffer, (handle = entry.handle));
    }
    return handle;
  }

  /** @returns {Promise<string>} `lost`, after a round trip that lets a recent loss show. */
  async probe() {
    await roundTrip(this.device);
    return this.lost;
  }

  /** Gives idle memory back. Arrays stay readable. */
  close() {
    this.queue.flush();
    this.pool.trim((this.pool.cap = 0));
    this.transfers.close();
  }

  /** @returns {string} JSON. */
  usage() {
    return JSON.stringify({
      live_bytes: this.pool.usedBytes,
      pooled_bytes: this.pool.idleBytes,
      pool_cap_bytes: this.pool.cap,
      staging_bytes: this.transfers.idleBytes,
      live_buffers: this.#arrays.size,
      pooled_buffers: this.pool.idleCount,
      cached_plans: this.#programs.size,
      cached_kernels: this.#kernels.size,
    });
  }

  /** @param {number} handle */
  entry(handle) {
    return /** @type {Entry} */ (this.#arrays.get(handle));
  }

  /**
   * @param {number} handle
   * @param {Block} block
   */
  open(handle, block) {
    this.ledger.open(handle);
    /** @type {Entry} */
    const entry = { handle, birth: 0, latest: 0, forgiven: 0, block, sharing: "private" };
    this.#arrays.set(handle, entry);
    return entry;
  }
}
