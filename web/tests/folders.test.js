// Folders on either side, and the source beside a plan.

import assert from "node:assert/strict";
import { test } from "node:test";
import { IS_FIREFOX } from "./support/browser.js";
import { READ, READ_AND_DELETE, REPOSITORY, latePlan } from "./support/inputs.js";
import { folderOnDisk } from "./support/scratch.js";
import { eventually, sidesOf, visit } from "./support/visit.js";

const [OLD, NEW] = REPOSITORY;

async function opened(t, before = OLD, after = NEW) {
  const site = await visit(t);
  await site.openFolder("Before", before, "old");
  await site.says("After is empty");
  await site.openFolder("After", after, "new");
  const file = (name) => site.page.getByRole("listbox", { name: "Files" }).getByRole("option", { name });
  return { ...site, file };
}

test("two folders list the files that differ, and a row leads to its file and line", async (t) => {
  const { page, says, shows, texts, button, frame, file, widget } = await opened(t, OLD, {
    ...NEW,
    ".git/HEAD": "x",
    ".terraform/providers/a": "x",
  });
  await says("More and less access");
  assert.deepEqual(await sidesOf(widget), [{ files: OLD }, { files: NEW }]);
  await shows("3 of 4 files differ");
  const listed = async () => (await texts(".files [role=option]")).map((text) => text.split(/\s+/).join(" ").trim());
  assert.deepEqual(await listed(), ["iam/app.tf 1 M", "iam/ci.tf 1 M", "notes.md A"]);

  await page.locator(".changed").getByRole("button", { name: "iam/ci.tf:69" }).click();
  await frame("Before").locator(".marked.current", { hasText: "sqs:PurgeQueue" }).waitFor();
  assert.equal(await file("iam/ci.tf").getAttribute("aria-selected"), "true");
  await file("iam/ci.tf").press("ArrowDown");
  await frame("Before").getByText("This side has no such file.").waitFor();
  await button("Show 1 more file").click();
  await file("README.md").click();
  await frame("After").getByText("Ours").waitFor();
});

test("typing edits the file on show, Raw text follows it, and Undo returns to it", async (t) => {
  const { page, says, write, file, tab, texts, widget, button } = await opened(t);
  await says("More and less access");
  await write("After", OLD["iam/app.tf"]);
  await says("Less access");
  assert.deepEqual((await sidesOf(widget))[1], { files: { ...NEW, "iam/app.tf": OLD["iam/app.tf"] } });
  await tab("Raw text").click();
  await file("notes.md").click();
  await eventually(() => texts(".lines .changed .value"), ["New"]);
  await button("Undo").click();
  await says("More and less access");
  assert.match(await page.getByRole("option", { selected: true }).first().innerText(), /app.tf/);
});

test("a folder is dropped", { skip: IS_FIREFOX && "Only Chromium can be made to drag one" }, async (t) => {
  const { page, context, box, says, widget } = await visit(t);
  const session = await context.newCDPSession(page);
  for (const [index, side] of ["Before", "After"].entries()) {
    const { x, y } = await box(side).boundingBox();
    const files = [folderOnDisk({ ...REPOSITORY[index], "node_modules/a/b.tf": "x" }, "repo")];
    for (const type of ["dragEnter", "dragOver", "drop"]) {
      await session.send("Input.dispatchDragEvent", {
        type,
        x: x + 50,
        y: y + 20,
        data: { items: [], files, dragOperationsMask: 1 },
      });
    }
    await says(index ? "More and less access" : "After is empty");
  }
  assert.deepEqual(await sidesOf(widget), [{ files: OLD }, { files: NEW }]);
});

test("several dropped files are a folder", async (t) => {
  const { dropFiles, says, shows } = await visit(t);
  await dropFiles("Before", { "a.json": READ, "b.json": READ });
  await dropFiles("After", { "a.json": READ, "b.json": READ_AND_DELETE });
  await says("More access");
  await shows("1 of 2 files differs");
});

test("a changed source file that is not text is unknown, and an unchanged picture is no change", async (t) => {
  const folder = (letter) => ({
    "logo.png": Buffer.from([0xff, 0]),
    "iam/app.tf": Buffer.from(OLD["iam/app.tf"].replace('"*"', `"${letter}"`), "latin1"),
  });
  const { shows, widget, file } = await opened(t, folder("é"), folder("è"));
  await shows("1 of 2 files differs");
  await eventually(() => widget.evaluate(({ report }) => report?.verdict), "unknown");
  await file("iam/app.tf").click();
  await shows("This file is not text");
});

test("reading a folder shows its progress, and Cancel keeps what was there", async (t) => {
  const { page, paste, openFolder, shows, button, widget } = await visit(t);
  await paste(READ, READ);
  await page.evaluate(() => {
    const { readAsText } = FileReader.prototype;
    const allowed = new Promise((resolve) => (window.allowReading = resolve));
    FileReader.prototype.readAsText = function (file) {
      allowed.then(() => readAsText.call(this, file));
    };
  });
  await openFolder("After", NEW);
  await shows("Read 0 of 4 files");
  await button("Cancel").click();
  await page.evaluate(() => (window.allowReading(), new Promise((resolve) => setTimeout(resolve, 300))));
  assert.equal(await page.getByRole("progressbar").count(), 0);
  assert.deepEqual(await sidesOf(widget), [READ, READ]);
});

for (const order of ["plan first", "folder first"]) {
  test(`a folder beside a plan is its source, ${order}`, async (t) => {
    const { write, openFolder, says, frame, widget, button } = await visit(t);
    const { plan, source } = latePlan();
    const steps = [
      () => write("Before", plan).then(() => order === "plan first" && says("Not known until apply")),
      () => openFolder("After", source.files).then(() => order === "folder first" && says("Before is empty")),
    ];
    for (const step of order === "plan first" ? steps : steps.toReversed()) await step();
    await says("More access");
    assert.deepEqual(await widget.evaluate(({ after, source }) => [after, source]), ["", source]);
    await frame("After").locator(".marked.added", { hasText: "s3:DeleteObject" }).waitFor();
    await button("Clear").last().click();
    await says("Not known until apply");
    await button("Undo").click();
    await says("More access");
  });
}

test("the source stays in sight when its plan is cleared, and serves the next plan", async (t) => {
  const { write, openFolder, says, button, text, widget } = await visit(t);
  const { plan, source } = latePlan();
  await write("Before", plan);
  await openFolder("After", source.files);
  await says("More access");
  await button("Clear").first().click();
  await says("Before is empty");
  assert.deepEqual(
    [await text("After"), await widget.evaluate(({ source }) => source)],
    [source.files["main.tf"], null],
  );
  await write("Before", plan);
  await says("More access");
});

test("a mistake in a file of a folder is marked at its place, and its row leads there", async (t) => {
  const { page, frame } = await opened(t, OLD, { ...NEW, "iam/ci.tf": NEW["iam/ci.tf"].replace("}]", "}") });
  await page.locator(".callout").getByRole("button", { name: "iam/ci.tf:71" }).click();
  assert.match(await frame("After").locator(".cm-line.error").getAttribute("data-note"), /not valid Terraform/);
});
