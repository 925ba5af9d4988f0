// Draws which element goes where.
import { element } from "../page.js";

/**
 * @typedef {object} Strip An array, flattened.
 * @property {string} title
 * @property {string[]} values
 * @property {number} row The length of its last axis.
 * @typedef {{mark: string, top: number | null, bottom: number | null}} Link Null where it is bad.
 * @typedef {{top: Strip, bottom: Strip, links: Link[]}} Picture
 */

const CELL = 32;
const GAP = 5;
const ROW_GAP = 14;
const Y = { top: 26, bottom: 166 };

/** @param {Picture} picture */
export function draw(picture) {
  const { top, bottom, links } = picture;
  const longest = Math.max(...[...top.values, ...bottom.values].map((value) => value.length), 0);
  const width = Math.max(40, 14 + 8.5 * longest);
  /** @param {Strip} strip @param {number} k */
  const offset = (strip, k) => k * (width + GAP) + Math.floor(k / (strip.row || 1)) * ROW_GAP;
  /** @param {Strip} strip */
  const length = (strip) => offset(strip, strip.values.length - 1) + width;
  const total = Math.max(length(top), length(bottom), 220) + 4;
  /** @param {Strip} strip @param {number} k */
  const centre = (strip, k) => (total - length(strip) + width) / 2 + offset(strip, k);

  const svg = element("svg:svg", { width: total, height: Y.bottom + CELL + 26 });
  for (const link of links) {
    const [from, to] = [Y.top + CELL, Y.bottom];
    const group = element("svg:g", { class: `link ${link.mark}` });
    if (link.top !== null && link.bottom !== null) {
      const [x, end, bend] = [centre(top, link.top), centre(bottom, link.bottom), (from + to) / 2];
      group.append(element("svg:path", { d: `M${x},${from} C${x},${bend} ${end},${bend} ${end},${to}` }));
    } else {
      const x = link.top === null ? centre(bottom, link.bottom ?? 0) : centre(top, link.top);
      group.append(element("svg:text", { x, y: link.top === null ? to - 14 : from + 14 }, "✕"));
    }
    svg.append(group);
  }
  for (const side of /** @type {const} */ (["top", "bottom"])) {
    const [strip, y] = [picture[side], Y[side]];
    const titleY = side === "top" ? y - 14 : y + CELL + 16;
    const left = Math.min(centre(strip, 0) - width / 2, total - 150);
    svg.append(element("svg:text", { class: "title", x: left, y: titleY }, strip.title));
    strip.values.forEach((value, k) => {
      const x = centre(strip, k);
      const mark = links.findLast((link) => link[side] === k)?.mark ?? "plain";
      const box = element("svg:rect", { x: x - width / 2, y, width, height: CELL, rx: 5 });
      const text = element("svg:text", { x, y: y + CELL / 2 }, value);
      svg.append(element("svg:g", { class: mark }, box, text));
    });
  }
  return svg;
}
