// Draws which element goes where. The arrays are HTML, so that they wrap; the lines lie over them.
import { byId, element } from "../page.js";

/**
 * @typedef {{name: string, shape: number[], values: string[]}} Grid An array, flattened.
 * @typedef {object} Link One element's move. An end that is out of range is null.
 * @property {"single" | "duplicate" | "overwritten" | "bad"} mark
 * @property {number | null} from In the source.
 * @property {number | null} to In the result.
 * @property {number[]} by In the indices.
 * @typedef {{before?: Grid, indices: Grid, source: Grid, result: Grid, links: Link[]}} Picture
 */

/** @typedef {{start?: Element, end?: Element, line: Element, parts: Element[]}} Move A link, on the page. */

/** @type {Move[]} */
let moves = [];
const frame = byId("picture");
new ResizeObserver(placeLines).observe(frame);
frame.onpointerover = (/** @type {any} */ event) => follow(event.target.closest(".cell"));
frame.onpointerleave = (/** @type {PointerEvent} */ event) => event.pointerType === "mouse" && follow(null);

/** @param {Picture | undefined} picture */
export function draw(picture) {
  moves = [];
  if (!picture) return frame.replaceChildren();
  const [indices, source, result] = [picture.indices, picture.source, picture.result].map(figure);
  const [indexCells, starts, ends] = [indices, source, result].map((each) => each.querySelectorAll(".cell"));
  for (const { mark, from, to, by } of picture.links) {
    const [start, end] = [starts[from ?? -1], ends[to ?? -1]];
    const line = element("svg:path", { class: `link ${mark}` });
    const cells = [start, end, ...by.map((k) => indexCells[k])].filter(Boolean);
    for (const cell of cells) cell.className = `cell ${mark}`;
    moves.push({ start, end, line, parts: [line, ...cells] });
  }
  const strength = Math.max(0.2, Math.min(0.8, 6 / moves.length));
  frame.replaceChildren(
    element("div", {}, indices, picture.before ? figure(picture.before) : ""),
    element("div", { class: "flow" }, source, result),
    element("svg:svg", { style: `--strength: ${strength}` }, ...moves.map(({ line }) => line)),
  );
  placeLines();
}

/** An array as a grid, or as several where it has more than two axes. @param {Grid} grid */
function figure({ name, shape, values }) {
  const cells = values.map((value, k) =>
    element("div", { class: "cell" }, element("small", {}, position(k, shape)), value),
  );
  const rows = chunks(cells, shape.at(-1) ?? 1).map((row) => element("div", { class: "cells" }, ...row));
  const blocks = chunks(rows, shape.at(-2) ?? 1).map((block) => element("div", { class: "block" }, ...block));
  const style = `--characters: ${Math.max(0, ...values.map((value) => value.length))}`;
  const size = shape.length ? shape.join("×") : "scalar";
  const caption = element("figcaption", {}, element("b", {}, name), ` ${size}`);
  return element("figure", { style }, caption, element("div", { class: "blocks" }, ...blocks));
}

/**
 * @param {number} flat
 * @param {number[]} shape
 */
function position(flat, shape) {
  const strides = shape.map((_, axis) => shape.slice(axis + 1).reduce((a, b) => a * b, 1));
  return shape.map((length, axis) => Math.floor(flat / strides[axis]) % length).join(",");
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 */
function chunks(items, size) {
  return Array.from({ length: items.length / size }, (_, k) => items.slice(k * size, (k + 1) * size));
}

function placeLines() {
  const origin = frame.getBoundingClientRect();
  for (const { start, end, line } of moves) {
    if (!start || !end) continue;
    const [above, below] = [start.getBoundingClientRect(), end.getBoundingClientRect()];
    const [x1, x2] = [above, below].map((box) => box.x + box.width / 2 - origin.x);
    const [y1, y2] = [above.bottom - origin.y, below.top - origin.y];
    const bend = (y1 + y2) / 2;
    line.setAttribute("d", `M${x1},${y1} C${x1},${bend} ${x2},${bend} ${x2},${y2} m-4,-6 l4,6 l4,-6`);
  }
}

/** Lights up every move that `cell` takes part in. @param {Element | null} cell */
function follow(cell) {
  for (const part of frame.querySelectorAll(".followed")) part.classList.remove("followed");
  for (const { parts } of moves) {
    if (cell && parts.includes(cell)) for (const part of parts) part.classList.add("followed");
  }
}
