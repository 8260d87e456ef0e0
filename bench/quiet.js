// Counts false alarms: runs `--fail-on more-access` over public changes that do not bear on access.
//
// quiet.tsv lists them. A `pair` is a file at a commit against the same file at that commit's parent, and a `plan` is
// one file. They are model-labelled, from the diff or the plan alone. The `held-out` set is for checking fixes that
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

/**
 * Writes an entry's file, as it was at a revision, to the scratch folder.
 * @param {Entry} entry
 * @param {string} revision
 * @param {string} name
 */
function extract({ repository, path }, revision, name) {
  const shown = spawnSync("git", ["-C", cloneOf(repository), "show", `${revision}:${path}`], {
    // With no protocol allowed, a partial clone cannot fetch what it lacks.
    env: { ...process.env, GIT_ALLOW_PROTOCOL: "" },
    maxBuffer: 2 ** 30,
  });
  if (shown.status !== 0) fail(`${repository} ${revision}:${path}: ${shown.error ?? shown.stderr}`);
  writeFileSync(join(scratch, name), shown.stdout);
  return name;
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
  const files =
    entry.input === "plan"
      ? [extract(entry, entry.commit, "plan")]
      : [extract(entry, `${entry.commit}^`, "before"), extract(entry, entry.commit, "after")];
  const run = spawnSync(resolve(options.binary), ["--format", "json", "--fail-on", "more-access", ...files], {
    cwd: scratch,
    encoding: "utf8",
    maxBuffer: 2 ** 30,
  });
  const title = `${entry.repository} ${entry.commit.slice(0, 10)} ${entry.path} (${entry.kind})`;
  const outcome = OUTCOMES[run.status ?? -1];
  if (!outcome) fail(`${title}: ${run.error ?? `ended with ${run.signal ?? run.status}\n${run.stderr}`}`);
  const reasons = outcome === "Failed" ? culprits(JSON.parse(run.stdout)) : run.stderr.trim().split("\n");
  const changesCall = reasons.some((reason) => reason.includes(" / arguments ("));
  return { title, form: changesCall ? "A changed module or nested stack" : formOf(entry), outcome, reasons };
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
