// What Python calls. Arrays, kernels and plans are integer handles; no operator is known here.
import { Failures } from "./failures.js";
import { Kernel } from "./kernel.js";
import { Ledger, MAKES, OVERWRITES, UPDATES } from "./ledger.js";
import { Block, Pool } from "./pool.js";
import { inboxRoom, Queue } from "./queue.js";
import { Reads } from "./reads.js";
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
 */

/**
 * @typedef {object} Pass
 * @property {Kernel} kernel
 * @property {number[]} buffers They index the list: faults, outputs, scratch, inputs.
 * @property {number[]} grid
 * @property {number[]} uniforms A negative n stands for word ~n of the call.
 * @property {"" | "report" | "guard" | "both"} watch See planner/plan.py.
 */

/**
 * @typedef {object} Plan
 * @property {number[]} outputs
 * @property {number} inputs
 * @property {boolean} overwrites
 * @property {boolean} checks Whether a pass may report a bad index.
 * @property {number[]} scratch
 * @property {Pass[]} passes
 * @property {Kernel[]} kernels
 * @property {number} inboxBytes
 */

/** @typedef {Ticket & {block: Block, sharing: "private" | "lent" | "borrowed"}} Entry */

/** The most bytes that one workgroup is taken to move, however large the buffers that it binds. */
const WORKGROUP_WORK = 256 << 10;

export class Bridge {
  /** Why the device is gone, once it is. */
  lost = "";
  /** @type {Map<number, Entry>} */
  #arrays = new Map();
  /** @type {WeakMap<GPUBuffer, number>} */
  #shared = new WeakMap();
  /** @type {Map<number, Kernel>} */
  #kernels = new Map();
  /** @type {Map<number, Plan>} */
  #plans = new Map();
  #plansAdded = 0;
  /** @type {Promise<unknown> | null} */
  #backlog = null;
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

  /** @param {string} json A Plan up to its passes, with each kernel as its handle. */
  addPlan(json) {
    /** @type {Plan} */
    const plan = JSON.parse(json, (key, value) => (key === "kernel" ? this.#kernels.get(value) : value));
    plan.kernels = plan.passes.map((pass) => pass.kernel);
    plan.inboxBytes = plan.passes.reduce((sum, pass) => sum + inboxRoom(4 + 4 * pass.uniforms.length), 0);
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
   * @returns {number | string} The output's handle, or 0 if the device is lost. If there are
   *   several, or Python should call `catchUp`, it is JSON: the handles, and whether it should.
   */
  run(planHandle, ...values) {
    if (this.lost) return 0;
    const { ledger, pool, queue } = this;
    const plan = /** @type {Plan} */ (this.#plans.get(planHandle));
    const fresh = !values[0];
    const outputs = values
      .splice(0, plan.outputs.length)
      .map((handle, k) => (fresh ? this.#open(pool.take(plan.outputs[k])) : this.#entry(handle)));
    const inputs = values.splice(0, plan.inputs).map((handle) => this.#entry(handle));
    const scratch = plan.scratch.map((bytes) => pool.take(bytes));
    const blocks = [ledger.reports, ...outputs.map(blockOf), ...scratch, ...inputs.map(blockOf)];
    // A call in place does not fail for having followed one that did.
    const sources = inputs.filter((input) => !outputs.includes(input));
    const replaces = plan.overwrites && sources.length === inputs.length;
    const role = fresh ? MAKES : replaces ? OVERWRITES : UPDATES;
    const shared = outputs.some(isShared) || inputs.some(isShared);

    const { kernels, inboxBytes } = plan;
    queue.call({ blocks, kernels, inboxBytes, work: workOf(plan, blocks), shared }, () => {
      if (plan.passes.at(-1)?.watch === "both") ledger.foresee(sources);
      const report = ledger.enter(sources, plan.checks, outputs, role);
      for (const { kernel, buffers, grid, uniforms, watch } of plan.passes) {
        if (watch === "guard") ledger.update();
        const offset = queue.reserve(4 + 4 * uniforms.length);
        let at = offset / 4;
        queue.words[at++] = report;
        for (const value of uniforms) queue.words[at++] = value < 0 ? values[~value] : value;
        queue.add({ kernel, blocks: buffers.map((k) => blocks[k]), offset, grid });
      }
    });
    for (const block of scratch) pool.give(block);

    if (outputs.length === 1 && !queue.backlog) return outputs[0].handle;
    this.#backlog = queue.backlog;
    queue.backlog = null;
    return JSON.stringify([outputs.map((x) => x.handle), Boolean(this.#backlog)]);
  }

  /** Waits until no more work is in flight than the settings allow. */
  async catchUp() {
    if (this.#backlog) await this.waiter.wait(this.#backlog);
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
      // Each chunk makes the array anew from those before it, so the failure of any one spoils it.
      const enter = () => this.ledger.enter(entry.birth ? [entry] : [], false, [entry], MAKES);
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
    return this.#reads.read(this.#entry(handle), start, bytes, address >>> 0, quiet);
  }

  synchronize() {
    return this.#reads.synchronize(this.#arrays.values());
  }

  /** @param {number} handle */
  free(handle) {
    const { block, sharing } = this.#entry(handle);
    this.#arrays.delete(handle);
    this.ledger.close(handle);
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
    this.queue.flush(true);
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
      this.queue.call({ blocks: [] }, () => this.ledger.enter([], false, [entry], MAKES));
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
      cached_plans: this.#plans.size,
      cached_kernels: this.#kernels.size,
    });
  }

  /** @param {number} handle */
  #entry(handle) {
    return /** @type {Entry} */ (this.#arrays.get(handle));
  }

  /** @param {Block} block */
  #open(block) {
    const handle = this.ledger.open();
    /** @type {Entry} */
    const entry = { handle, birth: 0, latest: 0, forgiven: 0, block, sharing: "private" };
    this.#arrays.set(handle, entry);
    return entry;
  }
}

/** @param {Entry} entry */
const blockOf = (entry) => entry.block;

/** @param {Entry} entry */
const isShared = (entry) => entry.sharing !== "private";

/**
 * Estimates the bytes that a call moves.
 * @param {Plan} plan
 * @param {Block[]} blocks
 */
function workOf(plan, blocks) {
  let work = 0;
  for (const { buffers, grid } of plan.passes) {
    const most = grid[0] * grid[1] * WORKGROUP_WORK;
    let bound = 0;
    for (const k of buffers) bound += blocks[k].size;
    // Many workgroups on small buffers, as in a fused broadcast, are much work too.
    work += Math.min(Math.max(bound, most / 64), most);
  }
  return work;
}
