// scripts/pre-commit-hook, called as pre-commit calls it.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { test } from "node:test";
import {
  COMMAND,
  DANGEROUS,
  ENV,
  HARMLESS,
  Project,
  ROOT,
  WIDER,
  git,
  temporary,
  write,
} from "./support/repository.js";

const HOOK = join(ROOT, "scripts/pre-commit-hook");

function hook({ work }, args = [], env = {}) {
  const PATH = `${dirname(COMMAND)}:${ENV.PATH}`;
  return spawnSync(HOOK, ["installed", ...args], { cwd: work, env: { ...ENV, PATH, ...env }, encoding: "utf8" });
}

function stage({ work }, files) {
  write(work, files);
  git(work, "add", "--", ...Object.keys(files));
}

test("only what is staged counts", (t) => {
  const project = new Project(t);
  stage(project, { "app.json": WIDER });
  write(project.work, { "app.json": DANGEROUS, "untracked.json": DANGEROUS });
  const { status, stdout } = hook(project);
  assert.equal(status, 0);
  assert.match(stdout, /DescribeRouteTables/);

  stage(project, { "app.json": DANGEROUS });
  write(project.work, { "app.json": HARMLESS });
  assert.equal(hook(project).status, 1);
});

test("a first commit, and its push, are compared with nothing", (t) => {
  const project = new Project(t, null);
  stage(project, { "app.json": DANGEROUS });
  assert.equal(hook(project).status, 1);
  project.commit("main");
  assert.equal(hook(project).status, 0);
  assert.equal(hook(project, [], { PRE_COMMIT_LOCAL_BRANCH: "refs/heads/main" }).status, 1);
});

test("--from-ref compares from the merge base", (t) => {
  const project = new Project(t);
  project.commit("topic", { "app.json": WIDER });
  project.commit("main", { "other.json": DANGEROUS });
  const { status, stdout } = hook(project, [], { PRE_COMMIT_FROM_REF: "main", PRE_COMMIT_TO_REF: "topic" });
  assert.equal(status, 0);
  assert.match(stdout, /DescribeRouteTables/);
  assert.doesNotMatch(stdout, /AttachRolePolicy/);
});

test("args replace only the defaults that they name", (t) => {
  const project = new Project(t);
  stage(project, { "app.json": WIDER });
  assert.equal(hook(project, ["--account", "111122223333"]).status, 0);
  const { status, stdout } = hook(project, ["--fail-on", "more-access", "--format=json"]);
  assert.equal(status, 1);

  write(project.work, { ".policy-diff/accept": JSON.parse(stdout).gate.stops[0].acceptLine, other: "# None\n" });
  assert.equal(hook(project, ["--fail-on=more-access"]).status, 0);
  assert.equal(hook(project, ["--fail-on=more-access", "--accept", "other"]).status, 1);
});

test("the command is built once, in the hook's own clone", (t) => {
  const [project, clone] = [new Project(t), temporary(t)];
  write(clone, {
    "scripts/pre-commit-hook": readFileSync(HOOK, "utf8"),
    "tools/cargo": `#!/bin/sh\necho "$1" >> calls\nmkdir -p target/hook/bin && cp "${COMMAND}" target/hook/bin\n`,
  });
  stage(project, { "app.json": DANGEROUS });
  const options = { cwd: project.work, env: { ...ENV, PATH: `${clone}/tools:${ENV.PATH}` } };
  const run = () => spawnSync(join(clone, "scripts/pre-commit-hook"), ["build"], options).status;
  assert.deepEqual([run(), run(), readFileSync(join(clone, "calls"), "utf8")], [1, 1, "install\n"]);
});
