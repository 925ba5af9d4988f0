// The commands of one submit. WebGPU runs all of them or none.
import { watched } from "./scopes.js";

/** @import { Failure } from "./failures.js" */
/** @import { Kernel } from "./kernel.js" */
/** @import { Block } from "./pool.js" */
/** @typedef {{timestampWrites?: GPUComputePassTimestampWrites}} Timed */
/** @typedef {{kernel: Kernel, blocks: Block[], offset: number, grid: number[]} & Timed} Dispatch */
/** @typedef {{from: Block, start: number, to: Block, at: number, bytes: number}} Copy */
/** @typedef {{to: Block, at: number, bytes: number}} Clear */
/** @typedef {Dispatch | Copy | Clear} Command */

export class Batch {
  calls = 0;
  /** An estimate of the bytes that it moves. */
  work = 0;
  /** Names what may well make WebGPU reject it. All its calls run the same risk. */
  risk = "";
  /** @type {Uint8Array<ArrayBuffer>} What it needs in the inbox. */
  mail = new Uint8Array();
  isSubmitted = false;
  /** @type {(() => void)[]} What to do once it is submitted. */
  #sequels = [];
  /** @type {Command[]} */
  #commands = [];
  /** @type {Set<Kernel>} Those that WebGPU had not confirmed when they were used. */
  #newKernels = new Set();
  /** @type {Promise<Failure | null>[]} */
  #doubts = [];
  /** @type {PromiseWithResolvers<Failure | null>} */
  #outcome = Promise.withResolvers();

  /** Why WebGPU rejected it, or null. */
  get outcome() {
    return this.#outcome.promise;
  }

  /** The kernels that it waits for. */
  get compiling() {
    return [...this.#newKernels].filter((kernel) => kernel.compiling);
  }

  /** @param {Command} command */
  add(command) {
    if ("kernel" in command) {
      const { kernel, blocks } = command;
      if (kernel.doubt) {
        this.#newKernels.add(kernel);
        this.#doubts.push(kernel.doubt);
      }
      for (const block of blocks) this.#use(block);
    } else {
      if ("from" in command) this.#use(command.from);
      this.#use(command.to);
    }
    this.#commands.push(command);
  }

  /** @param {() => void} sequel */
  afterSubmit(sequel) {
    if (this.isSubmitted) sequel();
    else this.#sequels.push(sequel);
  }

  /**
   * @param {GPUDevice} device
   * @param {GPUBuffer} inbox
   */
  submit(device, inbox) {
    if ([...this.#newKernels].every((kernel) => kernel.pipeline)) {
      const send = () => this.#send(device, inbox);
      this.#doubts.push(watched(device, "a WebGPU command", send, ["validation"])[1]);
    }
    this.#outcome.resolve(Promise.all(this.#doubts).then((all) => all.find(Boolean) ?? null));
    this.isSubmitted = true;
    this.#commands = [];
    for (const sequel of this.#sequels.splice(0)) sequel();
  }

  /** @param {Block} block */
  #use(block) {
    if (block.doubt && block.batch !== this) this.#doubts.push(block.doubt);
    block.batch = this;
  }

  /**
   * @param {GPUDevice} device
   * @param {GPUBuffer} inbox
   */
  #send(device, inbox) {
    if (this.mail.length) device.queue.writeBuffer(inbox, 0, this.mail);
    const encoder = device.createCommandEncoder();
    /** @type {GPUComputePassEncoder | undefined} */
    let pass;
    const endPass = () => (pass = pass?.end());
    for (const command of this.#commands) {
      if ("kernel" in command) {
        const { kernel, blocks, offset, grid, timestampWrites } = command;
        if (timestampWrites) endPass(); // Only a whole pass can be timed.
        pass ??= encoder.beginComputePass({ timestampWrites });
        pass.setPipeline(/** @type {GPUComputePipeline} */ (kernel.pipeline));
        pass.setBindGroup(0, kernel.bind(inbox, blocks), [offset]);
        pass.dispatchWorkgroups(grid[0], grid[1]);
        if (timestampWrites) endPass();
      } else {
        const { to, at, bytes } = command;
        endPass();
        if ("from" in command) encoder.copyBufferToBuffer(command.from.buffer, command.start, to.buffer, at, bytes);
        else encoder.clearBuffer(to.buffer, at, bytes);
      }
    }
    endPass();
    device.queue.submit([encoder.finish()]);
  }
}
