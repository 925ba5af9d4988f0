// ONNX Runtime Web, in either of its WebGPU builds.
import { loadScript, NotLoaded } from "./loading.js";

/** @import { Task, Trial } from "./trial.js" */

/** @type {Record<string, string>} */
const BUILDS = { "ort-jsep": "ort.bundle.min.mjs", "ort-webgpu": "ort.webgpu.bundle.min.mjs" };

/**
 * @param {Task} task
 * @returns {Promise<Trial>}
 */
export async function prepareOrt({ peer, model, inputs }) {
  const ort = await loadScript(BUILDS[peer]);
  ort.env.logLevel = "fatal";
  ort.env.webgpu.powerPreference = "high-performance";
  const session = await ort.InferenceSession.create(new Uint8Array(model), {
    executionProviders: ["webgpu"],
    preferredOutputLocation: "gpu-buffer",
    logSeverityLevel: 4,
    extra: { session: { disable_cpu_ep_fallback: "1" } },
  }).catch((/** @type {unknown} */ error) => {
    // The first session fetches the runtime's WebAssembly.
    throw String(error).includes("no available backend") ? new NotLoaded(peer, error) : error;
  });
  /** @type {GPUDevice} */
  const device = await ort.env.webgpu.device;
  const buffers = inputs.map(({ values }) => {
    const buffer = device.createBuffer({
      size: Math.ceil(values.byteLength / 16) * 16,
      usage: GPUBufferUsage.STORAGE | GPUBufferUsage.COPY_SRC | GPUBufferUsage.COPY_DST,
      mappedAtCreation: true,
    });
    new Uint8Array(buffer.getMappedRange()).set(new Uint8Array(values.buffer));
    buffer.unmap();
    return buffer;
  });
  await device.queue.onSubmittedWorkDone();

  /** @param {(input: Task["inputs"][0], k: number) => unknown} tensor */
  const feeds = (tensor) => Object.fromEntries(inputs.map((x, k) => [x.name, tensor(x, k)]));
  /** @type {any} */
  let last;
  return {
    async run(count) {
      const resident = feeds(({ dtype, shape }, k) =>
        ort.Tensor.fromGpuBuffer(buffers[k], { dataType: dtype, dims: shape }),
      );
      for (let k = 0; k < count; k++) {
        last?.dispose();
        last = undefined;
        last = (await session.run(resident)).output;
      }
      await device.queue.onSubmittedWorkDone();
    },
    async roundTrip(count) {
      const host = feeds(({ dtype, values, shape }) => new ort.Tensor(dtype, values, shape));
      for (let k = 0; k < count; k++) await (await session.run(host)).output.getData(true);
    },
    async result() {
      const { buffer, byteOffset, byteLength } = await last.getData();
      return { bytes: new Uint8Array(buffer, byteOffset, byteLength), shape: last.dims };
    },
    async close() {
      last?.dispose();
      for (const buffer of buffers) buffer.destroy();
      await session.release();
    },
  };
}
