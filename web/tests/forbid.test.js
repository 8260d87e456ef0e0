// A team's own rules, on the site and on the widget.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { READ, allow, policy } from "./support/inputs.js";
import { SCRIPT, eventually, hasFocus, host, visit } from "./support/visit.js";

const RULES = readFileSync("examples/forbid/no-iam-writes.json", "utf8");
const TAGGING = policy(allow(["s3:GetObject", "iam:TagRole"]));
const BROKEN = "Breaks a forbid rule: NoIamWrites, by iam:TagRole";

test("an example rule gives a finding, and goes into a link and over a reload", async (t) => {
  const { page, paste, button, shows, context } = await visit(t);
  await paste(READ, TAGGING);
  await button("Forbid rules").click();
  await button("No IAM writes").click();
  await shows(BROKEN);
  await page.keyboard.press("Escape");
  await hasFocus(button("Forbid rules"));

  await page.locator(".result.final").waitFor();
  await button("Share").click();
  const link = await page.locator(".notice textarea").inputValue();
  assert.match(link, /#v2=/);
  await page.reload();
  await shows(BROKEN);
  const other = await context.newPage();
  await other.goto(link);
  await other.getByText(BROKEN).first().waitFor();
});

test("rules that cannot be read give their line, and no verdict", async (t) => {
  const { page, paste, button, says, status } = await visit(t);
  await paste(READ, TAGGING);
  await button("Forbid rules").click();
  await page.getByLabel("Forbid policy").fill('{ "Statement":\n[] }');
  await says("Not compared");
  assert.match(await status.innerText(), /Forbid rules, line \d, column \d+: /);
  await page.getByLabel("Forbid policy").fill("");
  await says("More access");
});

test("the widget takes rules as a property, and follows what is typed", async (t) => {
  const { widget, shows, button, page } = await host(t, `<policy-diff></policy-diff>${SCRIPT}`);
  const rules = () =>
    widget.evaluate(({ report }) => report?.subjects[0].parts[0].findings.map((finding) => finding.rule));
  await widget.evaluate((own, given) => void Object.assign(own, given), {
    before: READ,
    after: TAGGING,
    forbid: RULES,
  });
  await shows(BROKEN);
  assert.deepEqual(await rules(), ["forbidden"]);
  await widget.evaluate((own) => (own.forbid = null));
  await eventually(rules, []);
  await button("Forbid rules").click();
  await page.getByLabel("Forbid policy").fill(RULES);
  await eventually(() => widget.evaluate(({ forbid }) => forbid), RULES);
  await assert.rejects(
    widget.evaluate((own) => (own.forbid = {})),
    /forbid is the text of a policy/,
  );
});
