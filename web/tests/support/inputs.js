// Inputs for the tests.

import { readFileSync } from "node:fs";

export const example = (path) => readFileSync(`examples/inputs/${path}`, "utf8");

export const policy = (...Statement) => JSON.stringify({ Version: "2012-10-17", Statement }, null, 2);
export const allow = (Action, Resource = "*") => ({ Effect: "Allow", Action, Resource });
export const trust = (AWS) => policy({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS } });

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
