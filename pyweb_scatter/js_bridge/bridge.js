// What Python calls. Arrays, kernels and plans are integer handles; no operator is known here.
import { Faults, RECORD_BYTES, TICKET_WORDS } from "./faults.js";
import { Kernel, UNIFORM_BYTES } from "./kernel.js";
import { Block, Pool } from "./pool.js";
import { Queue } from "./queue.js";
import { Transfers } from "./transfers.js";

/** @import { Failure } from "./failures.js" */
/** @import { Ticket } from "./faults.js" */

/**
 * @typedef {object} Settings Explained in settings.py.
 * @property {number} pool_bytes
 * @property {number} staging_bytes
 * @property {number} upload_chunk
 * @property {number} download_chunk
 * @property {number} download_window
 * @property {number} batch_calls
 */

/**
 * @typedef {object} Plan
 * @property {number[]} outputs
 * @property {number} inputs
 * @property {boolean} overwrites
 * @property {number[]} scratch
 * @property {{kernel: Kernel, buffers: number[], grid: number[], uniforms: number[]}[]} passes
 *   `buffers` index the list: faults, outputs, scratch, inputs. A negative uniform n stands for
 *   word ~n of the call.
 */

/**
 * @typedef {object} Holding
 * @property {Block} block
 * @property {"private" | "lent" | "borrowed"} sharing
 * @property {Failure | null} spoiled Why its contents are worthless, if WebGPU failed them.
 * @property {Failure | null} refused Why a call left it unchanged, until that is raised.
 * @typedef {Holding & Ticket} Entry
 */

/** A call that allocates this much could run out of memory, and gets a batch of its own. */
const RISKY_BYTES = 1 << 20;
const LOSS_WAIT_MS = 1000;

export class Bridge {
  /** Why the device is gone, once it is. */
  lost = "";
  /** @type {Map<number, Entry>} */
  #arrays = new Map();
  /** @type {WeakMap<GPUBuffer, number>} */
  #shared = new WeakMap();
  /** @type {Kernel[]} */
  #kernels = [];
  /** @type {Map<number, Plan>} */
  #plans = new Map();
  #plansAdded = 0;
  /** @type {Set<Failure>} What WebGPU failed, not yet raised. */
  #unraised = new Set();
  #tickets = new Uint32Array(TICKET_WORDS);

