// The static site: what it loads and when, working offline, and recovering from trouble.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { FIRST_ANSWER } from "../build/first-answer.js";
import { SUB_PATH } from "./support/browser.js";
import { asScript, spinOnEndless, trapOn999Bytes } from "./support/faults.js";
import { READ, READ_AND_DELETE, allow, example, policy, trust } from "./support/inputs.js";
import { visit } from "./support/visit.js";

const built = (name) => readFileSync(`dist/${name}`, "utf8");
const withWorkerFault = (fault) => ({
  [`${SUB_PATH}policy-diff-worker.js`]: asScript(fault) + built("policy-diff-worker.js"),
});
const WILDCARD = [policy(allow("s3:PutObject")), policy(allow("s3:Put*"))];
const offlineCopyIsReady = (page) =>
  page.evaluate(async () => {
    while (!navigator.serviceWorker.controller || !(await caches.match("policy-diff-actions.bin"))) {
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  });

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

test("the first answer needs only the files in the size budget, and data follows when a report wants it", async (t) => {
  let release;
  const released = new Promise((resolve) => (release = resolve));
  const catalogue = "policy-diff-actions.bin";
  const held = { [SUB_PATH + catalogue]: released.then(() => readFileSync(`dist/${catalogue}`)) };
  const { paste, says, button, server } = await visit(t, { pages: held });
  await paste(example("tighter-rewrite/before.json"), example("tighter-rewrite/after.tf"));
  await says("Less access");
  await paste(...WILDCARD);
  await says("More access");
  const names = server.requests
    .filter((path) => !(path in held))
    .map((path) => path.slice(SUB_PATH.length) || "index.html");
  assert.deepEqual(
    names.filter((name) => !FIRST_ANSWER.includes(name)),
    [],
  );

  release();
  await button(/^Gains \d+ actions/).waitFor();
  assert.ok(!server.requests.join().includes("managed-policies"));
  await paste("arn:aws:iam::aws:policy/AdministratorAccess", READ);
  await says("Less access");
});

test("without its data the page still answers, says so, and tries again", async (t) => {
  const pages = { [`${SUB_PATH}policy-diff-actions.bin`]: "not gzip" };
  const { paste, says, shows, button, box } = await visit(t, { pages });
  await paste(...WILDCARD);
  await says("More access");
  await shows("could not be loaded");
  delete pages[`${SUB_PATH}policy-diff-actions.bin`];
  await box("After").fill(`${WILDCARD[1]}\n`);
  await button(/^Gains \d+ actions/).waitFor();
});

test("the site works offline after one visit", async (t) => {
  const { page, paste, says, button, server } = await visit(t);
  await paste(READ, READ);
  await says("No real change");
  await offlineCopyIsReady(page);
  server.close();
  await page.reload();
  await paste(...WILDCARD);
  await says("More access");
  await button(/^Gains \d+ actions/).waitFor();
  await paste(example("tighter-rewrite/before.json"), example("tighter-rewrite/after.tf"));
  await says("Less access");
});

test("a new version shows on the next load, and replaces the offline copy", async (t) => {
  const { page, paste, says, server } = await visit(t);
  await paste(READ, READ);
  await says("No real change");
  await offlineCopyIsReady(page);
  server.pages[`${SUB_PATH}site.js`] = `${built("site.js")};document.title = "newer";`;
  server.pages[`${SUB_PATH}service-worker.js`] = built("service-worker.js").replace(/"hash":"\w+"/, '"hash":"newer"');
  await page.reload();
  assert.equal(await page.title(), "newer");
  await page.evaluate(async () => {
    await (await navigator.serviceWorker.ready).update();
    while (!(await caches.keys()).every((name) => name.endsWith("newer")))
      await new Promise((done) => setTimeout(done, 50));
  });
  server.close();
  await page.reload();
  assert.equal(await page.title(), "newer");
});

test("long work shows progress, leaves typing free, and is cancelled by a newer input", async (t) => {
  const { page, paste, says, box } = await visit(t, { pages: withWorkerFault(spinOnEndless) });
  await paste(READ, `// endless\n${READ}`);
  await page.getByRole("progressbar").waitFor();
  await says("Comparing…");
  await page.getByText("1 s", { exact: true }).waitFor();
  await box("After").fill(READ_AND_DELETE);
  await says("More access");
  assert.equal(await page.getByRole("progressbar").count(), 0);
});

for (const thread of ["worker", "main thread"]) {
  test(`after a trap in the ${thread}, the page says so, keeps the text and recovers`, async (t) => {
    const refuseWorkers = "Worker = undefined;";
    const onMainThread = {
      [`${SUB_PATH}policy-diff.js`]: refuseWorkers + asScript(trapOn999Bytes) + built("policy-diff.js"),
    };
    const pages = thread === "worker" ? withWorkerFault(trapOn999Bytes) : onMainThread;
    const { page, says, status, box } = await visit(t, { pages });
    const [before, after] = [trust("111122223333"), trust("444455556666").padEnd(999)];
    await page.locator("policy-diff").evaluate((widget, text) => (widget.before = widget.after = text), before);
    await says("No real change");
    await box("After").fill(after);
    await says("Not compared");
    assert.match(await status.innerText(), /The engine stopped/);
    assert.equal(await box("After").inputValue(), after);
    await box("After").press("Enter");
    await says("More and less access");
  });
}
