// Editing a request.

import assert from "node:assert/strict";
import { test } from "node:test";
import { READ, READ_AND_DELETE, example } from "./support/inputs.js";
import { eventually, hasFocus, visit } from "./support/visit.js";

const NOISY = [example("one-real-change/before.json"), example("one-real-change/after.json")];

async function editing(t) {
  const site = await visit(t);
  await site.paste(READ, READ_AND_DELETE);
  await site.button("Edit request").click();
  const field = (name) => site.page.getByRole("textbox", { name, exact: true });
  const decides = (...levels) => eventually(() => site.texts(".decision strong"), levels);
  await decides("Not allowed", "Allowed");
  return { ...site, field, decides };
}

test("an edited request shows both decisions, and the statement behind each", async (t) => {
  const { page, paste, says, button, shows, texts } = await visit(t);
  await paste(...NOISY);
  await says("More access");
  const decisions = async () => (await texts(".decision")).map((text) => text.replace(/\s+/g, " "));
  await button("Edit request").first().click();
  await shows("no statement matches");
  assert.deepEqual(await decisions(), [
    "BEFORE Not allowed no statement matches",
    'AFTER Allowed by Allow statement "ReadReports"',
  ]);
  await page.getByLabel("Condition keys").fill("aws:SecureTransport = false");
  await shows("Denied");
  assert.deepEqual(
    await decisions(),
    ["BEFORE", "AFTER"].map((side) => `${side} Denied by Deny statement "RequireTLS"`),
  );
  await page.getByLabel("Condition keys").fill("nonsense");
  await shows("write key = value");
});

test("spaces are trimmed, a wildcard is named on its field, and Reset brings the example back", async (t) => {
  const { field, decides, shows, button } = await editing(t);
  assert.equal(await button("Reset").count(), 0);
  await field("Resource").fill(" arn:aws:s3:::b/key ");
  await field("Action").fill(" s3:GetObject ");
  await decides("Allowed", "Allowed");
  for (const [name, value] of [
    ["Resource", "arn:aws:s3:::b/*"],
    ["Action", "s3:Get*"],
  ]) {
    await field(name).fill(value);
    await shows(`A request has one ${name.toLowerCase()}, and no wildcard`);
    assert.equal(await field(name).getAttribute("aria-invalid"), "true");
    await decides();
  }
  await button("Reset").click();
  await decides("Not allowed", "Allowed");
  assert.equal(await field("Action").inputValue(), "s3:DeleteObject");
});

test("an edited request outlasts a mistake, another view, and a report with no example", async (t) => {
  const { field, decides, write, button, tab, says, box } = await editing(t);
  await field("Action").fill("s3:GetObject");
  await write("After", "{");
  await button("Go to line 1").waitFor();
  await write("After", READ);
  await says("No real change");
  await decides("Allowed", "Allowed");
  await hasFocus(box("After"));
  await tab("Normalised").click();
  await tab("Semantic").click();
  assert.equal(await field("Action").inputValue(), "s3:GetObject");
});

test("Escape closes the form, and returns to its button", async (t) => {
  const { field, button } = await editing(t);
  await field("Action").press("Escape");
  await field("Action").waitFor({ state: "detached" });
  await hasFocus(button("Edit request"));
});
