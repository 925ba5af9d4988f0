// A compiled shader and its bind groups.
import { watched } from "./failures.js";

/** @import { Failure } from "./failures.js" */
/** @import { Block } from "./pool.js" */

/** The most uniforms a pass may have, in bytes: enough for NumPy's 64 dimensions. */
export const UNIFORM_BYTES = 4096;
const MOST_BIND_GROUPS = 64;

export class Kernel {
  /** @type {Map<string, GPUBindGroup>} */
  #bindGroups = new Map();
  #used = false;
  #broken = false;
  #descriptor;
  #parsed;
  /** @type {GPUComputePipeline | null} Until `compileTogether` has had it. */
  pipeline = null;
  /** @type {Promise<Failure | null> | null} Until WebGPU has confirmed the pipeline. */
  doubt = null;

  /**
   * A plain function cannot wait for an asynchronous compile, but one that has finished fills the
   * browser's cache. So the shorter kernels compile on other threads while the longest does here.
   * @param {Kernel[]} kernels
   */
  static compileTogether(kernels) {
    const fresh = [...new Set(kernels)].filter((kernel) => !kernel.pipeline);
    fresh.sort((a, b) => b.length - a.length);
    for (const kernel of fresh.slice(1)) {
      kernel.device.createComputePipelineAsync(kernel.#descriptor).catch(() => {});
    }
    for (const kernel of fresh) kernel.#compile();
  }

  /**
   * @param {GPUDevice} device
   * @param {string} label
   * @param {string} code
   * @param {boolean[]} writable For each binding after the uniforms.
   */
  constructor(device, label, code, writable) {
    this.device = device;
    this.length = code.length;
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
    const [descriptor, parsed] = watched(device, `compiling the shader "${label}"`, () => ({
      label,
      layout: device.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
      compute: { module: device.createShaderModule({ label, code }) },
    }));
    this.#descriptor = descriptor;
    this.#parsed = parsed;
  }

  #compile() {
    const { device } = this;
    const what = `compiling the shader "${this.#descriptor.label}"`;
    const create = () => device.createComputePipeline(this.#descriptor);
    const [pipeline, compiled] = watched(device, what, create);
    this.doubt = Promise.all([this.#parsed, compiled]).then((failures) => {
      const found = failures.find(Boolean) ?? null;
      if (found) this.#broken = true;
      else this.doubt = null;
      return found;
    });
    this.pipeline = pipeline;
  }

  /** Whether a batch that uses it may well fail. */
  get risky() {
    return this.#broken || !this.#used;
  }

  /**
   * @param {GPUBuffer} uniforms
   * @param {Block[]} blocks
   */
  bind(uniforms, blocks) {
    this.#used = true;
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
    return group;
  }
}
