import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { test } from "node:test";
import { BOT } from "./support/github.js";
import { COMMAND, DANGEROUS, ENV, HARMLESS, Project, WIDER, policy } from "./support/repository.js";
import { setUp } from "./support/step.js";

test("one comment follows the pull request, down to a clean change", async (t) => {
  const { github, step } = await setUp(t);
  const project = new Project(t);
  const job = project.pullRequest({ "app.json": DANGEROUS });
  const { summary } = await step(job);
  assert.equal(github.comments[0].body.replace(/^<!-- .* -->\n/, ""), summary.slice(0, -1));
  await step(job);
  assert.equal(github.writes().length, 1, "the same text is not written again");

  await step(project.pullRequest({ "app.json": HARMLESS }));
  assert.equal(github.comments.length, 1);
  assert.doesNotMatch(github.comments[0].body, /AttachRolePolicy/);
});

test("a clean change gets a summary and no first comment", async (t) => {
  const { github, step } = await setUp(t);
  const { status, summary } = await step(new Project(t).pullRequest({ "app.json": HARMLESS.replaceAll("\n", "") }));
  assert.deepEqual([status, github.comments], [0, []]);
  assert.match(summary, /No real change/i);
});

test("comment: false leaves the API alone", async (t) => {
  const { github, step } = await setUp(t);
  const { status } = await step(new Project(t).pullRequest({ "app.json": DANGEROUS }), { comment: "false" });
  assert.deepEqual([status, github.requests], [1, []]);
});

for (const login of [BOT, "acme-app[bot]"]) {
  test(`${login} finds its own comment on a later page, past copies of the marker`, async (t) => {
    const { github, step } = await setUp(t);
    github.login = login;
    const project = new Project(t);
    await step(project.pullRequest({ "app.json": WIDER }));
    const { body } = github.comments.pop();
    github.add("someone", body);
    github.add("other-app[bot]", body);
    github.add(null, body);
    github.add(login, `Another workflow quotes it:\n${body}`);
    for (let count = 0; count < 230; count++) github.add("someone", "A remark");
    const id = github.add(login, body);
    github.requests.length = 0;

    await step(project.pullRequest({ "app.json": DANGEROUS }));
    assert.deepEqual(github.writes(), [`PATCH /api/repos/acme/infra/issues/comments/${id}`]);
  });
}

test("each label keeps its own comment", async (t) => {
  const { github, step } = await setUp(t);
  const job = new Project(t).pullRequest({ "app.json": WIDER });
  for (const label of ["prod", "", "prod --> eu", "prod"]) await step(job, { label });
  const labels = github.comments.map(({ body }) => / for `(.*)` at /.exec(body)?.[1]);
  assert.deepEqual(labels, ["prod", undefined, "prod --> eu"]);
});

for (const state of ["read-only", "down", "hanging up", "without a token"]) {
  test(`the result stands when GitHub is ${state}`, async (t) => {
    const { github, step } = await setUp(t);
    github.state = state;
    const project = new Project(t);
    for (const [expected, content] of [WIDER, DANGEROUS].entries()) {
      const inputs = state === "without a token" ? { token: "" } : {};
      const { status, annotations, summary } = await step(project.pullRequest({ "app.json": content }), inputs);
      assert.equal(status, expected);
      assert.equal(annotations.at(-1).level, "notice");
      assert.match(annotations.at(-1).message, /comment was not written/);
      assert.match(summary, /More access/);
    }
    assert.deepEqual(github.comments, []);
  });
}

test("an error replaces an earlier comment, and posts no first one", async (t) => {
  const { github, step } = await setUp(t);
  const job = new Project(t).pullRequest({ "app.json": WIDER });
  assert.equal((await step(job, { paths: "gone" })).status, 2);
  assert.deepEqual(github.comments, []);
  await step(job);
  await step(job, { paths: "gone" });
  assert.match(github.comments[0].body, /could not be reviewed.*gone/);
  assert.doesNotMatch(github.comments[0].body, /More access/);
});

for (const failOn of ["high", "never"]) {
  test(`a huge report with long notes fits whole, with fail-on: ${failOn}`, async (t) => {
    const { github, step } = await setUp(t);
    const many = (count, make) => Array.from({ length: count }, (_, index) => make(index));
    const forbid = many(12, (index) => `${"é".repeat(100)}/${index}.txt`);
    const project = new Project(t);
    const job = project.pullRequest({
      ...Object.fromEntries(
        many(900, (n) => [`${"p".repeat(80)}${n}.json`, policy(["iam:PutRolePolicy"], `arn:aws:iam::*:role/${n}*`)]),
      ),
      ...Object.fromEntries(forbid.map((path) => [path, policy(["kms:Decrypt"])])),
      ".policy-diff/accept": many(200, (n) => `${String(n).padStart(32, "a")} ${"`語".repeat(200)}\n`).join(""),
    });
    await step(job, { "fail-on": failOn, forbid: forbid.join("\n"), label: "語".repeat(500) });
    const { body } = github.comments[0];
    assert.ok(Buffer.byteLength(body) <= 65_536, `${Buffer.byteLength(body)} bytes`);
    assert.match(body, /adds 200 lines.*And \d+ more/s);

    const args = [
      `--git=${project.first}..HEAD`,
      "--format=markdown",
      `--fail-on=${failOn}`,
      "--accept=.policy-diff/accept",
    ];
    const { stdout } = spawnSync(COMMAND, [...args, ...forbid.map((path) => `--forbid=${path}`)], {
      cwd: job.cwd,
      env: ENV,
      encoding: "utf8",
    });
    assert.ok(stdout.length > 50_000, `only ${stdout.length} characters`);
    assert.ok(body.endsWith(stdout.slice(-300)));
  });
}
