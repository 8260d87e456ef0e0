// Runs a folder of hard pairs through the command and the wasm build. See docs/performance.md for its layout.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

import { command, measure } from "./products.js";
import { printTable } from "./table.js";

/** @typedef {{ name: string, verdict: string | null, expect: "verdict" | "verdict-or-limit" | "error" }} Case */

const [folder] = process.argv.slice(2);
if (!folder) throw new Error("usage: scripts/bench stress FOLDER");

/** @type {Case[]} */
const cases = readFileSync(join(folder, "manifest.jsonl"), "utf8")
  .trim()
  .split("\n")
  .map((line) => JSON.parse(line));

/** @param {Case} wanted */
const accepted = ({ verdict, expect }) =>
  ({ verdict: [verdict], "verdict-or-limit": [verdict, "unknown", "refused"], error: ["refused"] })[expect];

const builds = {
  command: [command, "--format", "json"],
  wasm: [process.execPath, fileURLToPath(new URL("verdict.js", import.meta.url))],
};

const rows = Object.entries(builds).map(([build, words]) => {
  const runs = cases.map((each) => {
    const run = measure(...words, ...["before", "after"].map((side) => join(folder, `${each.name}.${side}.json`)));
    /** @type {string} */
    const answer = run.status === 2 ? "refused" : run.output ? JSON.parse(run.output).verdict : "crashed";
    const isRight = accepted(each).includes(answer);
    const cost = `${run.seconds.toFixed(2)} s ${run.mebibytes.toFixed(0)} MiB`;
    console.error(`${isRight ? "ok   " : "WRONG"} ${build} ${each.name}: ${answer}, ${cost}`);
    if (!isRight) process.exitCode = 1;
    return { ...run, name: each.name, answer, isRight };
  });
  const slowest = runs.reduce((a, b) => (b.seconds > a.seconds ? b : a));
  const largest = runs.reduce((a, b) => (b.mebibytes > a.mebibytes ? b : a));
  return [
    build,
    `${runs.filter((run) => run.isRight).length} of ${runs.length}`,
    runs.filter((run) => run.answer === "unknown").length,
    `${slowest.seconds.toFixed(1)} s (${slowest.name})`,
    `${largest.mebibytes.toFixed(0)} MiB (${largest.name})`,
  ];
});
printTable(["Build", "As expected", "Of these, unknown", "Slowest", "Most memory"], rows);
