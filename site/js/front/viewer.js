// The editor's screen: its pictures, the pointer, pausing, and panning and zooming.
/* global d3 */
import "vendor/d3/d3.min.js";
import { byId } from "../page.js";

/** A picture with a shorter side shows its pixels as squares. */
const SMOOTH_SIDE = 100;

export class Viewer {
  #screen = d3.select(byId("viewer"));
  #zoom = d3.zoom().scaleExtent([0.25, 1e4]);
  #hasMoved = false;
  #isVisible = true;
  #isPaused = false;
  /** Wakes whoever waits in `nextView`. */
  #wake = () => {};
  /** @type {number[] | null} The picture under the pointer, and shares of its width and height. */
  pointer = null;

  constructor() {
    this.#zoom
      .filter((/** @type {any} */ event) => !byId("zoom").hidden && !event.button && !event.target.closest("button"))
      .on("zoom", () => {
        this.#hasMoved = true;
        this.#wake();
      });
    this.#screen.call(this.#zoom);
    byId("zoom-in").onclick = () => this.#screen.call(this.#zoom.scaleBy, 2);
    byId("zoom-out").onclick = () => this.#screen.call(this.#zoom.scaleBy, 0.5);
    byId("pause").onclick = () => this.#setPaused(!this.#isPaused);
    const watcher = new IntersectionObserver((seen) => (this.#isVisible = seen[seen.length - 1].isIntersecting));
    watcher.observe(byId("outcome"));
  }

  /** @param {string} [poster] The address of a still, which shows until there is a picture. */
  clear(poster) {
    byId("viewer").hidden = false;
    byId("still").hidden = !poster;
    if (poster) byId("still").src = poster;
    byId("pictures").replaceChildren();
    byId("play").hidden = false;
    this.pointer = null;
    this.#screen.call(this.#zoom.transform, d3.zoomIdentity);
    this.#hasMoved = false;
  }

  /** @param {string} text What is going on, until there is a picture. */
  announce(text) {
    byId("activity").textContent = text;
    byId("play").hidden = true;
  }

  /** @param {number} place Among the pictures. @param {ImageBitmap} bitmap */
  show(place, bitmap) {
    const { children } = byId("pictures");
    while (children.length <= place) byId("pictures").append(this.#newCanvas(children.length));
    const canvas = children[place];
    const { width, height } = bitmap;
    if (canvas.width !== width || canvas.height !== height || !canvas.style.width) {
      Object.assign(canvas, { width, height });
      canvas.style.width = `${100 * Math.min(width / height, 1)}%`;
      canvas.style.imageRendering = Math.max(width, height) < SMOOTH_SIDE ? "pixelated" : "";
    }
    canvas.getContext("bitmaprenderer").transferFromImageBitmap(bitmap);
    byId("still").hidden = true;
    if (byId("activity").textContent) this.announce("");
  }

  /** A program that draws nothing leaves the room to its text. */
  hideIfEmpty() {
    byId("viewer").hidden = !byId("pictures").children.length;
  }

  offerPause() {
    byId("pause").hidden = false;
  }

  /** Takes the controls of a running program away, and gives scrolling back to the page. */
  freeze() {
    this.announce("");
    this.#setPaused(false);
    byId("zoom").hidden = byId("pause").hidden = true;
    byId("play").hidden = byId("pictures").children.length > 0;
  }

  /** An animation rests while it is paused or nobody looks. A hidden tab gets no frames at all. */
  async untilSeen() {
    do await new Promise(requestAnimationFrame);
    while (!this.#isVisible || this.#isPaused);
  }

  /**
   * Lets the visitor pan and zoom, and waits until they have.
   * @returns {Promise<number[]>} Left, top and width. At first the view spans -1 to 1.
   */
  async nextView() {
    byId("zoom").hidden = false;
    if (!this.#hasMoved) await new Promise((resolve) => (this.#wake = () => resolve(null)));
    this.#hasMoved = false;
    const transform = d3.zoomTransform(byId("viewer"));
    const corner = transform.invert([0, 0]);
    const toUnits = (/** @type {number} */ pixels) => (2 * pixels) / byId("viewer").clientWidth - 1;
    return [...corner.map(toUnits), 2 / transform.k];
  }

  /** @param {boolean} isPaused */
  #setPaused(isPaused) {
    this.#isPaused = isPaused;
    byId("pause").textContent = isPaused ? "Resume" : "Pause";
  }

  /** @param {number} place */
  #newCanvas(place) {
    const canvas = Object.assign(document.createElement("canvas"), { role: "img", ariaLabel: "The program’s picture" });
    canvas.onpointermove = canvas.onpointerdown = ({ offsetX, offsetY }) => {
      this.pointer = [place, offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    };
    canvas.onpointerleave = () => (this.pointer = null);
    return canvas;
  }
}
