// A panic in wasm ends in a trap. This makes it trap at once, without building its message, and blanks the places in
// the source that the message would name. Every check stays. Rust has the same as flags, but they are not stable.
// usage: node drop-panic-messages.js FILE.wasm

import { readFileSync, writeFileSync } from "node:fs";
import { DATA, decode, encode, open } from "./sections.js";

/** The standard library's ways into a panic. None of them returns. */
const PANICS = [
  /^core::panicking::panic/,
  /^core::panicking::assert_failed/,
  /^core::(option|result)::(unwrap|expect)_failed/,
  /^core::cell::panic_already/,
  /^core::slice::index::slice_index_fail/,
  /^core::str::slice_error_fail/,
  /^alloc::raw_vec::(handle_error|capacity_overflow)/,
  /^alloc::alloc::handle_alloc_error/,
];

/** No locals, `unreachable`, `end`. */
const TRAP = Buffer.from([0x00, 0x00, 0x0b]);

/** A `core::panic::Location` is the address and length of a file's name, a line and a column. */
const LOCATION_BYTES = 16;

/** @param {import("./sections.js").Reader} reader */
function segment(reader) {
  if (reader.take(2).toString("hex") !== "0041") throw new Error("A data segment has no constant address.");
  const address = reader.number();
  reader.take(1);
  return { address, bytes: reader.sized() };
}

/** @param {ReturnType<typeof segment>} constants */
function blankLocations({ address, bytes }) {
  const found = [];
  for (let at = 0; at + LOCATION_BYTES <= bytes.length; at += 4) {
    const [start, length] = [bytes.readUInt32LE(at) - address, bytes.readUInt32LE(at + 4)];
    if (start < 0 || length > 1000) continue;
    // Unlike other text, the name is followed by a zero.
    const file = bytes.subarray(start, start + length + 1);
    if (/^[^\0]+\.rs\0$/.test(file.toString())) found.push(file, bytes.subarray(at, at + LOCATION_BYTES));
  }
  for (const part of found) part.fill(0);
}

const [, , path = ""] = process.argv;
const module = decode(readFileSync(path));
for (const each of module.functions) {
  const withoutCrateHashes = each.name.replaceAll(/\[[0-9a-f]+\]/g, "");
  if (PANICS.some((name) => name.test(withoutCrateHashes))) each.body = TRAP;
}
const segments = open(module.sections, ({ id }) => id === DATA).list(segment);
segments.forEach(blankLocations);
writeFileSync(path, encode(module));
