// Sorts a module's code into the streams that web/js/wasm-streams.js joins.

import { HEADER_BYTES, LAST_END, OUTSIDE_CODE, join, moveBody } from "../js/wasm-streams.js";
import { CODE, open, sectionsOf } from "./shrink/sections.js";

/** @param {Buffer} module */
export function split(module) {
  const code = open(sectionsOf(module), ({ id }) => id === CODE);
  const count = code.number();
  const start = code.rest.byteOffset - module.byteOffset;
  const end = start + code.rest.length;
  /** @type {number[][]} */
  const streams = Array.from({ length: OUTSIDE_CODE }, () => []);
  for (let left = count; left > 0; left--) {
    const body = Buffer.concat([code.sized().subarray(0, -1), Buffer.of(LAST_END)]);
    let at = 0;
    moveBody((stream) => {
      const byte = body.readUInt8(at++);
      streams[stream]?.push(byte);
      return byte;
    });
  }
  const outside = Buffer.concat([module.subarray(0, start), module.subarray(end)]);
  const pieces = [...streams.map((bytes) => Buffer.from(bytes)), outside];
  const header = Buffer.alloc(HEADER_BYTES);
  [start, end, ...pieces.map(({ length }) => length)].forEach((number, at) => header.writeUInt32BE(number, 4 * at));
  const sorted = new Uint8Array(Buffer.concat([header, ...pieces]));
  if (!module.equals(new Uint8Array(join(sorted.buffer)))) {
    throw new Error("The module has an instruction that wasm-streams.js does not know.");
  }
  return sorted;
}
