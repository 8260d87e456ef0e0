// Which commit the forbid and accept files come from, and what is said about them.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { COMMAND, DANGEROUS, HARMLESS, Project, WIDER, policy, temporary, write } from "./support/repository.js";
import { setUp } from "./support/step.js";

const FORBID = ".policy-diff/forbid.json";
const ACCEPT = ".policy-diff/accept";
const NO_ROUTES = policy(["ec2:DescribeRouteTables"]);
const LAX = policy(["kms:Decrypt"]);
const UNUSED = "0123456789abcdef".repeat(2);
const inputs = { forbid: FORBID, paths: "app.json" };

const rulesOf = ({ report }) =>
  report.subjects.flatMap(({ parts }) => parts.flatMap(({ findings }) => findings)).map(({ rule }) => rule);
const ruleWarnings = ({ annotations }) => annotations.filter(({ title }) => /accept line|Forbid file/.test(title));

for (const [what, own] of [
  ["edited", LAX],
  ["deleted", null],
]) {
  test(`a forbid file that the pull request has ${what} is the base's`, async (t) => {
    const { github, step } = await setUp(t);
    const project = new Project(t, { "app.json": HARMLESS, [FORBID]: NO_ROUTES });
    const result = await step(project.pullRequest({ "app.json": WIDER, [FORBID]: own }), inputs);
    assert.deepEqual([result.status, rulesOf(result)], [1, ["forbidden"]]);
    for (const text of [result.summary, github.comments[0].body, ruleWarnings(result)[0].message]) {
      assert.match(text, new RegExp(`forbid.json\`? is ${what} by this change. The base branch's copy is applied`));
    }
  });
}

for (const at of ["merge", "head", "base"]) {
  test(`a rule that is newer than the branch applies, with the ${at} checked out`, async (t) => {
    const { step } = await setUp(t);
    const project = new Project(t, { "app.json": HARMLESS, [FORBID]: LAX, "second.json": LAX });
    project.commit("topic", { "app.json": WIDER });
    project.commit("main", { [FORBID]: NO_ROUTES });
    const result = await step(project.pullRequest({}, { at }), { forbid: `second.json\n./${FORBID}` });
    assert.deepEqual([result.status, rulesOf(result), ruleWarnings(result)], [1, ["forbidden"], []]);
  });
}

test("a forbid file that the pull request first adds applies to it", async (t) => {
  const { step } = await setUp(t);
  const result = await step(new Project(t).pullRequest({ "app.json": WIDER, [FORBID]: NO_ROUTES }), inputs);
  assert.deepEqual([result.status, rulesOf(result)], [1, ["forbidden"]]);
  assert.match(result.summary, /is not on the base branch, so this change's own copy is applied/);
});

test("a link to a forbid file is followed on the base", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t, { "app.json": HARMLESS, [FORBID]: NO_ROUTES });
  symlinkSync(FORBID, join(project.work, "link"));
  project.commit("main");
  const result = await step(project.pullRequest({ "app.json": WIDER, [FORBID]: LAX }), { ...inputs, forbid: "link" });
  assert.deepEqual(rulesOf(result), ["forbidden"]);
});

test("a file that is missing or malformed is an error, under its own name", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t, {
    "app.json": HARMLESS,
    "rules/bad.json": "{\n  nonsense",
    "rules/empty": "",
  }).pullRequest({});
  write(job.cwd, { "uncommitted.json": LAX });
  for (const [given, expected] of [
    [{ forbid: "uncommitted.json" }, /neither on the base branch nor in this change/],
    [{ forbid: "../outside.json" }, /not in the repository/],
    [{ forbid: "rules" }, /rules is not a file/],
    [{ forbid: "rules/bad.json" }, /^rules\/bad\.json:\d/],
    [{ forbid: "rules/empty" }, /^rules\/empty/],
    [{ accept: "rules/bad.json" }, /^rules\/bad\.json:1/],
    [{ accept: "misspelt" }, /neither on the base branch nor in this change/],
  ]) {
    const { status, errors } = await step(job, given);
    assert.equal(status, 2);
    assert.match(errors[0].message, expected);
  }
});

test("an accept line passes the gate, and is pointed out if the pull request adds it", async (t) => {
  const { github, step } = await setUp(t);
  const old = `# Reviewed changes\n${UNUSED} An old one\n`;
  const project = new Project(t, { "app.json": HARMLESS, [ACCEPT]: old });
  const stopped = await step(project.pullRequest({ "app.json": DANGEROUS }));
  assert.deepEqual([stopped.status, ruleWarnings(stopped)], [1, []]);
  assert.ok(!stopped.summary.includes(stopped.temp), "the copy's path is not shown");
  const fingerprint = stopped.report.gate.stops[0].acceptLine.slice(0, 32);

  const result = await step(project.pullRequest({ [ACCEPT]: `${old}${fingerprint} Asked @team <b>\`twice\`\n` }));
  assert.deepEqual([result.status, result.errors], [0, []]);
  assert.deepEqual(
    ruleWarnings(result).map(({ level, file, line }) => [level, file, line]),
    [["warning", ACCEPT, "3"]],
  );
  for (const text of [result.summary, github.comments[0].body]) {
    assert.match(text, /This change itself adds 1 line to `.policy-diff\/accept`/);
    assert.match(text, /Line 3 accepts `.*`: `` Asked @team <b>`twice` ``\n/);
  }
});

test("a line on the base accepts without a warning, but not one that the base only had as a comment", async (t) => {
  const { step } = await setUp(t);
  const { report } = await step(new Project(t).pullRequest({ "app.json": DANGEROUS }));
  const line = `${report.gate.stops[0].acceptLine}\n`;
  for (const [warnings, old] of [line, `# ${line}`].entries()) {
    const project = new Project(t, { "app.json": HARMLESS, reviewed: old });
    const result = await step(project.pullRequest({ "app.json": DANGEROUS, reviewed: line }), { accept: "reviewed" });
    assert.deepEqual([result.status, ruleWarnings(result).length], [0, warnings]);
  }
});

test("a line for a later change is worth a comment, in a change that is otherwise clean", async (t) => {
  const { github, step } = await setUp(t);
  const { status } = await step(new Project(t).pullRequest({ [ACCEPT]: `${UNUSED} For later\n` }));
  assert.equal(status, 0);
  assert.match(github.comments[0].body, /Line 1 matches nothing in this run: `For later`/);
});

test("a pull request may delete the accept file", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t, { "app.json": HARMLESS, reviewed: `${UNUSED} Old\n` });
  const { status, report } = await step(project.pullRequest({ reviewed: null }), { accept: "reviewed" });
  assert.deepEqual([status, report.gate.unmatched], [0, []]);
});

test("the command gets the key, and not the token", async (t) => {
  const { step } = await setUp(t);
  const folder = temporary(t);
  write(folder, { spy: `#!/bin/sh\nenv > "${folder}/env"\nexec "${COMMAND}" "$@"\n` });
  const { status } = await step(new Project(t).pullRequest({}), {
    command: join(folder, "spy"),
    key: "a long key, for this test alone",
  });
  assert.equal(status, 0);
  const env = readFileSync(join(folder, "env"), "utf8");
  assert.match(env, /^POLICY_DIFF_KEY=a long key, for this test alone$/m);
  assert.doesNotMatch(env, /INPUT_TOKEN|INPUT_KEY/);
});
