// A compiled shader and its bind groups.
import { watched } from "./failures.js";

/** @import { Failure } from "./failures.js" */
/** @import { Block } from "./pool.js" */

/** The most uniforms a pass may have, in bytes: enough for NumPy's 64 dimensions. */
export const UNIFORM_BYTES = 2048;
const MOST_BIND_GROUPS = 64;

export class Kernel {
  /** @type {Map<string, GPUBindGroup>} */
  #bindGroups = new Map();
  #used = false;
  #broken = false;

  /**
   * @param {GPUDevice} device
   * @param {string} label
   * @param {string} code
   * @param {boolean[]} writable For each binding after the uniforms.
   */
  constructor(device, label, code, writable) {
    this.device = device;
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
    const [pipeline, failure] = watched(device, `compiling the shader "${label}"`, () =>
      device.createComputePipeline({
        label,
        layout: device.createPipelineLayout({ bindGroupLayouts: [this.layout] }),
        compute: { module: device.createShaderModule({ label, code }) },
      }),
    );
    this.pipeline = pipeline;
    /** @type {Promise<Failure | null> | null} Until WebGPU has confirmed that it compiled. */
    this.doubt = failure.then((found) => {
      if (found) this.#broken = true;
      else this.doubt = null;
      return found;
    });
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
