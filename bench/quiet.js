// Counts false alarms: runs `--fail-on more-access` over public changes that do not bear on access.
//
// quiet.tsv lists them. A `pair` is what a commit does to one file, in the tree of its parent, and a `plan` is one file.
// They are model-labelled, from the diff or the plan alone. The `held-out` set is for checking fixes that
// were made without looking at it, so it runs only when named.

import { spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";

import { command } from "./products.js";
import { printTable } from "./table.js";

/** @typedef {{ repository: string, commit: string, path: string, input: string, kind: string, set: string }} Entry */
/** @typedef {{ cause: string, explanation: string }} Doubt */
/** @typedef {{ name: string, headline: string, moreAccess: string, doubt: Doubt | null }} Part */
/** @typedef {{ headline: string, subjects: { id: string, drift: boolean, parts: Part[] }[] }} Report */

/** By exit status. */
const OUTCOMES = ["Passed", "Failed", "Refused"];

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(message);
  process.exit(2);
}

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { binary: { type: "string", default: command }, set: { type: "string", default: "first" } },
});
if (positionals.length !== 1) fail("usage: node bench/quiet.js FOLDER [--binary PATH] [--set NAME]");

/** @type {Entry[]} */
const manifest = readFileSync(new URL("quiet.tsv", import.meta.url), "utf8")
  .trim()
  .split("\n")
  .slice(1)
  .map((line) => {
    const [repository = "", commit = "", path = "", input = "", kind = "", set = ""] = line.split("\t");
    return { repository, commit, path, input, kind, set };
  });

const entries = manifest.filter(({ set }) => set === options.set);
if (entries.length === 0) fail(`The sets are: ${[...new Set(manifest.map(({ set }) => set))].join(", ")}.`);

/** @param {string} repository */
const cloneOf = (repository) => resolve(...positionals, repository.replace("/", "+"));

const missing = [...new Set(entries.map(({ repository }) => repository))].filter((each) => !existsSync(cloneOf(each)));
if (missing.length > 0) {
  const lines = missing.map((each) => `git clone --bare https://github.com/${each}.git '${cloneOf(each)}'`);
  fail(["Clones are missing. Run:", ...lines].join("\n"));
}

const scratch = mkdtempSync(join(tmpdir(), "policy-diff-"));
process.on("exit", () => rmSync(scratch, { recursive: true }));

// With no protocol allowed, a partial clone cannot fetch what it lacks. What git writes goes to the scratch folder.
const environment = (/** @type {Entry} */ { repository }) => ({
  ...process.env,
  GIT_ALLOW_PROTOCOL: "",
  GIT_ALTERNATE_OBJECT_DIRECTORIES: join(cloneOf(repository), "objects"),
  GIT_OBJECT_DIRECTORY: scratch,
  GIT_INDEX_FILE: join(scratch, "index"),
});

/**
 * Runs a program in an entry's clone.
 * @param {Entry} entry
 * @param {string} program
 * @param {string[]} args
 */
const runIn = (entry, program, args) =>
  spawnSync(program, args, {
    cwd: cloneOf(entry.repository),
    env: environment(entry),
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });

/**
 * @param {Entry} entry
 * @param {string[]} args
 */
function git(entry, ...args) {
  const done = runIn(entry, "git", ["-c", "user.name=bench", "-c", "user.email=bench@example.com", ...args]);
  if (done.status !== 0) fail(`${entry.repository}, git ${args.join(" ")}: ${done.error ?? done.stderr}`);
  return done.stdout;
}

/**
 * The command's arguments. The label is that of one file, so the commit's other edits are left out.
 * @param {Entry} entry
 */
function inputOf(entry) {
  const { commit, path, input } = entry;
  if (input === "plan") {
    writeFileSync(join(scratch, "plan"), git(entry, "show", `${commit}:${path}`));
    return [join(scratch, "plan")];
  }
  git(entry, "read-tree", `${commit}^`);
  git(entry, "update-index", "--cacheinfo", "100644", git(entry, "rev-parse", `${commit}:${path}`).trim(), path);
  const tree = git(entry, "write-tree", "--missing-ok").trim();
  return ["--git", `${commit}^..${git(entry, "commit-tree", "-m", path, tree).trim()}`];
}

/** @param {Entry} entry */
function formOf({ input, path }) {
  if (input === "plan") return path.endsWith(".json") ? "Plan JSON" : "Plan text";
  return path.endsWith(".tf") ? "Terraform source" : "CloudFormation, SAM";
}

/**
 * The parts for which more access is not ruled out.
 * @param {Report} report
 */
function culprits({ headline, subjects }) {
  const lines = subjects
    .filter(({ drift }) => !drift)
    .flatMap(({ id, parts }) =>
      parts
        .filter(({ moreAccess }) => moreAccess !== "ruled-out")
        .map(({ name, moreAccess, doubt, headline }) => {
          const why = doubt ? `${doubt.cause}: ${doubt.explanation}` : headline;
          return `${id} / ${name} (${moreAccess}): ${why}`;
        }),
    );
  return lines.length > 0 ? lines : [headline];
}

/** @param {Entry} entry */
function review(entry) {
  const args = ["--format", "json", "--fail-on", "more-access", ...inputOf(entry)];
  const run = runIn(entry, resolve(options.binary), args);
  const title = `${entry.repository} ${entry.commit.slice(0, 10)} ${entry.path} (${entry.kind})`;
  const outcome = OUTCOMES[run.status ?? -1];
  if (!outcome) fail(`${title}: ${run.error ?? `ended with ${run.signal ?? run.status}\n${run.stderr}`}`);
  const reasons = outcome === "Failed" ? culprits(JSON.parse(run.stdout)) : run.stderr.trim().split("\n");
  const changesCall = reasons.some((reason) => reason.includes(" / arguments ("));
  return { title, form: changesCall ? "A module or nested stack that stays shut" : formOf(entry), outcome, reasons };
}

const results = entries.map(review);

for (const { title, outcome, reasons } of results) {
  if (outcome !== "Passed") console.log(`${[`${outcome}: ${title}`, ...reasons].join("\n  ")}\n`);
}

/**
 * @param {string} name
 * @param {{ outcome: string }[]} group
 */
function row(name, group) {
  const count = (/** @type {string} */ wanted) => group.filter(({ outcome }) => outcome === wanted).length;
  const share = 1 - count("Passed") / group.length;
  return [name, group.length, ...OUTCOMES.map(count), `${(100 * share).toFixed(1)}%`];
}

const ofForm = (/** @type {string} */ wanted) => results.filter(({ form }) => form === wanted);
printTable(
  ["Form", "Entries", ...OUTCOMES, "Not passed"],
  [...[...new Set(results.map(({ form }) => form))].map((form) => row(form, ofForm(form))), row("All", results)],
);
