// The static site: what it loads and when, and recovering from trouble.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FIRST_ANSWER } from "../build/first-answer.js";
import { SUB_PATH } from "./support/browser.js";
import { asScript, built, spinOnEndless, trapOn999Bytes, withWorkerFault } from "./support/faults.js";
import { READ, READ_AND_DELETE, WILDCARD, example, trust } from "./support/inputs.js";
import { clipboard, visit } from "./support/visit.js";

test("the page runs under its strict policy, with the engine in a worker", async (t) => {
  const { page, paste, says } = await visit(t);
  const complaints = [];
  page.on("console", (message) => complaints.push(message.text()));
  await page.reload();
  await paste(READ, READ_AND_DELETE);
  await says("More access");
  assert.deepEqual(complaints, []);
  assert.equal(page.workers().length, 1);
  assert.doesNotMatch(built("index.html"), /<script(?![^>]* src=)|<style|unsafe-inline/);
  const policyInDocs = /```csp\n(.*)\n/.exec(readFileSync("docs/site.md", "utf8"))[1];
  assert.equal(await page.locator("meta[http-equiv]").getAttribute("content"), policyInDocs);
});

test("the first answer needs only the files in the size budget, and is incomplete until its data has come", async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const catalogue = "policy-diff-actions.bin";
  const held = { [SUB_PATH + catalogue]: released.then(() => readFileSync(`dist/${catalogue}`)) };
  const { paste, beginPaste, says, button, server, status, page } = await visit(t, {
    pages: { ...held, [`${SUB_PATH}service-worker.js`]: "" },
  });
  await beginPaste(example("tighter-rewrite/before.json"), example("tighter-rewrite/after.tf"));
  await says("Less access");
  await beginPaste(...WILDCARD);
  await says("More access");
  const names = server.requests
    .filter((path) => !(path in held))
    .map((path) => path.slice(SUB_PATH.length) || "index.html");
  assert.deepEqual(
    names.filter((name) => !FIRST_ANSWER.includes(name)),
    [],
  );

  assert.match(await status.innerText(), /Incomplete/);
  assert.equal(await page.locator(".exports :enabled").count(), 0);

  release();
  await button(/^Gains \d+ actions/).waitFor();
  assert.doesNotMatch(await status.innerText(), /Incomplete/);
  assert.equal(await page.locator(".exports :enabled").count(), 3);
  assert.ok(!server.requests.join().includes("managed-policies"));
  await paste("arn:aws:iam::aws:policy/AdministratorAccess", READ);
  await says("Less access");
});

test("without its data the page still answers, says so, and tries again", async (t) => {
  const pages = { [`${SUB_PATH}policy-diff-actions.bin`]: "not gzip" };
  const { paste, says, shows, button, page } = await visit(t, { pages });
  await paste(...WILDCARD);
  await says("More access");
  await shows("could not be loaded");
  await button("Copy as Markdown").click();
  await shows("on your clipboard");
  assert.match(await clipboard(page), /Incomplete/);
  delete pages[`${SUB_PATH}policy-diff-actions.bin`];
  await button("Try again").click();
  await button(/^Gains \d+ actions/).waitFor();
});

test("long work shows progress, leaves typing free, and is cancelled by a newer input", async (t) => {
  const { page, beginPaste, says, write } = await visit(t, { pages: withWorkerFault(spinOnEndless) });
  await beginPaste(READ, `// endless\n${READ}`);
  await page.getByRole("progressbar").waitFor();
  await says("Comparing…");
  await page.getByText("1 s", { exact: true }).waitFor();
  await write("After", READ_AND_DELETE);
  await says("More access");
  assert.equal(await page.getByRole("progressbar").count(), 0);
});

test("long work is cancelled by its button, and asked for again", async (t) => {
  const { page, beginPaste, says, button, write } = await visit(t, { pages: withWorkerFault(spinOnEndless) });
  await beginPaste(READ, `// endless\n${READ}`);
  await button("Cancel").click();
  await says("Not compared");
  assert.equal(await page.getByRole("progressbar").count(), 0);
  await button(/^Compare$/).click();
  await says("Comparing…");
  await write("After", READ_AND_DELETE);
  await says("More access");
});

for (const thread of ["worker", "main thread"]) {
  test(`after a trap in the ${thread}, the page says so, keeps the text and recovers`, async (t) => {
    const refuseWorkers = "Worker = undefined;";
    const onMainThread = {
      [`${SUB_PATH}policy-diff.js`]: refuseWorkers + asScript(trapOn999Bytes) + built("policy-diff.js"),
    };
    const pages = thread === "worker" ? withWorkerFault(trapOn999Bytes) : onMainThread;
    const { page, says, status, box, write, text } = await visit(t, { pages });
    const [before, after] = [trust("111122223333"), trust("444455556666").padEnd(999)];
    await page.locator("policy-diff").evaluate((widget, text) => (widget.before = widget.after = text), before);
    await says("No real change");
    await write("After", after);
    await says("Not compared");
    assert.match(await status.innerText(), /The engine stopped/);
    assert.equal(await text("After"), after);
    await box("After").press("Enter");
    await says("More and less access");
  });
}
