// Gzip finds a repeat only in the last 32 kB. This numbers the functions so that each follows those that it is most
// like, and makes the numbers their names, for `wasm-opt --reorder-functions-by-name`.
// usage: node name-by-likeness.js FILE.wasm

import { readFileSync, writeFileSync } from "node:fs";
import { decode, encode } from "./sections.js";

const RUN_BYTES = 6;
const WINDOW_BYTES = 24_000;
/** A run that is in more functions than this is in any window. */
const MOST_HOLDERS = 200;

/** @typedef {{ holders: Candidate[], inWindow: number }} Run */
/** @typedef {{ source: import("./sections.js").WasmFunction, runs: Run[], runsInWindow: number }} Candidate */

/**
 * Each function, with the runs of bytes that it shares with a few others.
 * @param {import("./sections.js").WasmFunction[]} functions
 */
function withSharedRuns(functions) {
  /** @type {Candidate[]} */
  const candidates = functions.map((source) => ({ source, runs: [], runsInWindow: 0 }));
  /** @type {Map<number, Candidate[]>} */
  const holdersOf = new Map();
  for (const candidate of candidates) {
    const { body } = candidate.source;
    for (let at = 0; at + RUN_BYTES <= body.length; at++) {
      const bytes = body.readUIntLE(at, RUN_BYTES);
      const holders = holdersOf.get(bytes);
      if (!holders) holdersOf.set(bytes, [candidate]);
      else if (holders.at(-1) !== candidate) holders.push(candidate);
    }
  }
  for (const holders of holdersOf.values()) {
    if (holders.length < 2 || holders.length > MOST_HOLDERS) continue;
    const run = { holders, inWindow: 0 };
    for (const { runs } of holders) runs.push(run);
  }
  return candidates;
}

/** @param {Candidate} candidate */
function enterWindow({ runs, source }) {
  for (const run of runs) if (run.inWindow++ === 0) for (const holder of run.holders) holder.runsInWindow++;
  return source.body.length;
}

/** @param {Candidate} candidate */
function leaveWindow({ runs, source }) {
  for (const run of runs) if (--run.inWindow === 0) for (const holder of run.holders) holder.runsInWindow--;
  return source.body.length;
}

/** @param {Candidate} candidate */
const likeness = ({ runs, runsInWindow }) => runsInWindow / (runs.length + 1);

const [, , path = ""] = process.argv;
const module = decode(readFileSync(path));
const waiting = withSharedRuns(module.functions);
/** @type {Candidate[]} */
const recent = [];
for (let place = 0, recentBytes = 0; waiting.length > 0; place++) {
  const next = waiting.reduce((best, other) => (likeness(other) > likeness(best) ? other : best));
  waiting.splice(waiting.indexOf(next), 1);
  next.source.name = `f${String(place).padStart(6, "0")}`;
  recent.push(next);
  recentBytes += enterWindow(next);
  while (recentBytes > WINDOW_BYTES && recent.length > 1) {
    for (const oldest of recent.splice(0, 1)) recentBytes -= leaveWindow(oldest);
  }
}
writeFileSync(path, encode(module));
