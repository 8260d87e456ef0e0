// The site without its host.

import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { test } from "node:test";
import { SUB_PATH } from "./support/browser.js";
import { built } from "./support/faults.js";
import { READ, WILDCARD, example } from "./support/inputs.js";
import { eventually, visit } from "./support/visit.js";

const UNAVAILABLE = { status: 503, body: "Try later" };
const cacheNames = (page) => page.evaluate(() => caches.keys());

/** A visit on which nothing is pasted. */
async function visited(t, pages) {
  const site = await visit(t, { pages });
  await eventually(() => site.page.evaluate(() => navigator.serviceWorker.controller?.state), "activated");
  return site;
}

function deploy({ pages }) {
  pages[`${SUB_PATH}site.js`] = `${built("site.js")};document.title = "newer";`;
  pages[`${SUB_PATH}service-worker.js`] = built("service-worker.js").replace(/"hash":"\w+"/, '"hash":"newer"');
}

async function assertWorksInFull({ page, paste, says, button }) {
  await page.reload();
  await paste(example("tighter-rewrite/before.json"), example("tighter-rewrite/after.tf"));
  await says("Less access");
  await paste(...WILDCARD);
  await button(/^Gains \d+ actions/).waitFor();
  await paste("arn:aws:iam::aws:policy/AdministratorAccess", READ);
  await says("Less access");
}

test("it works offline after a visit on which nothing was pasted", async (t) => {
  const site = await visited(t);
  site.server.close();
  await assertWorksInFull(site);
});

for (const [trouble, answer] of Object.entries({
  "answers 503": UNAVAILABLE,
  "never answers": new Promise(() => {}),
})) {
  test(`it works while the host ${trouble}`, async (t) => {
    const site = await visited(t);
    for (const name of ["", ...readdirSync("dist")]) site.server.pages[SUB_PATH + name] = answer;
    await assertWorksInFull(site);
  });
}

test("a new version shows on the next load, and then works offline", async (t) => {
  const site = await visited(t);
  deploy(site.server);
  await site.page.reload();
  assert.equal(await site.page.title(), "newer");
  await site.page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await eventually(async () => (await cacheNames(site.page)).map((name) => name.split(" ").at(-1)), ["newer"]);
  site.server.close();
  await assertWorksInFull(site);
  assert.equal(await site.page.title(), "newer");
});

test("a new version that cannot be copied whole leaves the old copy", async (t) => {
  const site = await visited(t);
  deploy(site.server);
  site.server.pages[`${SUB_PATH}policy-diff-managed-policies.bin`] = UNAVAILABLE;
  await site.page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing && installing.state !== "redundant") await new Promise((resolve) => setTimeout(resolve, 50));
  });
  site.server.close();
  await assertWorksInFull(site);
  assert.notEqual(await site.page.title(), "newer");
});

test("only the site's own files are cached", async (t) => {
  const { page } = await visited(t, { [`${SUB_PATH}private.bin`]: "a policy" });
  const cached = await page.evaluate(async () => {
    await Promise.all(["private.bin", "policy-diff-actions.bin?token"].map(async (url) => (await fetch(url)).text()));
    const requests = await (await caches.open((await caches.keys())[0])).keys();
    return requests.map(({ url }) => url.split("/").at(-1));
  });
  assert.ok(cached.includes("policy-diff-managed-policies.bin"));
  assert.deepEqual(
    cached.filter((name) => name && !readdirSync("dist").includes(name)),
    [],
  );
});
