// The page's data blocks: zlib streams in Base64, each in a script element of its own.

import { byId } from "perch/dom.js";

/** @param {string} id */
function inflate(id) {
  const text = atob(byId(id).textContent ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate")));
}

/**
 * @param {string} id
 * @returns {Promise<unknown>}
 */
export function readJson(id) {
  return inflate(id).json();
}

/**
 * Gives a function that fills arrays with the block's LEB128 numbers, in order.
 * @param {string} id
 */
export async function readNumbers(id) {
  const bytes = new Uint8Array(await inflate(id).arrayBuffer());
  let position = 0;
  /**
   * @template {Uint32Array | Float64Array} T
   * @param {T} column
   */
  return (column) => {
    let at = position;
    for (let i = 0; i < column.length; i++) {
      let byte = bytes[at++];
      let value = byte & 127;
      for (let scale = 128; byte > 127; scale *= 128) {
        byte = bytes[at++];
        value += (byte & 127) * scale;
      }
      column[i] = value;
    }
    position = at;
    return column;
  };
}
