// Inputs of each form that are inside the size limit, and made to take as much memory as they can.

import { SHAPES, linkedAccount } from "./accounts.js";
import { accountDump, planJson, planText } from "./large-inputs.js";
import { FULL, MIB, allow, answered, answeredOrLimited, filled, numbered, policy, refused } from "./stress-case.js";
import { times, widening } from "./stress-case.js";

/** @typedef {import("./stress-case.js").Case} Case */
/** @typedef {import("./stress-case.js").Side} Side */

/** @type {(name: string, side: (action: string) => Side) => Case} */
const widens = (name, side) => answeredOrLimited(name, "widened", widening(side));
/** @type {(name: string, text: () => string) => Case} */
const widensAlone = (name, text) => answeredOrLimited(name, "widened", () => [text()]);

/** @param {string} action */
const document = (action) => policy([allow(action)]);
/** @type {(item: string, count: number) => string} */
const list = (item, count) => `[${`${item},`.repeat(count - 1)}${item}]`;
/** @param {number} count */
const keys = (count) => `{${times(count, (index) => `"${index.toString(36)}":0`).join()}}`;

/** @param {string} value */
const planBeside = (value) => `${planJson(1).slice(0, -1)},"planned_values":${value}}`;

/** @type {(action: string, others: string[]) => string} */
const state = (action, others) => {
  const resource = (/** @type {string} */ type, /** @type {string[]} */ all) => {
    const instances = all.map((attributes, index) => `{"index_key":${index},"attributes":${attributes}}`);
    return `{"mode":"managed","type":"${type}","name":"a","instances":[${instances.join()}]}`;
  };
  const own = resource("aws_iam_policy", [JSON.stringify({ name: "a", policy: document(action) })]);
  return `{"version":4,"terraform_version":"1.11.4","lineage":"a","resources":[${own},${resource("aws_sqs_queue", others)}]}`;
};

/**
 * As Terraform prints one, with each resource four times. One resource in ten is a policy, and one policy widens.
 * @param {number} count
 */
function wholePlan(count) {
  const resources = times(count, (index) => {
    const [type, name] = [index % 10 === 0 ? "aws_iam_policy" : "aws_cloudwatch_log_group", `team_${index}`];
    const values = (/** @type {string} */ action) => ({
      ...Object.fromEntries(times(12, (place) => [`attribute_${place}`, [null, false, "STANDARD", []][place % 4]])),
      arn: `arn:aws:iam::111122223333:policy/${name}`,
      name,
      tags: { Team: name, Environment: "production" },
      ...(index % 10 === 0 && { policy: policy(times(4, (place) => allow(action, `arn:aws:s3:::${name}/${place}`))) }),
    });
    const head = { address: `${type}.${name}`, mode: "managed", type, name, provider_name: "hashicorp/aws" };
    return { head, before: values("s3:GetObject"), after: values(index === 0 ? "s3:*" : "s3:GetObject") };
  });
  const stored = (/** @type {"before" | "after"} */ side) => ({
    root_module: { resources: resources.map((own) => ({ ...own.head, values: own[side], sensitive_values: {} })) },
  });
  const configured = resources.map(({ head }) => ({ ...head, expressions: { name: { constant_value: head.name } } }));
  return JSON.stringify({
    format_version: "1.2",
    planned_values: stored("after"),
    resource_changes: resources.map(({ head, before, after }, index) => ({
      ...head,
      change: { actions: [index === 0 ? "update" : "no-op"], before, after, after_unknown: {} },
    })),
    prior_state: { format_version: "1.0", values: stored("before") },
    configuration: { root_module: { resources: configured } },
  });
}

/** @type {(action: string, name?: string) => string} */
const hclPolicy = (action, name = "a") =>
  `resource "aws_iam_policy" "${name}" {\n  name = "${name}"\n  policy = jsonencode(${document(action)})\n}\n`;
/** @type {(count: number, action: string) => string} */
const hclPolicies = (count, action) => numbered(count, (n) => hclPolicy(n === 0 ? action : "s3:GetObject", `p${n}`));
/** @type {(name: string, rest: () => string) => Case} */
const hclBeside = (name, rest) => widens(name, (action) => hclPolicy(action) + rest());

