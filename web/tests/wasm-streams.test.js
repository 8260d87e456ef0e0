// The order in which the site ships its wasm.

import assert from "node:assert/strict";
import { test } from "node:test";
import { split } from "../build/split-wasm.js";
import { join } from "../js/wasm-streams.js";

/** A module with only a code section, of one body without locals. */
function moduleOf(...instructions) {
  const body = [0, ...instructions, 0x0b];
  return Buffer.from([...Buffer.from("\0asm\x01\0\0\0"), 10, body.length + 2, 1, body.length, ...body]);
}

test("an operand that looks like the end of a body comes back as it was", () => {
  const module = moduleOf(0x41, 0xff, 1, 0x44, ...Array(8).fill(0xff), 0x0e, 1, 0xff, 1, 0x0b, 0x28, 2, 0xff, 1);
  assert.deepEqual(Buffer.from(join(split(module).buffer)), module);
});

test("the build refuses code that would not come back", () => {
  assert.throws(() => split(moduleOf(0xfd, 0xff, 1)), /cut short|does not know/);
});
