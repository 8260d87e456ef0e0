// Files, empty sides and bad input.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, allow, bigPlan, policy } from "./support/inputs.js";
import { visit } from "./support/visit.js";

async function openFile({ page, button }, index, name, buffer) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Open file").nth(index).click()]);
  await chooser.setFiles({ name, mimeType: "application/json", buffer });
}

test("a mistake is named by side, line, column and cause, and the text is kept", async (t) => {
  const { paste, says, status, box, button, report, write, text, page } = await visit(t);
  await paste(READ, READ);
  await says("No real change");
  const typo = policy({ ...allow("s3:GetObject"), Conditon: {} });
  await write("After", typo);
  await says("After, line 8, column 7");
  assert.match(await status.innerText(), /Conditon.*Condition/s);
  assert.equal(await report.count(), 0);
  assert.equal(await text("After"), typo);
  assert.equal(await box("After").getAttribute("aria-invalid"), "true");
  assert.match(await box("After").locator(".cm-line.error").getAttribute("data-note"), /Conditon/);
  assert.match(await box("After").locator(".cm-line.error").innerText(), /"Conditon"/);
  await button("Go to line 8").click();
  await page.keyboard.type("@");
  assert.equal(await text("After"), typo.replace('"Conditon"', '@"Conditon"'));
});

test("a mistake in a lone After box is reported there", async (t) => {
  const { paste, status } = await visit(t);
  await paste("", '{ "Effect": ');
  await status.getByText(/^After, line 1/).waitFor();
});

test("a repeated key is refused, naming both places", async (t) => {
  const { paste, says, status } = await visit(t);
  await paste('{ "Effect": "Deny",\n"Effect": "Allow", "Action": "*", "Resource": "*" }', READ);
  await says("Before, line 2, column 1");
  assert.match(await status.innerText(), /line 1/);
});

test("an empty box is no policy only when asked", async (t) => {
  const { page, paste, says, button } = await visit(t);
  await paste("", READ);
  await says("Before is empty");
  assert.equal(await page.locator("policy-diff").evaluate((widget) => widget.report), null);
  await button("Compare with no policy").click();
  await says("More access");
  await page.getByRole("button", { name: "No policy", pressed: true }).click();
  await says("Before is empty");
});

test("a UTF-16 file, and a fenced statement with comments, read as the clean file does", async (t) => {
  const site = await visit(t);
  await openFile(site, 0, "before.json", Buffer.from(`\uFEFF${READ.replaceAll("\n", "\r\n")}`, "utf16le"));
  await site.write(
    "After",
    '```json\n// the same\n{ "Effect": "Allow", "Action": ["s3:GetObject",], "Resource": "*", }\n```',
  );
  await site.says("No real change");
});

test("an empty file is refused, and the box keeps its text", async (t) => {
  const site = await visit(t);
  await site.paste(READ, READ);
  await openFile(site, 1, "after.json", Buffer.from("\n"));
  await site.page.getByRole("alert").getByText("after.json was not opened: it is empty").waitFor();
  assert.equal(await site.text("After"), READ);
});

test("a dropped file fills its box, and its rows name it", async (t) => {
  const { paste, says, text, dropFiles, page } = await visit(t);
  await paste(READ);
  await dropFiles("After", { "after.json": READ_AND_DELETE });
  await says("More access");
  await page.locator(".changed").getByRole("button", { name: "after.json:7" }).waitFor();
  assert.equal(await text("After"), READ_AND_DELETE);
});

test("a file with bytes that are not text is refused, since two such would read alike", async (t) => {
  const site = await visit(t);
  await openFile(site, 0, "latin.json", Buffer.from(READ.replace("*", "é"), "latin1"));
  await site.alert("latin.json was not opened: it is not UTF-8");
});

for (const [plan, other] of [
  ["Before", "After"],
  ["After", "Before"],
]) {
  test(`a plan under ${plan}, beside leftover text, offers to clear the other box`, async (t) => {
    const { write, says, shows, button, text } = await visit(t);
    await write(other, READ);
    await write(plan, bigPlan().json);
    await shows(`${plan} is a plan, and this is not what the plan changes`);
    await button(`Clear ${other}`).click();
    await says("More access");
    await button("Undo").click();
    assert.equal(await text(other), READ);
  });
}

test("so does a plan beside text that cannot be read", async (t) => {
  const { paste, says, button } = await visit(t);
  await paste("Please review", bigPlan().json);
  await says("After holds both sides");
  await button("Clear Before").click();
  await says("More access");
});
