// The Who view: identities, and the pictures of their paths.

import assert from "node:assert/strict";
import { test } from "node:test";
import { NEW_PATH, READ, READ_AND_DELETE, allow, policy, trust } from "./support/inputs.js";
import { eventually, hasFocus, visit } from "./support/visit.js";

const arn = (name) => `arn:aws:iam::111122223333:${name}`;

/** An account's details. Each role holds `statement`, under a boundary that lets only S3 through. */
function bounded(names, statement) {
  const RoleDetailList = names.map((RoleName) => ({
    RoleName,
    Arn: arn(`role/${RoleName}`),
    AssumeRolePolicyDocument: JSON.parse(trust(arn("root"))),
    RolePolicyList: [{ PolicyName: "own", PolicyDocument: JSON.parse(policy(statement)) }],
    PermissionsBoundary: { PermissionsBoundaryArn: arn("policy/cap") },
  }));
  const version = { IsDefaultVersion: true, Document: JSON.parse(policy(allow("s3:*"))) };
  const Policies = [{ PolicyName: "cap", Arn: arn("policy/cap"), PolicyVersionList: [version] }];
  return JSON.stringify({ RoleDetailList, Policies }, null, 2);
}

test("a new path is drawn with its new step marked, which leads to its line", async (t) => {
  const { page, paste, shows, tab, texts, box } = await visit(t);
  await paste(...NEW_PATH);
  await shows("1 Critical");
  await tab("Who").click();
  await eventually(() => texts(".subject-line code"), ["ci", "repo:acme/app:*"]);
  const path = page.getByRole("figure").first();
  assert.match(await path.innerText(), /^Can now become admin, an administrator/);
  assert.deepEqual(await path.locator("code").allInnerTexts(), ["ci", "deploy", "admin"]);
  assert.match(await path.locator(".made").innerText(), /^new: sts:AssumeRole\s+line 11\s+deploy$/);

  const link = path.getByRole("button", { name: "line 11" });
  assert.ok(await link.locator(".path").evaluate((label) => label.scrollWidth <= label.clientWidth));
  await link.click();
  await hasFocus(box("After"));
});

test("a path that goes is marked as gone", async (t) => {
  const { page, paste, says, tab, shows } = await visit(t);
  await paste(NEW_PATH[1], NEW_PATH[0]);
  await says("Less access");
  await tab("Who").click();
  await shows("Can no longer become admin, an administrator");
  assert.match(await page.locator(".broken").first().innerText(), /^gone: sts:AssumeRole/);
});

test("a grant that a boundary stops says so in both views, and many identities can be filtered", async (t) => {
  const { page, paste, shows, tab, texts } = await visit(t);
  const names = ["<b>one</b>", "two", "three", "four", "five", "six"];
  await paste(bounded(names, allow("s3:GetObject")), bounded(names, allow(["s3:GetObject", "iam:PutRolePolicy"])));
  await shows("Held back for <b>one</b> by a permissions boundary.");
  await tab("Who").click();
  await shows("Its permissions boundary cap holds back a new grant of iam:PutRolePolicy on any resource");
  await page.getByRole("searchbox", { name: "Filter" }).fill("ONE");
  await eventually(() => texts(".subject-line code"), ["<b>one</b>"]);
});

test("two bare policies have no one to show, and the view says what would", async (t) => {
  const { paste, says, shows, tab } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  await tab("Who").click();
  await shows("This change touches no role or user that the input shows.");
});
