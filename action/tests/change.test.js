// What each event and kind of checkout compares.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { DANGEROUS, HARMLESS, Project, ROOT, WIDER, git, temporary } from "./support/repository.js";
import { DEFAULTS, MANIFEST, setUp } from "./support/step.js";

const ZERO = "0".repeat(40);

const edits = ({ report }) =>
  report.subjects
    .flatMap(({ parts }) => parts.flatMap(({ changes }) => changes))
    .map(({ op, value }) => `${op} ${value}`);
const ONLY_OWN = ["added ec2:DescribeRouteTables"];

test("a dangerous pull request fails, with outputs, a summary and a log", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t).pullRequest({ "app.json": DANGEROUS });
  const { status, outputs, report, summary, log } = await step(job);
  assert.deepEqual([status, outputs.verdict, outputs.passed, report.gate.failOn], [1, "widened", "false", "high"]);
  assert.equal(JSON.parse(readFileSync(outputs.sarif, "utf8")).version, "2.1.0");
  assert.match(summary, /iam:AttachRolePolicy/);
  assert.match(log, /iam:AttachRolePolicy/);
  assert.equal(git(job.cwd, "status", "--porcelain"), "");
});

test("fail-on, allow-unknown, account and paths reach the command", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t).pullRequest({ "app.json": WIDER, "my infra/main.tf": 'resource "aws_iam_role" "a" {' });
  assert.equal((await step(job)).status, 1);
  assert.equal((await step(job, { "allow-unknown": "true" })).status, 0);
  assert.equal((await step(job, { paths: "app.json" })).outputs.passed, "true");
  assert.equal((await step(job, { paths: "app.json\nmy infra\n" })).status, 1);
  assert.equal((await step(job, { paths: "app.json", "fail-on": "more-access" })).status, 1);
  assert.equal((await step(job, { "working-directory": "my infra", paths: "../app.json" })).status, 0);
  assert.match((await step(job, { account: "12" })).errors[0].message, /12/);
});

test("inputs that make no sense are errors", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t).pullRequest({ "app.json": WIDER });
  for (const [inputs, expected] of [
    [{ "fail-on": "hihg" }, /hihg/],
    [{ "allow-unknown": "yes" }, /true or false/],
    [{ source: "." }, /source goes with plan/],
    [{ plan: "plan.json", paths: "a" }, /cannot go with plan/],
    [{ plan: "missing.json" }, /missing\.json/],
    [{ paths: "--fail-on=never" }, /--fail-on=never/],
    [{ command: "no-such-program" }, /no-such-program/],
  ]) {
    const { status, errors, outputs } = await step(job, inputs);
    assert.deepEqual([status, outputs], [2, { passed: "false" }]);
    assert.match(errors[0].message, expected);
  }
});

for (const at of ["merge", "head", "base"]) {
  test(`with the ${at} checked out, what landed on main meanwhile is no part of the change`, async (t) => {
    const { step } = await setUp(t);
    const project = new Project(t);
    project.commit("topic", { "app.json": WIDER });
    project.commit("main", { "other.json": DANGEROUS });
    // The event's base lags behind the merge commit's.
    const result = await step(project.pullRequest({}, { at, base: at === "merge" ? project.first : undefined }));
    assert.deepEqual([result.status, edits(result)], [0, ONLY_OWN]);
  });
}

test("a head that merged main is not taken for GitHub's merge commit", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  project.commit("topic", { "app.json": WIDER });
  const base = project.commit("main", { "other.json": DANGEROUS });
  git(project.work, "switch", "topic");
  git(project.work, "merge", "--message=Merge", "main");
  const sha = git(project.work, "rev-parse", "HEAD");
  const event = { pull_request: { number: 7, base: { sha: base }, head: { sha } } };
  assert.deepEqual(edits(await step({ name: "pull_request", event, sha, cwd: project.checkOut(sha) })), ONLY_OWN);
});

test("a long branch is fetched as far as its merge base", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  project.commit("topic", { "app.json": WIDER });
  for (let count = 0; count < 60; count++) project.commit("topic");
  project.commit("main", { "other.json": DANGEROUS });
  assert.deepEqual(edits(await step(project.pullRequest({}, { at: "head" }))), ONLY_OWN);
});

test("a full clone stays one", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  project.commit("topic", { "app.json": WIDER });
  project.commit("main", { "other.json": DANGEROUS });
  const job = project.pullRequest({}, { at: "head", shallow: false });
  assert.deepEqual(edits(await step(job)), ONLY_OWN);
  assert.equal(git(job.cwd, "rev-parse", "--is-shallow-repository"), "false");
});

test("the token fetches where the checkout kept no credentials", async (t) => {
  const { github, step } = await setUp(t);
  const project = new Project(t);
  const job = project.pullRequest({ "app.json": WIDER });
  github.origin = project.origin;
  git(job.cwd, "remote", "set-url", "origin", `${github.url}/acme/infra.git`);
  const without = await step(job, { token: "" });
  assert.equal(without.status, 2);
  assert.match(without.errors[0].message, /Could not fetch/);
  assert.deepEqual(edits(await step(job)), ONLY_OWN);
  assert.doesNotMatch(git(job.cwd, "config", "--list"), /extraheader/);
});

test("a push compares all of its commits, and writes no comment", async (t) => {
  const { github, step } = await setUp(t);
  const project = new Project(t);
  project.commit("main", { "app.json": WIDER });
  assert.deepEqual(edits(await step(project.push("main", project.first, project.commit("main")))), ONLY_OWN);
  assert.deepEqual(github.requests, []);
});

test("a new branch, or a forced push whose old commit is gone, is compared with the default branch", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  project.commit("topic", { "app.json": WIDER });
  const after = project.commit("topic");
  project.commit("main", { "other.json": DANGEROUS });
  for (const before of [ZERO, "1".repeat(40)]) {
    assert.deepEqual(edits(await step(project.push("topic", before, after))), ONLY_OWN);
  }
});

test("a repository's first push is compared with nothing", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t, { "app.json": DANGEROUS });
  const result = await step(project.push("main", ZERO, project.commit("main")));
  assert.equal(result.status, 1);
  assert.ok(edits(result).includes("added iam:AttachRolePolicy"));
});

test("a merge group is compared with its base", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t, { "app.json": HARMLESS, "other.json": DANGEROUS });
  const sha = project.commit("queue", { "app.json": WIDER });
  const event = { merge_group: { base_sha: project.first, head_sha: sha } };
  assert.deepEqual(edits(await step({ name: "merge_group", event, sha, cwd: project.checkOut(sha) })), ONLY_OWN);
});

test("with nothing to compare, it says what is missing", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t).pullRequest({});
  assert.match((await step({ ...job, name: "schedule", event: {} })).errors[0].message, /Give a plan/);
  assert.match((await step({ ...job, cwd: temporary(t) })).errors[0].message, /needs actions\/checkout/);
});

test("the page on the action lists each input and output", () => {
  const page = readFileSync(join(ROOT, "docs/github-action.md"), "utf8");
  const names = [...MANIFEST.matchAll(/^ {2}([\w-]+):$/gm)].map(([, name]) => name);
  assert.ok(names.length > Object.keys(DEFAULTS).length);
  for (const name of names) assert.ok(page.includes(`\n| \`${name}\` |`), name);
});
