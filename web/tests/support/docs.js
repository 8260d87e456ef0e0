import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

/** The bodies of a page's fenced blocks that have this info string. */
export function codeBlocks(path, info) {
  const blocks = [...readFileSync(path, "utf8").matchAll(/^```(.+)\n([^]*?)\n```$/gm)];
  const bodies = blocks.filter((block) => block[1] === info).map((block) => block[2]);
  assert.ok(bodies.length > 0, `${path} has no ${info} block`);
  return bodies;
}
