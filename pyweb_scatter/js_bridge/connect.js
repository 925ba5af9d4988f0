// Finds a device and describes it.
import { Bridge } from "./bridge.js";

/** The limits of which we ask for all that the adapter has. */
const RAISED_LIMITS = /** @type {const} */ ([
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
]);

/**
 * @param {{HEAPU8: Uint8Array}} wasm
 * @param {string} settings JSON.
 * @param {GPUDevice} [given]
 * @returns {Promise<Bridge | string>} A string says why there is no device.
 */
export async function connect(wasm, settings, given) {
  const device = given ?? (await requestDevice());
  return typeof device === "string" ? device : new Bridge(device, wasm, JSON.parse(settings));
}

async function requestDevice() {
  if (!globalThis.navigator?.gpu) {
    return globalThis.isSecureContext === false
      ? "WebGPU needs a secure context. Open this page over https or from localhost."
      : "This browser has no WebGPU (navigator.gpu is missing). " +
          "Use a current Chrome, Edge, Firefox or Safari.";
  }
  const adapter = await navigator.gpu.requestAdapter({ powerPreference: "high-performance" });
  if (!adapter) {
    return (
      "The browser has WebGPU but offers no adapter. Turn on graphics acceleration in its " +
      "settings; on Linux or in CI, start Chromium with --enable-unsafe-webgpu."
    );
  }
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((key) => [key, adapter.limits[key]]));
  return adapter
    .requestDevice({ requiredLimits })
    .catch((error) => `The adapter gave no device (${error}). Reload the page and try again.`);
}

/**
 * @param {Bridge} bridge
 * @returns {string} JSON.
 */
export function describe({ device, pool }) {
  const { vendor, architecture, description, isFallbackAdapter } = device.adapterInfo;
  const adapter = [vendor, architecture, description].filter(Boolean).join(" ") || "unnamed";
  /** @type {Record<string, unknown>} */
  const limits = {};
  for (const name in device.limits) limits[name] = Reflect.get(device.limits, name);
  return JSON.stringify({
    adapter,
    is_software: Boolean(isFallbackAdapter) || /swiftshader|llvmpipe|warp/i.test(adapter),
    features: [...device.features].sort(),
    limits,
    max_array_bytes: pool.largest,
  });
}

/** @param {unknown} value */
export const isDevice = (value) => "GPUDevice" in globalThis && value instanceof GPUDevice;

/** @param {unknown} value */
export const isBuffer = (value) => value instanceof GPUBuffer;
