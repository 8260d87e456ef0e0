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
  const { paste, says, status, box, button, report } = await visit(t);
  await paste(READ, READ);
  await says("No real change");
  const typo = policy({ ...allow("s3:GetObject"), Conditon: {} });
  await box("After").fill(typo);
  await says("After, line 8, column 7");
  assert.match(await status.innerText(), /Conditon.*Condition/s);
  assert.equal(await report.count(), 0);
  assert.equal(await box("After").inputValue(), typo);
  await button("Go to line 8").click();
  assert.equal(await box("After").evaluate((area) => area.selectionStart), typo.indexOf('"Conditon"'));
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
  await site
    .box("After")
    .fill('```json\n// the same\n{ "Effect": "Allow", "Action": ["s3:GetObject",], "Resource": "*", }\n```');
  await site.says("No real change");
});

test("an empty file is refused, and the box keeps its text", async (t) => {
  const site = await visit(t);
  await site.paste(READ, READ);
  await openFile(site, 1, "after.json", Buffer.from("\n"));
  await site.page.getByRole("alert").getByText("after.json was not opened: it is empty").waitFor();
  assert.equal(await site.box("After").inputValue(), READ);
});

test("a dropped file fills its box", async (t) => {
  const { paste, box, says, dropFile } = await visit(t);
  await paste(READ);
  await dropFile("After", "after.json", READ_AND_DELETE);
  await says("More access");
  assert.equal(await box("After").inputValue(), READ_AND_DELETE);
});

test("a very large paste is compared in full, and drawn only on request", async (t) => {
  const { page, box, says, button } = await visit(t, { permissions: ["clipboard-read", "clipboard-write"] });
  const { json } = bigPlan(900);
  await box("Before").click();
  await page.evaluate((text) => navigator.clipboard.writeText(text), json);
  await page.keyboard.press("ControlOrMeta+V");
  await says("More access");
  assert.equal(await box("Before").count(), 0);
  await button("Show the text").click();
  assert.ok((await box("Before").inputValue()) === json);
});
