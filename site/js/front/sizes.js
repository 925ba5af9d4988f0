// Picks a simulation's size from the visitor's speed. It is written into the text, as `SIDE = 512`.

const SIDE = /^SIDE = (\d+)/m;
const LEAST_SIDE = 128;
/** A step may take this long: thirty a second. */
const MOST_MS = 33;

/** A software adapter would take seconds to find out that it is slow. @param {string} source @param {boolean} isSoftware */
export const startingSize = (source, isSoftware) => (isSoftware ? source.replace(SIDE, `SIDE = ${LEAST_SIDE}`) : source);

/** @param {string} source @param {number} ms The time of a step at its present size. */
export function fitted(source, ms) {
  return source.replace(SIDE, (_, digits) => {
    let side = Number(digits);
    for (let expected = ms; expected > MOST_MS && side > LEAST_SIDE; expected /= 4) side /= 2;
    return `SIDE = ${side}`;
  });
}
