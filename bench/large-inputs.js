// Plans and account dumps of any size. Where policies change, one in ten gains an action, the rest are reordered.

/** @typedef {"before" | "after"} Side */

const ACCOUNT = "111122223333";

/** @param {number} count */
const indices = (count) => [...Array(count).keys()];

/**
 * @param {number} index
 * @param {Side} side
 */
function actions(index, side) {
  if (side === "before") return ["s3:GetObject", "s3:ListBucket", "s3:PutObject"];
  return index % 10 === 0
    ? ["s3:GetObject", "s3:ListBucket", "s3:PutObject", "s3:DeleteObject"]
    : ["s3:ListBucket", "s3:PutObject", "s3:GetObject"];
}

/**
 * @param {number} index
 * @param {Side} side
 */
const policy = (index, side) => ({
  Version: "2012-10-17",
  Statement: [
    { Effect: "Allow", Action: actions(index, side), Resource: `arn:aws:s3:::team-${index}/*` },
    { Effect: "Allow", Action: "logs:PutLogEvents", Resource: `arn:aws:logs:*:${ACCOUNT}:log-group:team-${index}:*` },
  ],
});

/** @param {number} count */
export function planJson(count) {
  const values = (/** @type {number} */ index, /** @type {Side} */ side) => ({
    arn: `arn:aws:iam::${ACCOUNT}:policy/team-${index}`,
    name: `team-${index}`,
    policy: JSON.stringify(policy(index, side)),
  });
  const resource_changes = indices(count).map((index) => ({
    address: `aws_iam_policy.team_${index}`,
    mode: "managed",
    type: "aws_iam_policy",
    name: `team_${index}`,
    change: { actions: ["update"], before: values(index, "before"), after: values(index, "after"), after_unknown: {} },
  }));
  return JSON.stringify({ format_version: "1.2", terraform_version: "1.11.4", resource_changes });
}

/** @param {number} count */
export function planText(count) {
  const resource = (/** @type {number} */ index) => `
  # aws_iam_policy.team_${index} will be updated in-place
  ~ resource "aws_iam_policy" "team_${index}" {
        name   = "team-${index}"
      ~ policy = jsonencode(
          ~ {
              ~ Statement = [
                  ~ {
                      ~ Action   = [
                          ${index % 10 === 0 ? " " : "-"} "s3:GetObject",
                            "s3:ListBucket",
                            "s3:PutObject",
                          + "s3:${index % 10 === 0 ? "Delete" : "Get"}Object",
                        ]
                        Effect   = "Allow"
                        Resource = "arn:aws:s3:::team-${index}/*"
                    },
                ]
                Version   = "2012-10-17"
            }
        )
        # (7 unchanged attributes hidden)
    }
`;
  const resources = indices(count).map(resource).join("");
  return `Terraform will perform the following actions:\n${resources}\nPlan: 0 to add, ${count} to change, 0 to destroy.\n`;
}

/**
 * As `aws iam get-account-authorization-details` prints it.
 * @param {number} count
 * @param {Side} side
 */
export function accountDump(count, side) {
  const trust = { Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: "ec2.amazonaws.com" } };
  const RoleDetailList = indices(count).map((index) => ({
    RoleName: `team-${index}`,
    Arn: `arn:aws:iam::${ACCOUNT}:role/team-${index}`,
    AssumeRolePolicyDocument: { Version: "2012-10-17", Statement: [trust] },
    RolePolicyList: [{ PolicyName: "data", PolicyDocument: policy(index, side) }],
    AttachedManagedPolicies: [],
  }));
  return JSON.stringify({ UserDetailList: [], GroupDetailList: [], RoleDetailList, Policies: [] }, null, 4);
}

/**
 * A plan that attaches one of AWS's policies to each of many roles.
 * @param {number} count
 * @param {string} name
 */
export function attachmentPlan(count, name) {
  const type = "aws_iam_role_policy_attachment";
  const resource_changes = indices(count).map((index) => ({
    address: `${type}.team_${index}`,
    mode: "managed",
    type,
    name: `team_${index}`,
    change: {
      actions: ["create"],
      before: null,
      after: { role: `team-${index}`, policy_arn: `arn:aws:iam::aws:policy/${name}` },
      after_unknown: { id: true },
    },
  }));
  return JSON.stringify({ format_version: "1.2", terraform_version: "1.11.4", resource_changes });
}
