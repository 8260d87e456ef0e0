// The hard pairs of policies through the page in Chromium, beside the npm package in Node. Each run starts cold.
// usage: scripts/benchmark-page --stress

import { execFileSync } from "node:child_process";
import { MIB, seeded } from "../../bench/stress-case.js";
import { POLICIES } from "../../bench/stress-policies.js";
import { printTable } from "../../bench/table.js";
import { launch, serve } from "../tests/support/browser.js";
import { draw } from "./draw.js";

/** The larger cases test the limits on memory. */
const LARGEST = 4 * MIB;

/** In a process of its own: the call that the page makes. */
async function timePackage() {
  const { init, compare } = await import("./target/npm/index.js");
  const texts = JSON.parse(process.getBuiltinModule("node:fs").readFileSync(0, "utf8"));
  await init({ data: true });
  const start = performance.now();
  compare(...texts, { views: true });
  console.log(performance.now() - start);
}

/** In the page's worker: keeps the time of its longest task. */
function watchTasks() {
  const serve = self.onmessage;
  self.longestTask = 0;
  self.onmessage = async (event) => {
    const start = performance.now();
    await serve(event);
    self.longestTask = Math.max(self.longestTask, performance.now() - start);
  };
}

const seconds = (milliseconds) => `${(milliseconds / 1000).toFixed(2)} s`;

const [browser, server] = await Promise.all([launch(), serve()]);
const results = [];
for (const { name, expect, sides } of POLICIES) {
  const texts = sides(seeded(1));
  if (!expect.startsWith("verdict") || texts.some((text) => text.length > LARGEST)) continue;
  const inNode = Number(execFileSync(process.execPath, ["-e", `(${timePackage})()`], { input: JSON.stringify(texts) }));
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(server.url, { waitUntil: "networkidle" });
  const [worker] = page.workers();
  await worker.evaluate(watchTasks);
  const drawn = await page.locator("policy-diff").evaluate(draw, texts);
  results.push({ name, inNode, inPage: await worker.evaluate(() => self.longestTask), drawn });
  await page.close();
}
await browser.close();
server.close();

const total = (key) => results.reduce((sum, result) => sum + result[key], 0);
results.push({ name: "All", inNode: total("inNode"), inPage: total("inPage"), drawn: total("drawn") });
printTable(
  ["Case", "The npm package", "The page's engine", "Ratio", "Drawn in"],
  results.map(({ name, inNode, inPage, drawn }) => [
    name,
    seconds(inNode),
    seconds(inPage),
    (inPage / inNode).toFixed(1),
    seconds(drawn),
  ]),
);
