// One Undo for all that the user does to the inputs.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, REPOSITORY, allow, policy } from "./support/inputs.js";
import { eventually, sidesOf, visit } from "./support/visit.js";

const OTHER = policy(allow("sqs:SendMessage"));

/** The site with two policies pasted. `holds` checks the boxes, and the properties that a host reads. */
async function pasted(t) {
  const site = await visit(t);
  await site.paste(READ, READ_AND_DELETE);
  await site.says("More access");
  async function holds(...texts) {
    await eventually(async () => [await site.text("Before"), await site.text("After")], texts);
    assert.deepEqual(await sidesOf(site.widget), texts);
  }
  return { ...site, holds, examples: site.page.getByRole("combobox", { name: "Examples" }) };
}

test("typing, files, folders, examples, Swap, Clear and No policy are undone and redone in order", async (t) => {
  const { page, widget, box, button, examples, dropFiles, openFolder } = await pasted(t);
  const actions = [
    () => box("After").pressSequentially(" // typed"),
    () => button("Swap sides").click(),
    () => dropFiles("Before", { "other.json": OTHER }),
    () => button("Clear").last().click(),
    () => button(/^No policy$/).click(),
    () => openFolder("After", REPOSITORY[0]),
    () => examples.selectOption({ index: 2 }),
  ];
  const states = [await sidesOf(widget)];
  for (const act of actions) {
    await act();
    await eventually(async () => JSON.stringify(await sidesOf(widget)) === JSON.stringify(states.at(-1)), false);
    states.push(await sidesOf(widget));
  }
  for (const state of states.toReversed().slice(1)) {
    await box("Before").press("ControlOrMeta+Z");
    assert.deepEqual(await sidesOf(widget), state);
  }
  for (const [index, state] of states.slice(1).entries()) {
    await (index % 2 ? page.keyboard.press("ControlOrMeta+Shift+Z") : button("Redo").click());
    assert.deepEqual(await sidesOf(widget), state);
  }
  assert.ok(await button("Redo").isDisabled());
});

test("after arrowing through examples, one Undo by keyboard restores the text and the account", async (t) => {
  const { page, widget, box, examples, holds, says } = await pasted(t);
  await widget.evaluate((element) => (element.account = "111122223333"));
  await box("After").focus();
  for (const key of ["Tab", "ArrowDown", "ArrowDown", "ArrowDown"]) await page.keyboard.press(key);
  assert.equal(await examples.evaluate((select) => select.selectedIndex), 3);
  for (const key of ["Tab", "Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await holds(READ, READ_AND_DELETE);
  await says("More access");
  assert.equal(await widget.evaluate((element) => element.account), "111122223333");
});

test("an edited example does not push out the pasted text", async (t) => {
  const { write, text, button, examples, holds } = await pasted(t);
  await examples.selectOption({ index: 1 });
  await write("After", OTHER);
  await examples.selectOption({ index: 2 });
  await button("Undo").click();
  assert.equal(await text("After"), OTHER);
  await button("Undo").dblclick();
  await holds(READ, READ_AND_DELETE);
});

test("Undo puts the caret where the text changed", async (t) => {
  const { page, box, holds } = await pasted(t);
  for (const key of ["ControlOrMeta+Home", "ArrowDown", "End", "Backspace", "ControlOrMeta+End", "ControlOrMeta+Z"]) {
    await box("Before").press(key);
  }
  await page.keyboard.type("@");
  await holds(READ.replace('17",', '17",@'), READ_AND_DELETE);
});

test("new text from the host ends the history", async (t) => {
  const { widget, button } = await pasted(t);
  await button("Undo").waitFor();
  await widget.evaluate((element, text) => (element.after = text), OTHER);
  assert.equal(await button("Undo").count(), 0);
});
