// A program in a link: compressed, with a checksum that shows when the link was cut short.

const PREFIX = "#program=";
const MOST_CHARACTERS = 20_000;

/**
 * @param {BlobPart} content
 * @param {CompressionStream | DecompressionStream} codec
 */
const through = (content, codec) => new Response(new Blob([content]).stream().pipeThrough(codec));

/**
 * @param {string} source
 * @throws {Error} With a message for the visitor.
 */
export async function linkTo(source) {
  refuseIfLong(source);
  const packed = await through(source, new CompressionStream("deflate")).arrayBuffer();
  const text = btoa(Array.from(new Uint8Array(packed), (byte) => String.fromCharCode(byte)).join(""));
  const link = new URL(PREFIX + encodeURIComponent(text), location.href);
  refuseIfLong(link.hash);
  return link.href;
}

/**
 * @returns {Promise<string | undefined>} The program in this page's address, if there is one.
 * @throws {Error} With a message for the visitor.
 */
export async function linkedProgram() {
  if (!location.hash.startsWith(PREFIX)) return undefined;
  const text = location.hash.slice(PREFIX.length);
  refuseIfLong(text);
  const source = await unpack(text).catch((cause) => {
    throw new Error("This link is cut short or damaged, so its program cannot be shown.", { cause });
  });
  refuseIfLong(source);
  return source;
}

/** @param {string} text */
function refuseIfLong(text) {
  if (text.length > MOST_CHARACTERS) {
    throw new Error(`This program is too long for a link, which holds ${MOST_CHARACTERS} characters.`);
  }
}

/** @param {string} text */
async function unpack(text) {
  const packed = Uint8Array.from(atob(decodeURIComponent(text)), (c) => c.charCodeAt(0));
  return through(packed, new DecompressionStream("deflate")).text();
}
