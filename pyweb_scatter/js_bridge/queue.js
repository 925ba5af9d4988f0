// Collects commands, and submits many calls at once.
import { watched } from "./failures.js";
import { UNIFORM_BYTES } from "./kernel.js";
import { Block } from "./pool.js";

/** @import { Failure } from "./failures.js" */
/** @import { Kernel } from "./kernel.js" */
/** @typedef {{kernel: Kernel, blocks: Block[], offset: number, grid: number[]}} Dispatch */
/** @typedef {{from: Block, start: number, to: Block, at: number, bytes: number}} Copy */
/** @typedef {(failure: Failure | null) => void} Verdict Hears how a call's batch went. */

const INBOX_BYTES = 512 << 10;
/** Every device accepts uniforms at multiples of this. */
const ALIGNMENT = 256;
const MOST_RETIRED_BYTES = 64 << 20;

export class Queue {
  /** Counts submits. */
  batch = 0;
  /** Resolves once each submitted call has had its verdict, in order. */
  settled = Promise.resolve();
  /** Uniforms and small uploads, which reach the GPU in one write for each batch. */
  words = new Uint32Array(INBOX_BYTES / 4);
  bytes = new Uint8Array(this.words.buffer);
  #used = 0;
  /** @type {(Dispatch | Copy)[]} */
  #commands = [];
  /** @type {Verdict[]} */
  #verdicts = [];
  /** @type {Promise<Failure | null>[]} */
  #doubts = [];
  /** @type {Block[]} */
  #retired = [];
  #retiredBytes = 0;
  #unsettled = 0;
  #scheduled = false;

  /**
   * @param {GPUDevice} device
   * @param {number} mostCalls The most calls in a batch.
   */
  constructor(device, mostCalls) {
    this.device = device;
    this.mostCalls = mostCalls;
    const { UNIFORM, COPY_SRC, COPY_DST } = GPUBufferUsage;
    const usage = UNIFORM | COPY_SRC | COPY_DST;
    this.inbox = Block.create(device, { size: INBOX_BYTES + UNIFORM_BYTES, usage });
  }

  /**
   * Queues one call.
   * @param {number} inboxBytes At least as many as `record` will reserve.
   * @param {boolean} alone Gives it a batch of its own. One bad command voids its whole batch, so
   *   a call that may fail must not share one.
   * @param {() => void} record Adds the commands.
   * @param {Verdict} verdict
   */
  call(inboxBytes, alone, record, verdict) {
    if (alone || this.#used + inboxBytes > INBOX_BYTES) this.flush();
    record();
    this.#verdicts.push(verdict);
    // An idle GPU gets work at once. Batches then double, so few submits are ever outstanding.
    if (alone || this.#verdicts.length >= Math.min(2 ** this.#unsettled, this.mostCalls)) {
      this.flush();
    } else if (!this.#scheduled) {
      this.#scheduled = true;
      queueMicrotask(() => {
        this.#scheduled = false;
        this.flush();
      });
    }
  }

  /**
   * @param {number} bytes
   * @returns {number} Their offset in the inbox.
   */
  reserve(bytes) {
    const offset = this.#used;
    this.#used += Math.ceil(bytes / ALIGNMENT) * ALIGNMENT;
    return offset;
  }

  /** @param {Dispatch} command */
  dispatch(command) {
    if (command.kernel.doubt) this.#doubts.push(command.kernel.doubt);
    for (const block of command.blocks) this.use(block);
    this.#commands.push(command);
  }

  /** @param {Copy} command */
  copy(command) {
    this.use(command.from);
    this.use(command.to);
    this.#commands.push(command);
  }

  /** @param {Block} block Makes this batch fail if the block could not be allocated. */
  use(block) {
    if (block.doubt && block.batch !== this.batch) this.#doubts.push(block.doubt);
    block.batch = this.batch;
  }

  /** @param {Block} block Destroys it, after any command that still needs it. */
  retire(block) {
    if (block.batch !== this.batch) return block.buffer.destroy();
    this.#retired.push(block);
    this.#retiredBytes += block.size;
    if (this.#retiredBytes > MOST_RETIRED_BYTES) this.flush();
  }

  flush() {
    if (!this.#verdicts.length) return;
    const [, submitted] = watched(this.device, "a WebGPU command", () => this.#submit());
    const verdicts = this.#verdicts;
    const outcomes = Promise.all([...this.#doubts, submitted]);
    for (const block of this.#retired) block.buffer.destroy();
    this.#commands = [];
    this.#verdicts = [];
    this.#doubts = [];
    this.#retired = [];
    this.#used = this.#retiredBytes = 0;
    this.batch++;
    this.#unsettled++;
    this.settled = this.settled.then(async () => {
      const failure = (await outcomes).find(Boolean) ?? null;
      this.#unsettled--;
      for (const verdict of verdicts) verdict(failure);
    });
  }

  #submit() {
    const { queue } = this.device;
    if (this.#used) queue.writeBuffer(this.inbox.buffer, 0, this.bytes, 0, this.#used);
    const encoder = this.device.createCommandEncoder();
    let pass = null;
    for (const command of this.#commands) {
      if ("kernel" in command) {
        const { kernel, blocks, offset, grid } = command;
        pass ??= encoder.beginComputePass();
        pass.setPipeline(/** @type {GPUComputePipeline} */ (kernel.pipeline));
        pass.setBindGroup(0, kernel.bind(this.inbox.buffer, blocks), [offset]);
        pass.dispatchWorkgroups(grid[0], grid[1]);
      } else {
        const { from, start, to, at, bytes } = command;
        pass?.end();
        pass = null;
        encoder.copyBufferToBuffer(from.buffer, start, to.buffer, at, bytes);
      }
    }
    pass?.end();
    queue.submit([encoder.finish()]);
  }
}
