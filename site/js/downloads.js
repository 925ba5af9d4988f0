// Fetches Python's files for the worker. Left to itself, Pyodide logs a failed download and waits.

/** @typedef {{name: string, bytes: number, sha256: string}} File A row of downloads.json. */

const STALL_SECONDS = 45;

/** @param {string} name */
export const urlOf = (name) => new URL(`../pyodide/${name}`, import.meta.url).href;

/**
 * Every file that Python needs to start, whole, or an error that names the file and the cause.
 * @param {(done: number, total: number) => void} progress In bytes.
 * @returns {Promise<Map<string, Blob>>} By address.
 */
export async function downloadPython(progress) {
  const list = await download("downloads.json", () => {});
  /** @type {File[]} */
  const files = await new Response(list).json().catch(() => {
    throw new Error("downloads.json is damaged");
  });
  const total = files.reduce((sum, file) => sum + file.bytes, 0);
  let done = 0;
  /** @param {File} file @returns {Promise<[string, Blob]>} */
  async function verified(file) {
    const blob = await download(file.name, (bytes) => progress((done += bytes), total));
    await verify(file, blob);
    return [urlOf(file.name), blob];
  }
  return new Map(await Promise.all(files.map(verified)));
}

/**
 * @param {string} name
 * @param {(bytes: number) => void} arrived
 */
async function download(name, arrived) {
  const stall = new AbortController();
  const giveUp = () => stall.abort(new Error(`nothing arrived for ${STALL_SECONDS} s`));
  let timer = setTimeout(giveUp, 1000 * STALL_SECONDS);
  const watch = new TransformStream({
    transform(chunk, next) {
      clearTimeout(timer);
      timer = setTimeout(giveUp, 1000 * STALL_SECONDS);
      arrived(chunk.length);
      next.enqueue(chunk);
    },
  });
  try {
    const response = await fetch(urlOf(name), { cache: "no-cache", signal: stall.signal });
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return new Blob([await new Response(response.body?.pipeThrough(watch)).arrayBuffer()]);
  } catch (error) {
    const cause = stall.signal.reason ?? error;
    const why = cause instanceof TypeError ? "the connection failed" : cause.message;
    throw new Error(`${name} did not download (${why})`, { cause: error });
  } finally {
    clearTimeout(timer);
  }
}

/**
 * @param {File} file
 * @param {Blob} blob
 */
async function verify({ name, bytes, sha256 }, blob) {
  if (blob.size < bytes) throw new Error(`${name} was cut short (${blob.size} of ${bytes} bytes)`);
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", await blob.arrayBuffer()));
  const found = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  if (found !== sha256) throw new Error(`${name} is damaged (its checksum is wrong)`);
}
