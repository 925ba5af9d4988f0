// One workload on one peer, as pyweb_pages/benchmark/peers.py drives it.
import { prepareOrt } from "./ort.js";
import { prepareTfjs } from "./tfjs.js";

/**
 * @typedef {{name: string, dtype: string, shape: number[], values: ArrayBufferView<ArrayBuffer>}} Input
 * @typedef {{peer: string, op: string, attrs: Record<string, any>, model: number[], inputs: Input[]}} Task
 */

/**
 * @typedef {object} Trial
 * @property {(count: number) => Promise<void>} run Inputs and output stay on the GPU.
 * @property {(count: number) => Promise<void>} roundTrip From typed arrays to a typed array.
 * @property {() => Promise<{bytes: Uint8Array, shape: number[]}>} result Of the last `run`.
 * @property {() => Promise<void>} close
 */

/** @type {Record<string, new (buffer: ArrayBuffer) => ArrayBufferView<ArrayBuffer>>} */
const VIEWS = {
  float16: Uint16Array,
  float32: Float32Array,
  float64: Float64Array,
  int8: Int8Array,
  int32: Int32Array,
  int64: BigInt64Array,
};

/**
 * @param {string} json A Task, less the values.
 * @param {Uint8Array<ArrayBuffer>[]} contents
 */
export async function prepare(json, ...contents) {
  /** @type {Task} */
  const task = JSON.parse(json);
  task.inputs.forEach((input, k) => (input.values = new VIEWS[input.dtype](contents[k].buffer)));
  return task.peer === "tfjs" ? prepareTfjs(task) : prepareOrt(task);
}
