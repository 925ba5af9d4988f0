// Hosts Python. python.js is the page's side.
import { downloadPython, urlOf } from "./downloads.js";

/** @param {string} event @param {unknown} value */
const tell = (event, value) => postMessage({ event, value });

/** @param {string} event */
function stream(event) {
  const decoder = new TextDecoder();
  return {
    /** @param {Uint8Array} bytes */
    write(bytes) {
      tell(event, decoder.decode(bytes, { stream: true }));
      return bytes.length;
    },
  };
}

/** @param {string} name */
const importPyodide = (name) =>
  import(urlOf(name)).catch((error) => {
    const what = error instanceof SyntaxError ? "is damaged" : "did not download";
    throw new Error(`${name} ${what} (${error.message})`);
  });

async function loadPython() {
  const [files, { loadPyodide }, { default: createPyodideModule }] = await Promise.all([
    downloadPython((done, total) => tell("loading", { text: "Downloading Python", done, total })),
    importPyodide("pyodide.mjs"),
    importPyodide("pyodide.asm.mjs"),
  ]);
  tell("loading", { text: "Starting Python" });
  // Pyodide would swallow this failure too.
  const wasm = new Response(files.get(urlOf("pyodide.asm.wasm")));
  if (!WebAssembly.validate(await wasm.arrayBuffer())) {
    throw new Error("pyodide.asm.wasm is damaged, or this browser is too old to run it");
  }
  const { fetch } = globalThis;
  const headers = { "Content-Type": "application/wasm" }; // Only WebAssembly looks at the type.
  globalThis.fetch = async (url) => new Response(files.get(String(url)), { headers });
  try {
    return await loadPyodide({ createPyodideModule, packages: ["pyweb-pages"], stdout() {} });
  } finally {
    globalThis.fetch = fetch;
  }
}

async function start() {
  const pyodide = await loadPython();
  pyodide.setStdout(stream("stdout"));
  pyodide.setStderr(stream("stderr"));
  tell("loading", { text: "Importing NumPy" });
  Object.assign(globalThis, {
    /** @param {string} event @param {string} json */
    tellPage: (event, json) => tell(event, JSON.parse(json)),
    /** @param {number} place @param {ImageBitmap} bitmap */
    showPicture: (place, bitmap) => postMessage({ event: "picture", value: { place, bitmap } }, { transfer: [bitmap] }),
    /** @param {string} name */
    importScript: (name) => import(new URL(name, import.meta.url).href),
  });
  return pyodide.pyimport("pyweb_pages").dispatch;
}

const started = start().catch((error) => tell("failed", `Python did not load: ${error.message}`));

addEventListener("message", async ({ data: { id, target, json } }) => {
  try {
    postMessage({ id, reply: await (await started)(target, json) });
  } catch (error) {
    postMessage({ id, error: String(error) });
  }
});
