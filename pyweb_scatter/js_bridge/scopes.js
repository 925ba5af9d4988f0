// Turns what WebGPU reports, late and out of band, into values.

/** @import { Failure } from "./failures.js" */

/**
 * Runs `action` inside error scopes. They are closed before this returns, so other users of a
 * shared device never see them.
 * @template T
 * @param {GPUDevice} device
 * @param {string} what
 * @param {() => T} action
 * @param {GPUErrorFilter[]} filters
 * @returns {[T, Promise<Failure | null>]}
 */
export function watched(device, what, action, filters = ["validation", "internal", "out-of-memory"]) {
  for (const filter of filters) device.pushErrorScope(filter);
  let result, scopes;
  try {
    result = action();
  } finally {
    scopes = filters.map(() => device.popErrorScope().catch(() => null));
  }
  const failure = Promise.all(scopes).then((errors) => {
    const error = errors.find(Boolean);
    return error ? failureOf(what, error) : null;
  });
  return [result, failure];
}

/**
 * @param {string} what
 * @param {{message: string}} error
 * @returns {Failure}
 */
export function failureOf(what, error) {
  const kind = error instanceof GPUOutOfMemoryError ? "memory" : "webgpu";
  return { kind, message: `${what} failed: ${error.message}` };
}
