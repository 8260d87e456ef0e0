// The way back to text that the page replaced.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, allow, policy } from "./support/inputs.js";
import { visit } from "./support/visit.js";

const OTHER = policy(allow("sqs:SendMessage"));

/** The site with two policies pasted. `holds` checks the boxes, and the properties that a host reads. */
async function pasted(t) {
  const site = await visit(t);
  const widget = site.page.locator("policy-diff");
  await site.paste(READ, READ_AND_DELETE);
  await site.says("More access");
  async function holds(...texts) {
    assert.deepEqual([await site.box("Before").inputValue(), await site.box("After").inputValue()], texts);
    assert.deepEqual(await widget.evaluate(({ before, after }) => [before, after]), texts);
  }
  return { ...site, widget, holds, examples: site.page.getByRole("combobox", { name: "Examples" }) };
}

test("after arrowing through examples, one Undo by keyboard restores the text and the account", async (t) => {
  const { page, widget, box, button, examples, holds, says } = await pasted(t);
  await widget.evaluate((element) => (element.account = "111122223333"));
  assert.equal(await button("Undo").count(), 0);
  await box("After").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await examples.evaluate((select) => select.selectedIndex), 3);
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await holds(READ, READ_AND_DELETE);
  await says("More access");
  assert.equal(await widget.evaluate((element) => element.account), "111122223333");
  assert.equal(await button(/^(Undo|Redo)$/).count(), 0);
  assert.equal(await page.locator(".toolbar:focus").count(), 1);
});

test("examples alone leave nothing to undo", async (t) => {
  const { page, button } = await visit(t);
  for (const index of [1, 2]) await page.getByRole("combobox", { name: "Examples" }).selectOption({ index });
  await button("Clear").first().click();
  assert.equal(await button("Undo").count(), 0);
});

test("an edited example does not push out the pasted text", async (t) => {
  const { box, button, examples, holds } = await pasted(t);
  await examples.selectOption({ index: 1 });
  await box("After").fill(OTHER);
  await examples.selectOption({ index: 2 });
  await button("Undo").click();
  assert.equal(await box("After").inputValue(), OTHER);
  await button("Undo").click();
  await holds(READ, READ_AND_DELETE);
});

test("Clear and No policy are undone, box by box", async (t) => {
  const { button, holds } = await pasted(t);
  await button("Clear").first().click();
  await button(/^No policy$/).click();
  await button("Clear").click();
  await button("Undo").click();
  await button("Undo").click();
  await holds(READ, READ_AND_DELETE);
});

test("a file opened or dropped over text is undone", async (t) => {
  const { page, button, holds, dropFile } = await pasted(t);
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button("Open file").first().click()]);
  await chooser.setFiles({ name: "other.json", mimeType: "application/json", buffer: Buffer.from(OTHER) });
  await button("Undo").click();
  await holds(READ, READ_AND_DELETE);
  await dropFile("After", "other.json", OTHER);
  await button("Undo").click();
  await holds(READ, READ_AND_DELETE);
});

test("Undo loses nothing that was typed since", async (t) => {
  const { paste, button, holds } = await pasted(t);
  await button("Clear").first().click();
  await paste(OTHER, "{}");
  await button("Undo").click();
  await holds(READ, "{}");
  await button("Redo").click();
  await holds(OTHER, "{}");
});

test("cleared text follows its box through a swap", async (t) => {
  const { button, holds } = await pasted(t);
  await button("Clear").first().click();
  await button("Swap sides").click();
  await button("Undo").click();
  await holds(READ_AND_DELETE, READ);
});

test("new text from the host ends the history", async (t) => {
  const { widget, button } = await pasted(t);
  await button("Clear").first().click();
  await button("Undo").waitFor();
  await widget.evaluate((element, text) => (element.after = text), OTHER);
  assert.equal(await button("Undo").count(), 0);
});
