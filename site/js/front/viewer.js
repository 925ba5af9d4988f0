// The editor's picture, with panning and zooming.
/* global d3 */
import "vendor/d3/d3.min.js";
import { byId } from "../page.js";

export class Viewer {
  #screen = d3.select(byId("viewer"));
  #zoom = d3.zoom().scaleExtent([0.25, 1e4]);
  #hasMoved = false;
  #isVisible = true;
  /** Wakes whoever waits in `nextView`. */
  #wake = () => {};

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
    const watcher = new IntersectionObserver((seen) => (this.#isVisible = seen[seen.length - 1].isIntersecting));
    watcher.observe(byId("outcome"));
  }

  get hasPicture() {
    return !byId("frame").hidden;
  }

  /** @param {string} text Stands in place of a picture. */
  clear(text) {
    byId("about").textContent = text;
    byId("frame").hidden = true;
    this.#screen.call(this.#zoom.transform, d3.zoomIdentity);
    this.#hasMoved = false;
  }

  /** @param {string | undefined} picture Its URL. */
  show(picture) {
    if (!picture) return this.clear("This result cannot be drawn. Its values are below.");
    byId("about").textContent = "";
    Object.assign(byId("frame"), { src: picture, hidden: false });
  }

  /** Gives scrolling back to the page. */
  freeze() {
    byId("zoom").hidden = true;
  }

  /** Scrolls as little as it takes to show the whole picture. */
  reveal() {
    byId("viewer").scrollIntoView({ block: "nearest" });
  }

  /** An animation rests while nobody looks. */
  async untilSeen() {
    do await new Promise(requestAnimationFrame);
    while (!this.#isVisible);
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
}
