// Runs a program: see planner/program.py. Each step is one call in the queue and the ledger.
import { ROLES, SOUND_REPORT } from "./ledger.js";
import { inboxRoom } from "./queue.js";

/** @import { Bridge, Entry } from "./bridge.js" */
/** @import { Kernel } from "./kernel.js" */

/** @typedef {number} Value A negative n stands for word ~n of the run. */

/**
 * @typedef {object} Pass
 * @property {Kernel} kernel
 * @property {number[]} buffers They index the list: faults, outputs, scratch, inputs.
 * @property {Value[]} grid
 * @property {Value[]} uniforms
 * @property {"" | "report" | "guard" | "both"} watch See planner/plan.py.
 */

/**
 * @typedef {object} Step
 * @property {number[]} inputs Slots, like `outputs` and `frees`.
 * @property {number[]} outputs
 * @property {number[]} frees
 * @property {(keyof typeof ROLES)[]} roles
 * @property {Value[]} sizes The bytes of each output.
 * @property {Value[]} scratch
 * @property {Value} work See planner/plan.py.
 * @property {Value} site
 * @property {boolean} mayFail
 * @property {boolean} fails
 * @property {Pass[]} passes
 */

/** The most bytes that one workgroup is taken to move, however large the buffers that it binds. */
const WORKGROUP_WORK = 256 << 10;

/** @param {Step} step Adds what follows from it. */
const prepared = (step) => ({
  ...step,
  roles: step.roles.map((role) => ROLES[role]),
  kernels: step.passes.map((pass) => pass.kernel),
  inboxBytes: step.passes.reduce((sum, pass) => sum + inboxRoom(4 + 4 * pass.uniforms.length), 0),
});

export class Program {
  /**
   * @param {Bridge} bridge
   * @param {object} description
   * @param {number[]} description.given The slots whose handles each run brings.
   * @param {number[]} description.handles For the other slots.
   * @param {number} description.words
   * @param {Step[]} description.steps
   */
  constructor(bridge, { given, handles, words, steps }) {
    this.bridge = bridge;
    this.given = given;
    this.handles = handles;
    this.words = new Float64Array(words);
    this.steps = steps.map(prepared);
  }

  /**
   * @param {Float64Array} commands
   * @param {number} at Where its handles start. Its words follow them.
   * @returns {number} Where the next command starts.
   */
  run(commands, at) {
    const { handles, words } = this;
    for (const slot of this.given) handles[slot] = commands[at++];
    for (let k = 0; k < words.length; k++) words[k] = commands[at++];
    for (const step of this.steps) {
      this.#queue(step);
      for (const slot of step.frees) this.bridge.free(handles[slot]);
    }
    return at;
  }

  /** @param {Value} value */
  #resolve(value) {
    return value < 0 ? this.words[~value] : value;
  }

  /** @param {ReturnType<typeof prepared>} step */
  #queue(step) {
    const { bridge, handles } = this;
    const { ledger, pool, queue } = bridge;
    const { kernels, inboxBytes, passes, roles } = step;
    const inputs = step.inputs.map((slot) => bridge.entry(handles[slot]));
    const outputs = step.outputs.map((slot, k) =>
      roles[k] === ROLES.makes || roles[k] === ROLES.continues
        ? bridge.open(handles[slot], pool.take(this.#resolve(step.sizes[k])))
        : bridge.entry(handles[slot]),
    );
    const scratch = step.scratch.map((bytes) => pool.take(this.#resolve(bytes)));
    const blocks = [ledger.reports];
    for (const { block } of outputs) blocks.push(block);
    blocks.push(...scratch);
    for (const { block } of inputs) blocks.push(block);
    const shared = outputs.some(isShared) || inputs.some(isShared);
    const grids = passes.map(({ grid }) => [this.#resolve(grid[0]), this.#resolve(grid[1])]);

    let work = this.#resolve(step.work);
    passes.forEach(({ buffers }, k) => {
      const most = grids[k][0] * grids[k][1] * WORKGROUP_WORK;
      const bound = buffers.reduce((sum, number) => sum + blocks[number].size, 0);
      // Many workgroups on small buffers, as in a fused broadcast, are much work too.
      work += Math.min(Math.max(bound, most / 64), most);
    });

    queue.call({ blocks, kernels, inboxBytes, work, shared }, () => {
      if (passes.at(-1)?.watch === "both") ledger.foresee(inputs);
      const report = ledger.enter(inputs, outputs, roles, this.#resolve(step.site), step.fails);
      if (roles[0] === ROLES.continues) {
        // An array that failed for its size has a smaller block.
        const bytes = Math.min(4 * Math.ceil(this.#resolve(step.sizes[0]) / 4), inputs[0].block.size);
        queue.add({ from: inputs[0].block, start: 0, to: outputs[0].block, at: 0, bytes });
      }
      const mayFail = step.mayFail || queue.hasDoubts;
      passes.forEach(({ kernel, buffers, uniforms, watch }, k) => {
        if (watch === "guard" && mayFail) ledger.update();
        const offset = queue.reserve(4 + 4 * uniforms.length);
        let at = offset / 4;
        queue.words[at++] = watch !== "guard" ? report : mayFail ? 0 : SOUND_REPORT;
        for (const value of uniforms) queue.words[at++] = this.#resolve(value);
        const timestampWrites = bridge.stopwatch?.next();
        queue.add({ kernel, blocks: buffers.map((number) => blocks[number]), offset, grid: grids[k], timestampWrites });
      });
    });
    for (const block of scratch) pool.give(block);
  }
}

/** @param {Entry} entry */
const isShared = (entry) => entry.sharing !== "private";
