// A compiled shader and its bind groups.
import { failureOf, watched } from "./scopes.js";

/** @import { Failure } from "./failures.js" */
/** @import { Block } from "./pool.js" */
/** @import { Queue } from "./queue.js" */

/** The most uniforms a pass may have, in bytes: enough for NumPy's 64 dimensions. */
export const UNIFORM_BYTES = 4096;
const MOST_BIND_GROUPS = 256;

let kernelsMade = 0;

export class Kernel {
  id = ++kernelsMade;
  /** @type {Map<string, GPUBindGroup>} */
  #bindGroups = new Map();
  /** @type {{blocks: Block[], group: GPUBindGroup} | null} A loop often binds the same again. */
  #latest = null;
  #descriptor;
  compiling = true;
  /** @type {GPUComputePipeline | null} Null while it compiles, and if that failed. */
  pipeline = null;
  /** @type {Promise<Failure | null> | null} Until WebGPU has confirmed the pipeline. */
  doubt = null;

  /**
   * Starts compiling on another thread, side by side with other kernels and with Python.
   * @param {Queue} queue It holds back the kernel's passes until then.
   * @param {string} label
   * @param {string} code
   * @param {boolean[]} writable For each binding after the uniforms.
   */
  constructor(queue, label, code, writable) {
    const device = (this.device = queue.device);
    /** @type {GPUBufferBindingLayout[]} */
    const buffers = [{ type: "uniform", hasDynamicOffset: true }];
    for (const w of writable) buffers.push({ type: w ? "storage" : "read-only-storage" });
    this.layout = device.createBindGroupLayout({
      entries: buffers.map((buffer, binding) => ({
        binding,
        buffer,
        visibility: GPUShaderStage.COMPUTE,
      })),
    });
    const what = `compiling the shader "${label}"`;
    const [descriptor, parsed] = watched(device, what, () => ({
      label,
      layout: device.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
      compute: { module: device.createShaderModule({ label, code }) },
    }));
    this.#descriptor = descriptor;
    const compiled = device.createComputePipelineAsync(descriptor).then(
      (pipeline) => ((this.pipeline = pipeline), null),
      (error) => failureOf(what, error),
    );
    // Without a submit, Chromium sends nothing to its GPU process until Python pauses.
    device.queue.submit([]);
    this.doubt = Promise.all([parsed, compiled]).then((failures) => {
      const found = failures.find(Boolean) ?? null;
      if (!found) this.doubt = null;
      this.compiling = false;
      queue.release();
      return found;
    });
  }

  /** Gives it a pipeline at once, for a submit that cannot be held back. */
  compileNow() {
    const create = () => this.device.createComputePipeline(this.#descriptor);
    // The compile that is under way will report the same failure, if there is one.
    this.pipeline ??= watched(this.device, "compiling", create)[0];
    this.compiling = false;
  }

  /**
   * @param {GPUBuffer} uniforms
   * @param {Block[]} blocks
   */
  bind(uniforms, blocks) {
    if (this.#latest?.blocks.every((block, k) => block === blocks[k])) return this.#latest.group;
    let key = "";
    for (const block of blocks) key += block.id + ",";
    let group = this.#bindGroups.get(key);
    if (!group) {
      const most = this.device.limits.maxStorageBufferBindingSize;
      const resources = [
        { buffer: uniforms, size: UNIFORM_BYTES },
        ...blocks.map(({ buffer, size }) => ({ buffer, size: 4 * Math.floor(Math.min(size, most) / 4) })),
      ];
      group = this.device.createBindGroup({
        layout: this.layout,
        entries: resources.map((resource, binding) => ({ binding, resource })),
      });
      if (this.#bindGroups.size >= MOST_BIND_GROUPS) this.#bindGroups.clear();
      this.#bindGroups.set(key, group);
    }
    this.#latest = { blocks, group };
    return group;
  }
}
