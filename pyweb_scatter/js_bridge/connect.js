// Finds a device and describes it.
import { Bridge } from "./bridge.js";
import * as screen from "./screen.js";

export { screen };

/** The limits of which we ask for all that the adapter has. */
const RAISED_LIMITS = /** @type {const} */ ([
  "maxBufferSize",
  "maxStorageBufferBindingSize",
  "maxStorageBuffersPerShaderStage",
  "maxComputeWorkgroupStorageSize",
  "maxComputeInvocationsPerWorkgroup",
  "maxComputeWorkgroupSizeX",
  "maxComputeWorkgroupSizeY",
  "maxUniformBufferBindingSize",
]);

/** The optional features that we ask for where the adapter has them. */
const WANTED_FEATURES = /** @type {const} */ (["subgroups", "timestamp-query"]);

/** The least that the kernels need: WebGPU's defaults. Its compatibility level promises less. */
const NEEDED_LIMITS = {
  maxStorageBuffersPerShaderStage: 8,
  maxComputeWorkgroupStorageSize: 16384,
  maxComputeInvocationsPerWorkgroup: 256,
  maxComputeWorkgroupSizeX: 256,
};

/**
 * @param {{HEAPU8: Uint8Array}} wasm
 * @param {string} settings JSON.
 * @param {string} ledgerCode
 * @param {GPUDevice} [given]
 * @returns {Promise<Bridge | string>} A string says why there is no device.
 */
export async function connect(wasm, settings, ledgerCode, given) {
  const device = given ?? (await requestDevice());
  if (typeof device === "string") return device;
  for (const [name, needed] of Object.entries(NEEDED_LIMITS)) {
    const limit = Reflect.get(device.limits, name);
    if (limit >= needed) continue;
    const remedy = given ? "Ask for it in requestDevice's requiredLimits." : "Use another GPU.";
    return `This device's ${name} is ${limit}, and pyweb_scatter needs ${needed}. ${remedy}`;
  }
  /** @type {import("./bridge.js").Settings} */
  const chosen = JSON.parse(settings);
  if (identify(device).is_software) chosen.eager_wait_ms = chosen.software_wait_ms;
  return new Bridge(device, wasm, chosen, ledgerCode);
}

async function requestDevice() {
  if (!globalThis.navigator?.gpu) {
    return globalThis.isSecureContext === false
      ? "WebGPU needs a secure context. Open this page over https or from localhost."
      : "This browser has no WebGPU (navigator.gpu is missing). " +
          "Use a current Chrome, Edge, Firefox or Safari.";
  }
  const powerPreference = "high-performance";
  const adapter =
    (await navigator.gpu.requestAdapter({ powerPreference })) ??
    // A GPU that has only OpenGL ES or Direct3D 11 is offered to those who ask for this level.
    (await navigator.gpu.requestAdapter({ powerPreference, featureLevel: "compatibility" }));
  if (!adapter) {
    return (
      "The browser has WebGPU but offers no adapter. Turn on graphics acceleration in its " +
      "settings; on Linux or in CI, start Chromium with --enable-unsafe-webgpu."
    );
  }
  const requiredLimits = Object.fromEntries(RAISED_LIMITS.map((key) => [key, adapter.limits[key]]));
  const requiredFeatures = WANTED_FEATURES.filter((name) => adapter.features.has(name));
  return adapter
    .requestDevice({ requiredLimits, requiredFeatures })
    .catch((error) => `The adapter gave no device (${error}). Reload the page and try again.`);
}

/** @param {GPUDevice} device */
function identify({ adapterInfo: { vendor, architecture, description, isFallbackAdapter } }) {
  const adapter = [vendor, architecture, description].filter(Boolean).join(" ") || "unnamed";
  return { adapter, is_software: Boolean(isFallbackAdapter) || /swiftshader|llvmpipe|warp/i.test(adapter) };
}

/**
 * @param {Bridge} bridge
 * @returns {string} JSON.
 */
export function describe({ device, pool }) {
  const { subgroupMinSize, subgroupMaxSize } = device.adapterInfo;
  const hasFixedSubgroups = device.features.has("subgroups") && subgroupMinSize === subgroupMaxSize;
  /** @type {Record<string, unknown>} */
  const limits = {};
  for (const name in device.limits) limits[name] = Reflect.get(device.limits, name);
  return JSON.stringify({
    ...identify(device),
    features: [...device.features].sort(),
    limits,
    subgroup_size: (hasFixedSubgroups && subgroupMinSize) || 0,
    max_array_bytes: pool.largest,
  });
}

/** @param {unknown} value */
export const isDevice = (value) => "GPUDevice" in globalThis && value instanceof GPUDevice;

/** @param {unknown} value */
export const isBuffer = (value) => value instanceof GPUBuffer;
