// Brings the first screen's picture to life. Python computes each frame, and paint.js draws it.
import { Interrupted } from "../engine.js";
import { byId, duration, figure } from "../page.js";

/** @import { Engine } from "../engine.js" */

/** @param {Engine} engine */
export function setUpShowcase(engine) {
  const [button, note] = [byId("play"), byId("showcase-note")];
  const still = note.textContent;
  /** @type {boolean | undefined} Undefined until we know what kind of GPU this is. */
  let playing;
  let visible = false;
  let starts = 0;

  /** @param {boolean} value */
  function setPlaying(value) {
    playing = value;
    button.textContent = playing ? "Pause" : "Play";
  }

  /** @param {() => boolean} isCurrent Whether this is still the Python that we began with. */
  async function animate(isCurrent) {
    async function untilWanted() {
      do await new Promise(requestAnimationFrame);
      while (isCurrent() && !(playing && visible));
      if (!isCurrent()) throw new Interrupted();
    }

    // A canvas can be handed to a worker only once.
    const old = byId("showcase").querySelector("canvas");
    const canvas = Object.assign(old.cloneNode(), { hidden: true });
    old.replaceWith(canvas);
    note.textContent = still;
    await untilWanted();
    const first = await engine.call("showcase.start", [], canvas.transferControlToOffscreen());
    canvas.hidden = false;
    for (let ms = first.gpu_ms; ; ) {
      note.textContent =
        `Those two lines, live on ${figure(first.points / 1e6)} million points: ` +
        `${duration(ms)} a frame on your GPU, ${duration(first.numpy_ms)} in NumPy. ` +
        `The counts ${first.agrees ? "are equal" : "DIFFER"}.`;
      await untilWanted();
      ms += ((await engine.call("showcase.frame")) - ms) / 10;
    }
  }

  const watcher = new IntersectionObserver((seen) => (visible = seen[seen.length - 1].isIntersecting));
  watcher.observe(byId("showcase"));
  button.onclick = () => setPlaying(!playing);
  engine.onReady(({ is_software }) => {
    const start = ++starts;
    setPlaying(playing ?? !(is_software || matchMedia("(prefers-reduced-motion: reduce)").matches));
    button.hidden = false;
    animate(() => start === starts).catch((error) => {
      if (!(error instanceof Interrupted)) note.textContent = `The picture stopped. ${error.message}`;
    });
  });
}