  /**
   * @param {GPUDevice} device
   * @param {{HEAPU8: Uint8Array}} wasm Growth replaces HEAPU8, so it is looked up at each use.
   * @param {Settings} settings
   */
  constructor(device, wasm, settings) {
    this.device = device;
    this.wasm = wasm;
    this.queue = new Queue(device, settings.batch_calls);
    const { STORAGE, VERTEX, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const cap = Math.min(settings.pool_bytes, device.limits.maxBufferSize);
    const usage = STORAGE | VERTEX | COPY_SRC | COPY_DST;
    this.pool = new Pool(device, usage, cap, (block) => this.queue.retire(block));
    this.faults = new Faults(this.queue);
    this.transfers = new Transfers(this.queue, settings);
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
    return this.#kernels.push(new Kernel(this.device, label, code, JSON.parse(writable))) - 1;
  }

  /** @param {string} json A Plan, with each kernel as its handle. */
  addPlan(json) {
    /** @type {Plan} */
    const plan = JSON.parse(json, (key, value) => (key === "kernel" ? this.#kernels[value] : value));
    Kernel.compileTogether(plan.passes.map((pass) => pass.kernel));
    this.#plans.set(++this.#plansAdded, plan);
    return this.#plansAdded;
  }

  /** @param {number} handle */
  dropPlan(handle) {
    this.#plans.delete(handle);
  }

  /**
   * Queues a plan.
   * @param {number} planHandle
   * @param {number[]} values The outputs' handles (0 for a new array), the inputs', and words.
   * @returns {number | string} The output's handle, JSON for several, or 0 if the device is lost.
   */
  run(planHandle, ...values) {
    if (this.lost) return 0;
    const { queue, pool } = this;
    const plan = /** @type {Plan} */ (this.#plans.get(planHandle));
    const fresh = !values[0];
    const outputs = values
      .splice(0, plan.outputs.length)
      .map((handle, k) => (handle ? this.#entry(handle) : this.#open(pool.take(plan.outputs[k]))));
    const [out] = outputs;
    const inputs = values.splice(0, plan.inputs).map((handle) => this.#entry(handle));
    const scratch = plan.scratch.map((bytes) => pool.take(bytes));
    const blocks = [this.faults.block, ...outputs.map((x) => x.block), ...scratch];
    blocks.push(...inputs.map((x) => x.block));
    // An in-place call does not fail for having followed one that did.
    const sources = inputs.filter((input) => input !== out);

    // Other users of a shared buffer submit for themselves, so this must be submitted first.
    let alone = out.sharing !== "private" || inputs.some((x) => x.sharing !== "private");
    alone ||= blocks.some((block) => block.batch < 0 && block.size >= RISKY_BYTES);
    alone ||= plan.passes.some(({ kernel }) => kernel.risky);

    const record = () => {
      this.faults.writeTickets(this.#tickets, out, fresh, sources);
      for (const { kernel, buffers, grid, uniforms } of plan.passes) {
        const offset = queue.reserve(4 * (TICKET_WORDS + uniforms.length));
        queue.words.set(this.#tickets, offset / 4);
        const words = uniforms.map((value) => (value < 0 ? values[~value] : value));
        queue.words.set(words, offset / 4 + TICKET_WORDS);
        queue.dispatch({ kernel, blocks: buffers.map((k) => blocks[k]), offset, grid });
      }
    };
    queue.call(plan.passes.length * UNIFORM_BYTES, alone, record, (failure) => {
      const inherited = sources.find((x) => x.spoiled ?? x.refused);
      if (failure) {
        this.#fail(failure);
        out[fresh ? "spoiled" : "refused"] ??= failure;
      } else if (inherited) {
        out.spoiled ??= inherited.spoiled ?? inherited.refused;
      } else if (plan.overwrites) {
        out.spoiled = null;
      }
    });
    for (const block of scratch) pool.give(block);
    return outputs.length === 1 ? out.handle : JSON.stringify(outputs.map((x) => x.handle));
  }

  /**
   * @param {number} address In the wasm heap; may arrive negative above 2 GiB.
   * @param {number} bytes
   * @returns {number} The new array's handle, 0 if the device is lost, or -1 if memory ran out.
   */
  upload(address, bytes) {
    if (this.lost) return 0;
    const entry = this.#open(this.pool.take(bytes));
    const source = this.wasm.HEAPU8.subarray(address >>> 0, (address >>> 0) + bytes);
    try {
      this.transfers.upload(source, entry.block, (failure) => {
        if (failure && !entry.spoiled) this.#fail((entry.spoiled = failure));
      });
    } catch (error) {
      this.free(entry.handle);
      if (error instanceof RangeError) return -1;
      throw error;
    }
    return entry.handle;
  }

  /**
   * Copies an array, as it is now, into the wasm heap.
   * @param {number} handle
   * @param {number} start
   * @param {number} bytes
   * @param {number} address
   * @param {boolean} quiet Leaves a failure for the next read.
   * @returns {Promise<string>} JSON: a Failure, or null.
   */
  read(handle, start, bytes, address, quiet) {
    const entry = this.#entry(handle);
    const eras = [entry.birth, entry.era];
    if (!quiet) entry.era = this.faults.tick();
    const skip = start % 4;
    /** @param {Uint8Array} part @param {number} at */
    const take = (part, at) =>
      this.wasm.HEAPU8.set(at ? part : part.subarray(skip), (address >>> 0) + (at && at - skip));
    const range = { from: entry.block, start: start - skip, bytes: bytes && bytes + skip, take };
    return this.#download([range], handle, 1, {
      failure: () => {
        const failure = entry.spoiled ?? entry.refused;
        if (quiet) return failure;
        entry.refused = null;
        if (failure) this.#unraised.delete(failure);
        return failure;
      },
      fault: (record) => this.faults.failureIn(record, eras, quiet),
    });
  }

  /** @returns {Promise<string>} JSON: the first Failure not yet raised, or null. */
  synchronize() {
    const entries = [...this.#arrays.values()];
    for (const entry of entries) entry.era = this.faults.tick();
    return this.#download([], 0, this.faults.count, {
      failure: () => {
        const [failure = null] = this.#unraised;
        this.#unraised.clear();
        for (const entry of entries) entry.refused = null;
        return failure;
      },
      fault: (records) => this.faults.firstUnraised(records),
    });
  }

  /** @param {number} handle */
  free(handle) {
    const { block, sharing } = this.#entry(handle);
    this.#arrays.delete(handle);
    this.faults.close(handle);
    if (sharing === "private") return this.pool.give(block);
    this.#shared.delete(block.buffer);
    // Reusing a lent buffer would show its borrower another array. Destroyed, it is an error.
    if (sharing === "lent") this.pool.discard(block);
  }

  /** @param {number} handle */
  lend(handle) {
    const entry = this.#entry(handle);
    if (entry.sharing === "private") entry.sharing = "lent";
    this.#shared.set(entry.block.buffer, handle);
    this.queue.flush();
    return entry.block.buffer;
  }

  /**
   * @param {GPUBuffer} buffer
   * @returns {number} The handle that it has already, or a new one.
   */
  borrow(buffer) {
    let handle = this.#shared.get(buffer);
    if (!handle) {
      const entry = this.#open(new Block(buffer));
      entry.sharing = "borrowed";
      this.#shared.set(buffer, (handle = entry.handle));
    }
    return handle;
  }

  /** @returns {Promise<string>} `lost`, after a round trip that lets a recent loss show. */
  async probe() {
    this.device.pushErrorScope("validation");
    await this.device.popErrorScope().catch(() => null);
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
      cached_plans: this.#plans.size,
      cached_kernels: this.#kernels.length,
    });
  }

  /** @param {number} handle */
  #entry(handle) {
    return /** @type {Entry} */ (this.#arrays.get(handle));
  }

  /** @param {Block} block */
  #open(block) {
    const { faults } = this;
    /** @type {Entry} */
    const entry = {
      block,
      handle: faults.open(),
      birth: faults.tick(),
      era: faults.tick(),
      sharing: "private",
      spoiled: null,
      refused: null,
    };
    this.#arrays.set(entry.handle, entry);
    return entry;
  }

  /** @param {Failure} failure */
  #fail(failure) {
    this.#unraised.add(failure);
    if (failure.kind === "memory") this.pool.trim(0);
  }

  /**
   * Downloads `ranges` and `count` fault records from `first` on.
   * @param {Parameters<Transfers["download"]>[0]} ranges
   * @param {number} first
   * @param {number} count
   * @param {{failure: () => Failure | null, fault: (records: Uint32Array) => Failure | null}} find
   */
  async #download(ranges, first, count, find) {
    /** @type {Failure | null} */
    let failure = null;
    if (!this.lost) {
      const records = new Uint8Array(count * RECORD_BYTES);
      const from = this.faults.block;
      const take = records.set.bind(records);
      const all = [{ from, start: first * RECORD_BYTES, bytes: records.length, take }, ...ranges];
      try {
        await this.transfers.download(all, (own) => (failure = find.failure() ?? own));
        const fault = find.fault(new Uint32Array(records.buffer));
        failure ??= fault;
      } catch (error) {
        // A loss can fail a mapping before it is announced.
        if (!failure) await Promise.race([this.gone, new Promise((go) => setTimeout(go, LOSS_WAIT_MS))]);
        failure ??= { kind: "webgpu", message: `reading from the GPU failed: ${error}` };
      }
    }
    return JSON.stringify(this.lost ? { kind: "lost", message: this.lost } : failure);
  }
}
