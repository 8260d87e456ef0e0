// Inputs for the tests.

import { readFileSync } from "node:fs";

export const example = (path) => readFileSync(`examples/inputs/${path}`, "utf8");

export const policy = (...Statement) => JSON.stringify({ Version: "2012-10-17", Statement }, null, 2);
export const allow = (Action, Resource = "*") => ({ Effect: "Allow", Action, Resource });
export const trust = (AWS) => policy({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS } });

/** `ci` may newly assume `deploy`, which `admin` trusts. */
export const NEW_PATH = ["before", "after"].map((side) => example(`path-to-administrator/${side}.tf`));

export const READ = policy(allow("s3:GetObject"));
export const READ_AND_DELETE = policy(allow(["s3:DeleteObject", "s3:GetObject"]));

/** `terraform show -json` for updates of `[type, name, before, after, sensitive?]`. */
export function planJson(updates) {
  const resource_changes = updates.map(([type, name, before, after, sensitive = {}]) => ({
    address: `${type}.${name}`,
    mode: "managed",
    type,
    name,
    change: {
      actions: ["update"],
      before,
      after,
      after_unknown: {},
      before_sensitive: sensitive,
      after_sensitive: sensitive,
    },
  }));
  return JSON.stringify({ format_version: "1.2", terraform_version: "1.11.0", resource_changes });
}

/** A plan whose one policy is not known until apply, and the source that shows it to gain s3:DeleteObject. */
export function latePlan() {
  const plan = JSON.parse(planJson([["aws_iam_policy", "app", { name: "app", policy: READ }, { name: "app" }]]));
  plan.resource_changes[0].change.after_unknown = { policy: true };
  const source = {
    files: { "main.tf": `resource "aws_iam_policy" "app" {\npolicy = jsonencode(${READ_AND_DELETE})\n}` },
  };
  return { plan: JSON.stringify(plan), source };
}

/** A plan that only reorders `count` policies, but for `aws_iam_policy.service_27`, which gains iam:PassRole. */
export function bigPlan(count = 40) {
  const [first, ...rest] = ["s3:GetObject", "s3:ListBucket", "s3:PutObject"];
  const names = Array.from({ length: count }, (_, index) => `service_${index}`);
  const gained = (name) => (name === "service_27" ? ["iam:PassRole"] : []);
  const logGroups = names.slice(0, 5);

  const json = planJson([
    ...logGroups.map((name) => [
      "aws_cloudwatch_log_group",
      name,
      { retention_in_days: 30 },
      { retention_in_days: 90 },
    ]),
    ...names.map((name) => [
      "aws_iam_policy",
      name,
      { name, policy: policy(allow([first, ...rest])) },
      { name, policy: policy(allow([...rest, first, ...gained(name)])) },
    ]),
  ]);

  const update = (type, name, body) =>
    `  # ${type}.${name} will be updated in-place\n  ~ resource "${type}" "${name}" {\n${body}\n    }\n`;
  const items = (sign, actions) => actions.map((action) => `${" ".repeat(26)}${sign} "${action}",\n`).join("");
  const reorder = (name) => `      ~ policy = jsonencode(
          ~ {
              ~ Statement = [
                  ~ {
                      ~ Action   = [
${items("-", [first])}${items(" ", rest)}${items("+", [first, ...gained(name)])}                        ]
                        # (2 unchanged attributes hidden)
                    },
                ]
                # (1 unchanged attribute hidden)
            }
        )
        # (6 unchanged attributes hidden)`;
  const text = [
    "Terraform will perform the following actions:\n",
    ...logGroups.map((name) => update("aws_cloudwatch_log_group", name, "      ~ retention_in_days = 30 -> 90")),
    ...names.map((name) => update("aws_iam_policy", name, reorder(name))),
    `Plan: 0 to add, ${count + logGroups.length} to change, 0 to destroy.\n`,
  ].join("\n");
  return { json, text };
}

export const WILDCARD = [policy(allow("s3:PutObject")), policy(allow("s3:Put*"))];
export const [UNIQUE_ID, ROLE] = ["AROAEXAMPLE7CONTRACT2", "arn:aws:iam::111122223333:role/ci"];

export const SECRET_PLAN = planJson([
  ["aws_iam_policy", "p", { policy: READ }, { policy: READ_AND_DELETE }],
  ["aws_db_instance", "main", { password: "old" }, { password: "hunter2" }, { password: true }],
]);

/** Terraform source in which the policy `name` starts on line 61. */
export const terraform = (name, ...actions) =>
  `${"# A line\n".repeat(60)}resource "aws_iam_policy" "${name}" {
  name = "${name}"
  policy = jsonencode({
    Statement = [{
      Effect   = "Allow"
      Resource = "*"
      Action = [
${actions.map((action) => `        "${action}",\n`).join("")}      ]
    }]
  })
}
`;

/** Two versions of a repository: app.tf gains an action on line 69, ci.tf loses one, and notes.md is new. */
export const REPOSITORY = [
  {
    "README.md": "Ours",
    "iam/app.tf": terraform("app", "s3:GetObject"),
    "iam/ci.tf": terraform("ci", "sqs:SendMessage", "sqs:PurgeQueue"),
  },
  {
    "README.md": "Ours",
    "iam/app.tf": terraform("app", "s3:GetObject", "iam:AttachRolePolicy"),
    "iam/ci.tf": terraform("ci", "sqs:SendMessage"),
    "notes.md": "New",
  },
];