/** @type {(levels: number, width: number, action: string) => Side} */
const nestedModules = (levels, width, action) => {
  const call = (/** @type {number} */ level) =>
    `module "m" {\n  source = "../m${level + 1}"\n  for_each = toset(${JSON.stringify(times(width, String))})\n}\n`;
  const callers = times(levels, (level) => [`m${level}/main.tf`, call(level)]);
  return { ...Object.fromEntries(callers), [`m${levels}/main.tf`]: hclPolicy(action).replace('  name = "a"\n', "") };
};

/** @type {(levels: number, width: number, action: string) => string} */
const nestedBlocks = (levels, width, action) => {
  const loops = numbered(levels, (level) => `[for v${level} in range(${width}) : `);
  return `data "aws_iam_policy_document" "a" {
  dynamic "statement" {
    for_each = flatten(${loops}"${numbered(levels, (level) => `\${v${level}}-`)}"${"]".repeat(levels)})
    content {
      actions = ["${action}"]
      resources = ["arn:aws:s3:::\${statement.value}"]
    }
  }
}\n`;
};

/** @type {(count: number, action: string) => string} */
const hclSwitches = (count, action) => {
  const statement = (/** @type {number} */ n) =>
    `var.on${n} ? [${JSON.stringify(allow(n === count - 1 ? action : "s3:GetObject", `arn:aws:s3:::b${n}/*`))}] : []`;
  return `${numbered(count, (n) => `variable "on${n}" {\n  type = bool\n}\n`)}resource "aws_iam_policy" "a" {
  policy = jsonencode({ Version = "2012-10-17", Statement = concat(${times(count, statement).join(", ")}) })
}\n`;
};

/** @type {(action: string, rest?: string) => string} */
const template = (action, rest = "") =>
  `Resources:\n  A:\n    Type: AWS::IAM::ManagedPolicy\n    Properties:\n      PolicyDocument: ${document(action)}\n${rest}`;

/** @type {(count: number, action: string) => string} */
const templateSwitches = (count, action) => {
  const named = (/** @type {string} */ start, /** @type {(n: number) => object} */ value) =>
    Object.fromEntries(times(count, (n) => [start + n, value(n)]));
  const Statement = times(count, (n) => ({
    "Fn::If": [`On${n}`, allow(n === 0 ? action : "s3:GetObject", `arn:aws:s3:::b${n}/*`), { Ref: "AWS::NoValue" }],
  }));
  return JSON.stringify({
    Parameters: named("P", () => ({ Type: "String" })),
    Conditions: named("On", (n) => ({ "Fn::Equals": [{ Ref: `P${n}` }, "yes"] })),
    Resources: { A: { Type: "AWS::IAM::ManagedPolicy", Properties: { PolicyDocument: { Statement } } } },
  });
};

/** @param {string} path */
const patch = (path) =>
  `--- a/${path}\n+++ b/${path}\n@@ -1,3 +1,3 @@\n {\n-  "Statement": ${JSON.stringify(allow("s3:GetObject"))}\n+  "Statement": ${JSON.stringify(allow("s3:*"))}\n }\n`;

/** @param {number} count */
const cdkDiff = (count) => `Stack app
IAM Statement Changes
┌───┬──────────┬────────┬────────┬───────────┬───────────┐
│   │ Resource │ Effect │ Action │ Principal │ Condition │
${numbered(count, (n) => `├───┼───┼───┼───┼───┼───┤\n│ + │ * │ Allow │ s3:* │ AWS:\${Role${n}} │ │\n`)}└───┴───┴───┴───┴───┴───┘
`;

/** @type {(action: string, count: number) => string} */
const snapshot = (action, count) => `// Jest Snapshot v1, https://goo.gl/fbAQLP

exports[\`stack 1\`] = \`
{
  "Metadata": [
${"0,\n".repeat(count)}  ],
  "Resources": {
    "A": {
      "Properties": {
        "PolicyDocument": {
          "Statement": {
            "Action": "${action}",
            "Effect": "Allow",
            "Resource": "*",
          },
        },
      },
      "Type": "AWS::IAM::ManagedPolicy",
    },
  },
}
\`;
`;

/** @type {(count: number, file: (index: number) => [string, string]) => Side} */
const folder = (count, file) => Object.fromEntries(times(count, file));

/**
 * Each form at the size limit, and at sizes just inside the limits on values, where it takes the most.
 * @type {Case[]}
 */
export const INPUTS = [
  ...[240_000, 1_000_000, 8_000_000].map((count) =>
    answeredOrLimited(`policy-of-${count}-new-actions`, "mixed", () =>
      ["G", "P"].map((verb) => policy([allow(times(count, (index) => `s3:${verb}${index}`))])),
    ),
  ),
  ...[15, 100].map((size) =>
    answeredOrLimited(`policy-of-a-${size}-mib-pattern`, "widened", () =>
      ["", "*"].map((end) => policy([allow("s3:GetObject", `arn:aws:s3:::${filled("abc/", size * MIB)}${end}`)])),
    ),
  ),
  answeredOrLimited("policies-all-new", "mixed", () =>
    ["Get", "Put"].map((verb) =>
      folder(400, (n) => [`${n}.json`, policy(times(1000, (place) => allow(`s3:${verb}${place}`, `${verb}${n}`)))]),
    ),
  ),
  answeredOrLimited("policies-gaining-every-action", "widened", () =>
    ["s3:GetObject", "*"].map((action) =>
      folder(3000, (n) => [`${n}.json`, policy([allow("s3:ListBucket", `arn:aws:s3:::b${n}`), allow(action)])]),
    ),
  ),

  widensAlone("plan-numbers", () => planBeside(list("0", 60e6))),
  widensAlone("plan-numbers-9m", () => planBeside(list("0", 9_900_000))),
  widensAlone("plan-keys-5m", () => planBeside(keys(4_900_000))),
  widensAlone("plan-small-objects", () => planBeside(list(keys(900), 11_000))),
  answered("plan-of-100-mb", "widened", () => [wholePlan(44_000)]),
  ...[35_000, 100_000].map((count) => widensAlone(`plan-policies-${count}`, () => planJson(count))),
  widensAlone("plan-text-35000", () => planText(35_000)),
  widensAlone("plan-text-blank-lines", () => planText(1) + filled("\n")),
  ...[1_500_000, 3_000_000].map((count) =>
    widensAlone(`plan-text-items-${count}`, () =>
      planText(1).replace("      ~ policy", `      + ports = [\n${"+ 1,\n".repeat(count)}        ]\n$&`),
    ),
  ),
  refused("plan-log", () => [filled('{"@level":"info","@module":"terraform.ui","type":"log"}\n')]),

  ...[250_000, 1_500_000, 3_000_000].map((count) =>
    widens(`state-resources-${count}`, (action) => state(action, Array(count).fill("{}"))),
  ),
  widens("state-long-string", (action) => state(action, [`{"policy":"${list("0", 60e6)}"}`])),
  widens("state-many-strings", (action) => state(action, Array(600).fill(`{"policy":"${list("0", 100_000)}"}`))),
  answered("dumps-32000", "widened", () => [accountDump(32_000, "before"), accountDump(32_000, "after")]),
  answeredOrLimited("dumps-75000", "widened", () => [accountDump(75_000, "before"), accountDump(75_000, "after")]),
  ...SHAPES.filter(({ name }) => name === "All to all").flatMap((shape) => [
    answered("roles-dense-2000", "widened", () => [false, true].map((edit) => linkedAccount(shape, 2000, edit))),
    answeredOrLimited("roles-dense-30000", "widened", () => [false, true].map((e) => linkedAccount(shape, 30_000, e))),
  ]),
  answered("roles-dense-by-name", "widened", () => {
    /** @type {(index: number, count: number) => string[]} */
    const assumes = (index, count) =>
      times(count, (n) => `arn:aws:iam::111122223333:role/team-${n}`).filter((_, n) => n !== index);
    return [false, true].map((edit) => linkedAccount({ name: "", assumes }, 500, edit));
  }),
  widens("policy-list", (action) => list(document(action), 1_000_000)),
  widens("policy-escaped", (action) => JSON.stringify(document(action).replace('"*"', list("0", 60e6)))),

  refused("only-tiny-lines", () => times(2, () => filled("a\n"))),
  refused("only-words", () => times(2, () => filled("a "))),
  widens("policy-and-newlines", (action) => document(action) + filled("\n")),

  ...[200_000, 1_300_000].map((count) =>
    hclBeside(`hcl-resources-${count}`, () =>
      numbered(
        count,
        (n) => `resource "aws_s3_bucket" "b${n}" {\n  bucket = "bucket-${n}"\n  tags = { Team = "t${n}" }\n}\n`,
      ),
    ),
  ),
  ...[80_000, 500_000].map((count) =>
    hclBeside(`hcl-empty-resources-${count}`, () => numbered(count, (n) => `resource "aws_vpc" "b${n}" {}\n`)),
  ),
  answered(
    "hcl-policies-20000",
    "widened",
    widening((action) => hclPolicies(20_000, action)),
  ),
  widens("hcl-policies-60000", (action) => hclPolicies(60_000, action)),
  ...[2_400_000, 60e6].map((count) =>
    hclBeside(`hcl-numbers-${count}`, () => `locals {\na = ${list("0", count)}\n}\n`),
  ),
  hclBeside("hcl-lists", () => `locals {\na = ${list("[[0]]", 800_000)}\n}\n`),
  hclBeside("hcl-references", () => `locals {\na = [${numbered(600_000, (n) => `f(var.a${n}),`)}]\n}\n`),
  hclBeside("hcl-blocks", () => filled("a {}\n")),
  hclBeside("hcl-interpolations", () => `locals {\na = "${filled("${1}")}"\n}\n`),
  hclBeside("hcl-heredoc", () => `locals {\na = <<-E\n${filled(" a\n")}E\n}\n`),
  ...[6, 60].map((size) =>
    hclBeside(`hcl-split-${size}-mib`, () => `locals {\na = split("", "${filled("a", size * MIB)}")\n}\n`),
  ),
  hclBeside("hcl-jsondecode", () => `locals {\na = jsondecode("${list("0", 4_500_000)}")\n}\n`),
  hclBeside("hcl-count", () => `resource "aws_iam_role" "a" {\n  count = 3000000\n}\n${filled("#".repeat(99) + "\n")}`),
  ...[1_000_000, 60e6].map((count) =>
    widens(`tf-json-${count}`, (action) => {
      const resource = JSON.stringify({ aws_iam_policy: { a: { policy: document(action) } } });
      return `{"resource":${resource},"locals":{"a":${list("0", count)}}}`;
    }),
  ),
  answered(
    "hcl-conditions-40",
    "widened",
    widening((action) => hclSwitches(40, action)),
  ),
  answered(
    "hcl-loops-3-deep",
    "widened",
    widening((action) => nestedBlocks(3, 10, action)),
  ),
  widens("hcl-loops-8-deep", (action) => nestedBlocks(8, 100, action)),
  answered(
    "module-for-each-3-deep",
    "widened",
    widening((action) => nestedModules(3, 10, action)),
  ),
  widens("module-for-each-10-deep", (action) => nestedModules(10, 30, action)),
  ...[1, 8].map((calls) =>
    widens(`module-calls-itself-${calls}`, (action) => ({
      "main.tf": 'module "a" {\n  source = "./a"\n}\n',
      "a/main.tf": hclPolicy(action) + numbered(calls, (n) => `module "m${n}" {\n  source = "../a"\n}\n`),
    })),
  ),

  ...[4_900_000, 30e6].map((count) =>
    widens(`yaml-items-${count}`, (action) => template(action, `Metadata:\n${"- 0\n".repeat(count)}`)),
  ),
  widens("yaml-flow", (action) => template(action, `Metadata:\n- ${list("0", 60e6)}\n`)),
  widens("yaml-mappings", (action) => template(action, `Metadata:\n${"- a: b\n".repeat(1_600_000)}`)),
  widens("yaml-documents", (action) => template(action, filled("---\na\n"))),
  ...[200_000, 2_000_000].map((count) =>
    widens(`template-resources-${count}`, (action) =>
      template(
        action,
        numbered(count, (n) => `  Q${n}:\n    Type: AWS::SQS::Queue\n`),
      ),
    ),
  ),
  widens("template-functions", (action) => {
    const functions = numbered(100_000, (n) => `  F${n}:\n    Type: AWS::Serverless::Function\n    Properties: {}\n`);
    return `Transform: AWS::Serverless-2016-10-31\n${template(action, functions)}`;
  }),
  answered(
    "template-conditions-40",
    "widened",
    widening((action) => templateSwitches(40, action)),
  ),
  widens("template-nests-itself", (action) => ({
    "a.yaml": template(
      action,
      numbered(8, (n) => `  S${n}:\n    Type: AWS::CloudFormation::Stack\n    Properties: {TemplateURL: a.yaml}\n`),
    ),
  })),
  ...[700_000, 40e6].map((count) => widens(`jest-${count}`, (action) => snapshot(action, count))),

  ...[20_000, 500_000].map((count) =>
    widensAlone(`diff-files-${count}`, () => numbered(count, (n) => patch(`${n}.json`))),
  ),
  ...[3_000_000, 40e6].map((count) =>
    widensAlone(`diff-lines-${count}`, () => {
      const prose = `--- a/a.md\n+++ b/a.md\n@@ -0,0 +1,${count} @@\n${"+a\n".repeat(count)}`;
      return patch("a.json") + prose;
    }),
  ),
  widensAlone("diff-actions", () => {
    const added = numbered(3_000_000, (n) => `+    "s3:G${n}",\n`);
    return `--- a/a.json\n+++ b/a.json\n@@ -5,4 +5,3000004 @@\n   "Effect": "Allow",\n   "Action": [\n${added}     "s3:A"\n   ],\n`;
  }),
  ...[10_000, 900_000].map((count) => widensAlone(`cdk-rows-${count}`, () => cdkDiff(count))),

  widens("folder-of-large-policies", (action) => folder(3, (n) => [`${n}.json`, document(action) + filled(" ")])),
  widens("folder-of-large-source", (action) =>
    folder(8, (n) => [`${n}.tf`, `${hclPolicy(action, `p${n}`)}locals {\na${n} = ${list("0", 2e6)}\n}\n`]),
  ),
  widens("folder-of-roots", (action) => folder(40, (n) => [`r${n}/main.tf`, hclPolicies(10_000, action)])),
  widens("folder-of-empty-resources", (action) =>
    folder(40, (n) => [
      `r${n}/main.tf`,
      hclPolicy(action) + numbered(10_000, (own) => `resource "aws_vpc" "b${own}" {}\n`),
    ]),
  ),
  widens("folder-of-unknown-values", (action) =>
    folder(40, (n) => [
      `r${n}/main.tf`,
      `${hclPolicy(action)}resource "aws_iam_role" "a" {\n  assume_role_policy = f(${list("0", 1e6)})\n}\n`,
    ]),
  ),
  answered(
    "folder-sharing-a-module",
    "widened",
    widening((action) => ({
      ...Object.fromEntries(times(300, (n) => [`r${n}/main.tf`, 'module "a" {\n  source = "../shared"\n}\n'])),
      "shared/main.tf": hclPolicies(100, action),
    })),
  ),
  widens("folder-of-tiny-lines", (action) => ({ "a.json": document(action), "a.txt": action + filled("\na", FULL) })),
  widens("folder-of-variables", (action) => ({ "a.json": document(action), "a.hcl": action + filled("\na", FULL) })),
  widens("folder-with-an-oversize-file", (action) => ({ "policy.txt": document(action) + filled(" ", 129 * MIB) })),
];
