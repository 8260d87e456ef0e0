// Pairs of account dumps of any size that differ in one edit, each with roles that are linked in another shape.

const ACCOUNT = "111122223333";
const ROOT = `arn:aws:iam::${ACCOUNT}:root`;
const SHARED = `arn:aws:iam::${ACCOUNT}:policy/shared`;

/** @typedef {Record<string, unknown>} Statement */
/**
 * @typedef {object} Shape
 * @property {string} name
 * @property {(index: number, count: number) => string[]} assumes The roles that a role's own policy lets it assume.
 * @property {boolean} [editsShared] The edit is to the policy that every role holds, and not to one role's.
 */

/** @param {number | string} name */
const role = (name) => `arn:aws:iam::${ACCOUNT}:role/team-${name}`;
const ADMINISTRATOR = `arn:aws:iam::${ACCOUNT}:role/admin`;

/** @type {Shape[]} */
export const SHAPES = [
  { name: "A tree", assumes: (index) => (index === 0 ? [] : [role(Math.floor((index - 1) / 4))]) },
  { name: "One long chain", assumes: (index) => (index === 0 ? [] : [role(index - 1)]) },
  { name: "Three each, at random", assumes: (index, count) => [7, 331, 977].map((n) => role((index * n + n) % count)) },
  { name: "All to all", assumes: () => [role("*")] },
  { name: "A policy that all hold", assumes: () => [], editsShared: true },
];

/** @param {Statement[]} Statement */
const policy = (...Statement) => ({ Version: "2012-10-17", Statement });
/** @param {string[]} Resource */
const assume = (Resource) => (Resource.length > 0 ? [{ Effect: "Allow", Action: "sts:AssumeRole", Resource }] : []);

/**
 * @param {string} Arn
 * @param {Statement[]} statements
 */
const details = (Arn, statements) => ({
  RoleName: Arn.split("/")[1],
  Arn,
  AssumeRolePolicyDocument: policy({ Effect: "Allow", Action: "sts:AssumeRole", Principal: { AWS: ROOT } }),
  RolePolicyList: [{ PolicyName: "own", PolicyDocument: policy(...statements) }],
  AttachedManagedPolicies: [{ PolicyName: "shared", PolicyArn: SHARED }],
});

/**
 * After the edit, the first role or the shared policy may assume the administrator.
 * @param {Shape} shape
 * @param {number} count
 * @param {boolean} isEdited
 */
export function linkedAccount({ assumes, editsShared = false }, count, isEdited) {
  /** @param {boolean} isHere */
  const edit = (isHere) => assume(isEdited && isHere ? [ADMINISTRATOR] : []);
  const roles = Array.from({ length: count - 1 }, (_, index) =>
    details(role(index), [
      { Effect: "Allow", Action: ["s3:GetObject", "s3:PutObject"], Resource: `arn:aws:s3:::team-${index}/*` },
      ...assume(assumes(index, count - 1)),
      ...edit(index === 0 && !editsShared),
    ]),
  );
  const RoleDetailList = [...roles, details(ADMINISTRATOR, [{ Effect: "Allow", Action: "*", Resource: "*" }])];
  const Document = policy({ Effect: "Allow", Action: "logs:PutLogEvents", Resource: "*" }, ...edit(editsShared));
  const Policies = [{ PolicyName: "shared", Arn: SHARED, PolicyVersionList: [{ IsDefaultVersion: true, Document }] }];
  return JSON.stringify({ UserDetailList: [], GroupDetailList: [], RoleDetailList, Policies }, null, 4);
}
