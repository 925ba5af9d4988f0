// The showcase's controls. Python computes each frame, and paint.js draws it.
import { byId, figure } from "../page.js";

/** @import { Python } from "../python.js" */

/**
 * @param {Python} python
 * @param {boolean} isSoftware
 */
export async function runShowcase(python, isSoftware) {
  const [button, note] = [byId("play"), byId("showcase-note")];
  let playing = false;
  let visible = false;
  new IntersectionObserver((seen) => (visible = seen[seen.length - 1].isIntersecting)).observe(
    byId("density"),
  );
  const toggle = () => {
    playing = !playing;
    button.textContent = playing ? "Pause" : "Play";
  };
  button.onclick = toggle;
  if (!isSoftware && !matchMedia("(prefers-reduced-motion: reduce)").matches) toggle();

  try {
    const canvas = byId("density").transferControlToOffscreen();
    const first = JSON.parse(await python.send("showcase.start", "[]", canvas));
    byId("numpy-time").textContent = `${figure(first.numpy_ms)} ms`;
    note.textContent =
      `A frame of ${first.points.toLocaleString("en")} points, uploading the maps included. ` +
      `The GPU’s counts ${first.agrees ? "equal" : "DIFFER from"} NumPy’s.`;
    for (let ms = first.gpu_ms; ; ) {
      byId("gpu-time").textContent = `${figure(ms)} ms`;
      await new Promise(requestAnimationFrame);
      if (playing && visible) ms += ((await python.call("showcase.frame")) - ms) / 10;
    }
  } catch (error) {
    note.textContent = `The showcase stopped. ${String(error).trim().split("\n").at(-1)}`;
  }
}
