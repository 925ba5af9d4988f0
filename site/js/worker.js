// Hosts Python. python.js is the page's side.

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

async function start() {
  const steps = ["Fetching Python", "Starting Python", "Importing NumPy", "Ready"];
  /** @param {number} done */
  const progress = (done) => tell("loading", { text: steps[done], done: done + 1, total: 4 });
  progress(0);
  const { loadPyodide } = await import(new URL("../pyodide/pyodide.mjs", import.meta.url).href);
  progress(1);
  const pyodide = await loadPyodide({ packages: ["pyweb-pages"], stdout() {} });
  pyodide.setStdout(stream("stdout"));
  pyodide.setStderr(stream("stderr"));
  progress(2);
  Object.assign(globalThis, {
    /** @param {string} event @param {string} json */
    tellPage: (event, json) => tell(event, JSON.parse(json)),
    /** @param {string} name */
    importScript: (name) => import(new URL(name, import.meta.url).href),
  });
  const { dispatch } = pyodide.pyimport("pyweb_pages");
  progress(3);
  return dispatch;
}

const started = start();

addEventListener("message", async ({ data: { id, target, json, attachment } }) => {
  try {
    postMessage({ id, reply: await (await started)(target, json, attachment) });
  } catch (error) {
    postMessage({ id, error: String(error) });
  }
});
