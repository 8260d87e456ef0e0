// What the site keeps over a reload, and what it keeps out of sight.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { test } from "node:test";
import { widgetIn } from "./support/browser.js";
import { READ, READ_AND_DELETE, REPOSITORY, SECRET_PLAN, bigPlan, latePlan } from "./support/inputs.js";
import { eventually, hasFocus, sidesOf, visit } from "./support/visit.js";

const stored = (page) =>
  page.evaluate(() => JSON.stringify([{ ...sessionStorage }, { ...localStorage }, history.state]));
const drawn = (widget) => widget.evaluate(({ shadowRoot }) => shadowRoot.innerHTML);

test("a reload keeps text that was only just typed, and the account, in that tab alone", async (t) => {
  const { page, context, server, paste, box, button, widget, says } = await visit(t);
  await paste(READ, READ_AND_DELETE);
  await button("Account and ids").click();
  await page.getByLabel("Own account").fill("111122223333");
  await box("After").press("ControlOrMeta+End");
  await box("After").pressSequentially("{");
  await page.reload();
  await button("Go to line").waitFor();
  assert.deepEqual(await sidesOf(widget), [READ, `${READ_AND_DELETE}{`]);
  assert.equal(await widget.evaluate(({ account }) => account), "111122223333");
  await box("After").press("ControlOrMeta+End");
  await box("After").press("Backspace");
  await says("More access");

  const other = await context.newPage();
  await other.goto(server.url);
  await widgetIn(other).says("Paste two policies or one plan");
  assert.doesNotMatch(await stored(other), /s3:/);
});

test("a reload keeps folders, also those that fit only when compressed", async (t) => {
  const { page, widget, says } = await visit(t);
  await widget.evaluate((element, [before, after]) => {
    Object.assign(element, {
      before: { files: before },
      after: { files: { ...after, "big.md": "Words\n".repeat(2e6) } },
    });
  }, REPOSITORY);
  await eventually(async () => (await stored(page)).includes('":"='), true);
  await page.reload();
  await says("More and less access");
  assert.equal(await widget.evaluate(({ after }) => after.files["big.md"].length), 12e6);
});

test("what is too large to keep says so, and older text does not come back in its place", async (t) => {
  const { page, paste, dropFiles, shows, says } = await visit(t);
  await paste(READ, READ);
  await eventually(async () => (await stored(page)).includes("s3:GetObject"), true);
  await dropFiles("After", { "a.md": "A", "noise.md": randomBytes(5e6).toString("base64") });
  await shows("a reload will lose them");
  await page.reload();
  await says("Paste two policies or one plan");
});

const NO_ECHO = JSON.stringify({
  Parameters: { Key: { Type: "String", NoEcho: true, Default: "hunter2" } },
  Resources: { P: { Type: "AWS::IAM::ManagedPolicy", Properties: { PolicyDocument: JSON.parse(READ) } } },
});
const SECRETS = {
  "a plan": [SECRET_PLAN, "", "More access"],
  "a plan beside leftover text": [SECRET_PLAN, "Please review", "Before holds both sides"],
  "a plan that is cut short": [SECRET_PLAN.slice(0, -3), "", /^Before, line 1/],
  "a plan at the end of a log": [`${bigPlan(1).text}\n${SECRET_PLAN}`, "", /./],
  "a plan inside a string": [JSON.stringify({ stdout: SECRET_PLAN }), "", /./],
  "a template beside a mistake": [NO_ECHO, "{ oops", /^After, line 1/],
  "a template": [NO_ECHO, NO_ECHO, "No real change"],
};
for (const [name, [before, after, headline]] of Object.entries(SECRETS)) {
  test(`the sensitive value of ${name} is hidden until asked for, and never stored`, async (t) => {
    const { page, widget, paste, status, button, shows, box } = await visit(t);
    await paste(before, after);
    await status.getByText(headline).first().waitFor();
    assert.doesNotMatch(await drawn(widget), /hunter2/);
    await button("Show the text").first().click();
    await box("Before").press("ControlOrMeta+End");
    await shows("hunter2");
    await button(/^Hide$/)
      .first()
      .click();
    assert.doesNotMatch(await drawn(widget), /hunter2/);
    await page.reload();
    await shows("Before held values marked sensitive");
    assert.doesNotMatch(await stored(page), /hunter2/);
  });
}

test("a paste replaces hidden text, which Undo brings back hidden", async (t) => {
  const { widget, paste, write, says, button } = await visit(t);
  await paste(SECRET_PLAN);
  await button("Show the text").waitFor();
  await write("Before", READ);
  await says("After is empty");
  await button("Undo").click();
  assert.deepEqual(await sidesOf(widget), [SECRET_PLAN, ""]);
  assert.doesNotMatch(await drawn(widget), /hunter2/);
});

test("a plan that marks nothing is shown and kept", async (t) => {
  const { page, paste, says, text } = await visit(t);
  await paste(bigPlan().json);
  await page.reload();
  await says("More access");
  assert.match(await text("Before"), /PassRole/);
});

test("a policy beside a plan with secrets is shown and kept", async (t) => {
  const { page, paste, shows, text, widget } = await visit(t);
  await paste(SECRET_PLAN, READ);
  await shows("Before is a plan");
  assert.equal(await text("After"), READ);
  await page.reload();
  await eventually(() => sidesOf(widget), ["", READ]);
});

test("a sensitive variable's value in a module that did not change is not kept", async (t) => {
  const { page, openFolder, says, shows } = await visit(t);
  const database = { "db/v.tf": 'variable "pw" { sensitive = true }', "db/terraform.tfvars": 'pw = "hunter2"' };
  for (const [index, side] of ["Before", "After"].entries())
    await openFolder(side, { ...REPOSITORY[index], ...database });
  await says("More and less access");
  await page.reload();
  await shows("db/terraform.tfvars in Before held values marked sensitive");
  assert.doesNotMatch(await stored(page), /hunter2/);
});

test("a key does not replace hidden text, a row leads to the button that shows it, and Undo does not", async (t) => {
  const { page, widget, paste, box, button, frame } = await visit(t);
  await paste(SECRET_PLAN);
  await box("Before").press("n");
  await page.locator(".changed").getByRole("button").click();
  await hasFocus(button("Show the text"));
  await page.keyboard.press("Enter");
  await frame("Before").locator(".marked.current").waitFor();
  for (const name of ["Swap sides", /^Hide$/, "Undo"]) await button(name).click();
  assert.deepEqual(await sidesOf(widget), [SECRET_PLAN, ""]);
  assert.doesNotMatch(await drawn(widget), /hunter2/);
});

test("the keys work straight after a reload", async (t) => {
  const { page, paste, shows } = await visit(t);
  await paste(READ_AND_DELETE, READ.replace("GetObject", "PutObject"));
  await page.reload();
  await shows("Change 1 of 3");
  await page.keyboard.press("n");
  await shows("Change 2 of 3");
});

test("the source of a plan with secrets is kept, and in sight", async (t) => {
  const { page, paste, openFolder, shows, says, text } = await visit(t);
  const { files } = latePlan().source;
  await paste(SECRET_PLAN);
  await openFolder("After", files);
  await shows(/^the plan's source$/);
  await page.reload();
  await says("Before is empty");
  assert.equal(await text("After"), files["main.tf"]);
});
