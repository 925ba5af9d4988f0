// Turns what WebGPU reports, late and out of band, into values.

/**
 * @typedef {object} Failure
 * @property {"index" | "memory" | "webgpu" | "lost"} kind
 * @property {string} [message]
 * @property {string} [value] The bad index, as text because it may need 64 bits.
 * @property {number} [axis]
 * @property {number} [size]
 */

/** @type {GPUErrorFilter[]} */
const FILTERS = ["validation", "internal", "out-of-memory"];

/**
 * Runs `action` inside error scopes. They are closed before this returns, so other users of a
 * shared device never see them.
 * @template T
 * @param {GPUDevice} device
 * @param {string} what
 * @param {() => T} action
 * @returns {[T, Promise<Failure | null>]}
 */
export function watched(device, what, action) {
  for (const filter of FILTERS) device.pushErrorScope(filter);
  let result, scopes;
  try {
    result = action();
  } finally {
    scopes = FILTERS.map(() => device.popErrorScope().catch(() => null));
  }
  const failure = Promise.all(scopes).then((errors) => {
    const error = errors.find(Boolean);
    if (!error) return null;
    const kind = error instanceof GPUOutOfMemoryError ? "memory" : "webgpu";
    return /** @type {Failure} */ ({ kind, message: `${what} failed: ${error.message}` });
  });
  return [result, failure];
}
