// How long the page takes to draw an answer, and how long it stalls while someone types, in Chromium.
// usage: scripts/benchmark-page [BEFORE [AFTER]]     (default: the largest AWS-managed policy, and three plans)

import { readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";
import { gunzipSync } from "node:zlib";
import { launch, serve, widgetIn } from "../tests/support/browser.js";
import { bigPlan } from "../tests/support/inputs.js";
import { draw } from "./draw.js";

const RUNS = 7;
const KEYSTROKES = 20;
/** Faster and slower than the page's typing pause, so that some keys land while a report is being drawn. */
const KEY_GAPS_MS = [60, 60, 160, 400];

/** The largest managed policy, against itself without every hundredth action. */
function largestManagedPair() {
  const lines = gunzipSync(readFileSync("crates/catalogue/data/managed-policies.txt.gz")).toString().split("\n");
  const line = lines.reduce((longest, line) => (line.length > longest.length ? line : longest));
  const [name] = line.split(" ", 1);
  const policy = JSON.parse(line.slice(name.length));
  let seen = 0;
  const thin = (key, value) => (key === "Action" && Array.isArray(value) ? value.filter(() => ++seen % 100) : value);
  return [name, JSON.stringify(policy, thin, 2), JSON.stringify(policy, null, 2)];
}

function cases(paths) {
  if (paths.length > 0) return [[paths.join(" "), ...paths.map((path) => readFileSync(path, "utf8"))]];
  const plan = bigPlan(300);
  return [
    largestManagedPair(),
    ["300 resources, plan text", plan.text],
    ["300 resources, plan JSON", plan.json],
    ["9,000 resources, plan text", bigPlan(9000).text],
  ];
}

/** In the page: keeps the longest wait of a timer that asks to run all the time. */
function watchStalls() {
  let last = performance.now();
  window.longestStall = 0;
  setInterval(() => {
    window.longestStall = Math.max(window.longestStall, performance.now() - last);
    last = performance.now();
  });
}

/** A first visit: nothing is cached or compiled, and the engine has not run yet. */
async function measure(browser, url, texts) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(url, { waitUntil: "networkidle" });
  const drawn = await page.locator("policy-diff").evaluate(draw, texts);
  await page.waitForFunction(() => document.querySelector("policy-diff").report?.wants.length === 0);

  await widgetIn(page).box("Before").press("ControlOrMeta+End");
  await page.waitForTimeout(500);
  await page.evaluate(watchStalls);
  for (let key = 0; key < KEYSTROKES; key++) {
    await page.keyboard.press("Space");
    await page.waitForTimeout(KEY_GAPS_MS[key % KEY_GAPS_MS.length]);
  }
  await page.waitForFunction(() => document.querySelector("policy-diff").report);
  const stall = await page.evaluate(() => window.longestStall);
  await page.close();
  return { drawn, stall };
}

function spread(times) {
  const sorted = times.map(Math.round).sort((a, b) => a - b);
  return `${sorted[sorted.length >> 1]} ms (${sorted[0]} to ${sorted.at(-1)})`;
}

const [browser, server] = await Promise.all([launch(), serve()]);
console.log(
  `Chromium ${browser.version()}, ${cpus().length} cores of ${cpus()[0].model}. Median and range of ${RUNS}.`,
);
for (const [name, ...texts] of cases(process.argv.slice(2))) {
  const runs = [];
  while (runs.length < RUNS) runs.push(await measure(browser, server.url, texts));
  console.log(`${name} (${texts.map((text) => `${Math.round(text.length / 1000)} kB`).join(" and ")})`);
  console.log(`  drawn in ${spread(runs.map((run) => run.drawn))}`);
  console.log(`  longest stall while typing ${spread(runs.map((run) => run.stall))}`);
}
console.log(`Load average ${loadavg()[0].toFixed(1)}.`);
await browser.close();
server.close();
