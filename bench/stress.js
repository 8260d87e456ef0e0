// Runs hard inputs through the command and the wasm build, and checks each answer, its time and its peak memory.
// See docs/performance.md for the layout of an outside folder.

import { existsSync, mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";

import { command, measure, writeInto } from "./products.js";
import { seeded } from "./stress-case.js";
import { INPUTS } from "./stress-inputs.js";
import { POLICIES } from "./stress-policies.js";
import { printTable } from "./table.js";

/** @typedef {import("./stress-case.js").Case} Case */
/** @typedef {Omit<Case, "sides"> & { paths: () => string[] }} Runnable */

const MOST_MEBIBYTES = 2048;
const MOST_SECONDS = 120;
/** The command aborts past this much address space, so that a bad case cannot take the machine down. */
const MOST_KIBIBYTES_MAPPED = 6 * 2 ** 20;
const LIMIT = /(?:[\w-]+ ){0,2}limit of \d+[\w ]*|step (?:budget|limit)|nest more than \d+/;

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "1" }, only: { type: "string" }, keep: { type: "string" } },
});
const scratch = mkdtempSync(join(tmpdir(), "policy-diff-"));
const inputs = join(scratch, "inputs");

/**
 * @param {string} folder
 * @returns {Runnable[]}
 */
function outsideCases(folder) {
  const lines = readFileSync(join(folder, "manifest.jsonl"), "utf8").trim().split("\n");
  const paths = (/** @type {string} */ name) => ["before", "after"].map((side) => join(folder, `${name}.${side}.json`));
  return lines.map((line) => JSON.parse(line)).map((each) => ({ ...each, paths: () => paths(each.name) }));
}

/** @param {Case} each */
function written({ name, sides }) {
  const folder = options.keep ? join(options.keep, name) : inputs;
  return sides(seeded(Number(options.seed))).map((side, index) => {
    const root = join(folder, index === 0 ? "before" : "after");
    for (const [path, text] of Object.entries(typeof side === "string" ? { "": side } : side)) {
      writeInto(root, path, text);
    }
    return root;
  });
}

/**
 * @param {Runnable} wanted
 * @param {string} answer
 * @param {boolean} namesLimit
 */
function isAccepted({ verdict, expect }, answer, namesLimit) {
  const isLimited = namesLimit && (answer === "refused" || answer === "unknown");
  return {
    verdict: answer === verdict,
    "verdict-or-limit": answer === verdict || isLimited,
    limit: answer === "refused" && namesLimit,
    error: answer === "refused",
  }[expect];
}

/**
 * @param {Runnable} each
 * @param {string} build
 * @param {string[]} words
 */
function run(each, build, words) {
  // A report may be longer than a string can be, so it goes to a file.
  const report = join(scratch, "report");
  const guard = build === "command" ? `ulimit -v ${MOST_KIBIBYTES_MAPPED}; ` : "";
  const cost = measure("sh", "-c", `${guard}exec timeout ${MOST_SECONDS} "$@" >"$0"`, report, ...words);
  const output = measure("head", "-c", String(2 ** 26), report).output;
  const verdict = cost.status === 0 || cost.status === 1 ? /"verdict": ?"(\w+)"/.exec(output)?.[1] : undefined;
  const answer = verdict ?? { 2: "refused", 124: "timed out" }[cost.status ?? 0] ?? "crashed";
  const reason = answer === "unknown" ? output : cost.error;
  const limit = LIMIT.exec(reason)?.[0].replace(/^.*\b(?:the|its) (?=.*limit)/, "");
  const isRight = isAccepted(each, answer, limit !== undefined) && cost.mebibytes <= MOST_MEBIBYTES;
  const cell = `${answer}${limit ? ` (${limit})` : ""}, ${cost.seconds.toFixed(1)} s, ${cost.mebibytes.toFixed(0)} MiB`;
  console.error(`${isRight ? "ok   " : "WRONG"} ${build} ${each.name}: ${cell}`);
  if (!isRight) {
    console.error(`      ${cost.error.slice(0, 200)}`);
    process.exitCode = 1;
  }
  return { ...cost, name: each.name, answer, isRight, cell: isRight ? cell : `**${cell}**` };
}

/** @param {string} name */
function ownCases(name) {
  const pattern = new RegExp(`^${name.replaceAll("*", ".*")}$`);
  const found = [...POLICIES, ...INPUTS].filter((each) => pattern.test(each.name));
  if (found.length === 0) throw new Error(`"${name}" is neither a case nor a folder with a manifest.jsonl.`);
  return found.map((each) => ({ ...each, paths: () => written(each) }));
}

const builds = Object.entries({
  command: [command, "--format", "json"],
  wasm: [process.execPath, fileURLToPath(new URL("verdict.js", import.meta.url))],
}).filter(([build]) => build === (options.only ?? build));

try {
  if (builds.length === 0) throw new Error("--only takes command or wasm.");
  const cases = (positionals.length > 0 ? positionals : ["*"]).flatMap((name) =>
    existsSync(join(name, "manifest.jsonl")) ? outsideCases(name) : ownCases(name),
  );
  const results = cases.map((each) => {
    rmSync(inputs, { recursive: true, force: true });
    const paths = each.paths();
    return { name: each.name, runs: builds.map(([build, words]) => run(each, build, [...words, ...paths])) };
  });
  printTable(
    ["Case", ...builds.map(([build]) => build)],
    results.map(({ name, runs }) => [name, ...runs.map(({ cell }) => cell)]),
  );
  const rows = builds.map(([build], place) => {
    const runs = results.flatMap((result) => result.runs[place] ?? []);
    const right = runs.filter(({ isRight }) => isRight);
    const slowest = runs.reduce((a, b) => (b.seconds > a.seconds ? b : a));
    const largest = runs.reduce((a, b) => (b.mebibytes > a.mebibytes ? b : a));
    return [
      build,
      `${right.length} of ${runs.length}`,
      ...["unknown", "refused"].map((kind) => right.filter(({ answer }) => answer === kind).length),
      `${slowest.seconds.toFixed(1)} s (${slowest.name})`,
      `${largest.mebibytes.toFixed(0)} MiB (${largest.name})`,
    ];
  });
  printTable(["Build", "As expected", "Of these, unknown", "Refused", "Slowest", "Most memory"], rows);
} finally {
  rmSync(scratch, { recursive: true });
}
