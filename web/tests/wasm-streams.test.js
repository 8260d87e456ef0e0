// The order in which the site ships its wasm.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { join, split } from "../js/wasm-streams.js";

test("any bytes come back as they were, wherever the code is said to end", () => {
  const bytes = new Uint8Array(readFileSync("web/js/generated/policy-diff-web_bg.wasm")).slice(100_000, 104_000);
  for (let end = 3_000; end <= 3_200; end++) assert.deepEqual(new Uint8Array(join(split(bytes, 7, end).buffer)), bytes);
});
