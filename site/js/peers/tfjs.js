// TensorFlow.js on its WebGPU backend.
import { loadScript } from "./loading.js";

/** @import { Task, Trial } from "./trial.js" */

async function load() {
  for (const file of ["tf-core.min.js", "tf-backend-webgpu.min.js"]) {
    await loadScript(file);
  }
  const tf = Reflect.get(globalThis, "tf");
  tf.env().set("WEBGPU_CPU_FORWARD", false);
  if (!(await tf.setBackend("webgpu"))) throw new Error("its WebGPU backend did not start");
  return tf;
}

/**
 * @param {any} tf
 * @param {Task} task
 * @returns {(data: any, indices: any, updates: any) => any}
 */
function operator(tf, { op, attrs: { reduction = "none", batch_dims = 0, axis }, inputs }) {
  if (inputs[0].dtype !== "float32") throw new Error(`no ${inputs[0].dtype}`);
  if (op === "GatherND") {
    return (data, indices) => tf.gather(data, tf.squeeze(indices, [-1]), batch_dims, batch_dims);
  }
  if (op === "GatherElements" && axis === 1) return (data, indices) => tf.gather(data, indices, 1, 1);
  if (op === "ScatterND" && reduction === "none") return tf.tensorScatterUpdate;
  if (op === "ScatterND" && reduction === "add") {
    return (data, indices, updates) => tf.add(data, tf.scatterND(indices, updates, data.shape));
  }
  throw new Error("no such operator");
}

/**
 * @param {Task} task
 * @returns {Promise<Trial>}
 */
export async function prepareTfjs(task) {
  const tf = await load();
  const backend = tf.backend();
  const apply = operator(tf, task);
  const upload = () => task.inputs.map((x) => tf.tensor(x.values, x.shape, x.dtype));
  /** @param {any[]} tensors */
  const call = ([data, indices, updates]) => tf.tidy(() => apply(data, indices, updates));
  const resident = upload();
  for (const tensor of resident) backend.uploadToGPU(tensor.dataId);
  await backend.queue.onSubmittedWorkDone();
  /** @type {any} */
  let last;
  return {
    async run(count) {
      for (let k = 0; k < count; k++) {
        last?.dispose();
        last = call(resident);
      }
      backend.ensureCommandEncoderReady();
      backend.endComputePassEncoder();
      backend.submitQueue();
      await backend.queue.onSubmittedWorkDone();
    },
    async roundTrip(count) {
      for (let k = 0; k < count; k++) {
        const tensors = upload();
        const output = call(tensors);
        await output.data();
        tf.dispose([output, ...tensors]);
      }
    },
    async result() {
      return { bytes: new Uint8Array((await last.data()).buffer), shape: last.shape };
    },
    async close() {
      tf.dispose([last, ...resident]);
    },
  };
}
