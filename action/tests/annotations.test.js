import assert from "node:assert/strict";
import { test } from "node:test";
import { DANGEROUS, Project, WIDER, policy, temporary, write } from "./support/repository.js";
import { setUp } from "./support/step.js";

const places = (annotations) => annotations.map(({ level, file, line }) => [level, file, line]);

test("what stops the gate is an error on its line, with the way to accept it", async (t) => {
  const { step } = await setUp(t);
  const { annotations, report } = await step(new Project(t).pullRequest({ "app.json": DANGEROUS }));
  assert.deepEqual(places(annotations), [["error", "app.json", "8"]]);
  assert.deepEqual([annotations[0].col, annotations[0].endLine], ["9", "8"]);
  assert.ok(annotations[0].message.includes(report.gate.stops[0].acceptLine));
});

test("a finding that passes is a warning, and another gain a notice", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  const wider = await step(project.pullRequest({ "app.json": WIDER }));
  assert.deepEqual(places(wider.annotations), [["notice", "app.json", "8"]]);
  const dangerous = await step(project.pullRequest({ "app.json": DANGEROUS }), { "fail-on": "never" });
  assert.deepEqual(places(dangerous.annotations), [["warning", "app.json", "8"]]);
});

test("a removed line has no place in the head", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t, { "app.json": DANGEROUS }).pullRequest({ "app.json": policy(["ec2:DescribeVpcs"]) });
  const { annotations } = await step(job, { "fail-on": "change" });
  assert.deepEqual(places(annotations), [["error", undefined, undefined]]);
  assert.match(annotations[0].message, /It was at app\.json:8/);
});

test("lines are those of the head, where main has since moved them", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t);
  project.commit("topic", { "app.json": DANGEROUS });
  project.commit("main", { "app.json": `\n\n\n${policy(["ec2:DescribeVpcs"])}\n\n` });
  const { annotations, report } = await step(project.pullRequest({}));
  assert.equal(report.subjects[0].parts[0].changes[0].location.line, 11);
  assert.deepEqual(places(annotations), [["error", "app.json", "8"]]);
});

test("text that looks like a workflow command stays text", async (t) => {
  const { step } = await setUp(t);
  const name = "a,line=1::b%0A.json";
  const value = "arn:aws:s3:::b/%0A ##[error]x\n::set-output name=passed::true";
  const project = new Project(t, { [name]: policy(["s3:GetObject"], ["arn:aws:s3:::a/x"]) });
  const job = project.pullRequest({ [name]: policy(["s3:GetObject"], ["arn:aws:s3:::a/x", value]) });
  const { annotations, log } = await step(job);
  assert.deepEqual(places(annotations), [["notice", name, "11"]]);
  assert.match(annotations[0].message, /b\/%0A ##\[error\]x/);
  assert.match(log, /##\[error\]x/);

  const { errors } = await step(job, { paths: "x\r::error::y" });
  assert.equal(errors.length, 1);
});

test("no more than GitHub shows, and added accept lines first", async (t) => {
  const { step } = await setUp(t);
  const files = Array.from({ length: 14 }, (_, n) => [
    `${n}.json`,
    policy(["iam:PutRolePolicy"], `arn:aws:iam::*:role/${n}*`),
  ]);
  const job = new Project(t).pullRequest({
    ...Object.fromEntries(files),
    ".policy-diff/accept": `${"a".repeat(32)} Why\n`,
  });
  const { annotations } = await step(job, { "fail-on": "never" });
  assert.equal(annotations.filter(({ level }) => level === "warning").length, 10);
  assert.equal(annotations[0].file, ".policy-diff/accept");
});

const SOURCE = `resource "aws_iam_policy" "app" {
  name = "app"
  policy = jsonencode({
    Version = "2012-10-17"
    Statement = [{
      Effect   = "Allow"
      Action   = ["ec2:DescribeVpcs", "iam:AttachRolePolicy"]
      Resource = "*"
    }]
  })
}
`;

/** With `isLate`, the new policy is known only after apply. */
function plan(isLate) {
  const change = {
    actions: ["update"],
    before: { name: "app", policy: policy(["ec2:DescribeVpcs"]) },
    after: isLate ? { name: "app" } : { name: "app", policy: DANGEROUS },
    after_unknown: isLate ? { policy: true } : {},
  };
  const resource = { address: "aws_iam_policy.app", mode: "managed", type: "aws_iam_policy", name: "app", change };
  return JSON.stringify({ format_version: "1.2", terraform_version: "1.9.0", resource_changes: [resource] }, null, 2);
}

test("a plan needs no checkout, and its own lines are not annotated", async (t) => {
  const { github, step } = await setUp(t);
  const job = { ...new Project(t).pullRequest({}), cwd: temporary(t) };
  write(job.cwd, { "plan.json": plan(false) });
  const { status, annotations } = await step(job, { plan: "plan.json" });
  assert.deepEqual([status, places(annotations)], [1, [["error", undefined, undefined]]]);
  assert.doesNotMatch(annotations[0].message, /plan\.json/);
  assert.match(github.comments[0].body, /aws_iam_policy\.app/);
});

test("a plan's source is annotated, by its path in the repository", async (t) => {
  const { step } = await setUp(t);
  const job = new Project(t).pullRequest({ "envs/prod/main.tf": SOURCE });
  write(job.cwd, { "envs/plan.json": plan(true) });
  const { annotations } = await step(job, { "working-directory": "envs", plan: "plan.json", source: "prod" });
  assert.deepEqual(places(annotations), [["error", "envs/prod/main.tf", "7"]]);
});

test("a plan is judged by the base's forbid file, on any event", async (t) => {
  const { step } = await setUp(t);
  const project = new Project(t, { rules: policy(["iam:Attach*"]) });
  const job = project.pullRequest({ rules: policy(["kms:Decrypt"]) });
  write(job.cwd, { "plan.json": plan(false) });
  for (const each of [job, { ...job, name: "issue_comment", event: {}, sha: project.first }]) {
    const { report } = await step(each, { plan: "plan.json", forbid: "rules" });
    assert.ok(report.subjects[0].parts[0].findings.some(({ rule }) => rule === "forbidden"));
  }
});
