// The hard pairs of policies through the page in Chromium, beside the npm package in Node. Each run starts cold.
// usage: scripts/benchmark-page --stress

import { bestOfThree, inScratchFolder, writeInto } from "../../bench/products.js";
import { MIB, seeded } from "../../bench/stress-case.js";
import { POLICIES } from "../../bench/stress-policies.js";
import { printTable } from "../../bench/table.js";
import { launch, serve } from "../tests/support/browser.js";
import { draw } from "./draw.js";

/** The larger cases test the limits on memory. */
const LARGEST = 4 * MIB;

const [browser, server] = await Promise.all([launch(), serve()]);
const rows = [];
for (const { name, expect, sides } of POLICIES) {
  const texts = sides(seeded(1));
  if (!expect.startsWith("verdict") || texts.some((text) => text.length > LARGEST)) continue;
  const inNode = inScratchFolder((folder) => {
    const files = texts.map((text, index) => writeInto(folder, `side-${index}`, text));
    return bestOfThree(process.execPath, "bench/verdict.js", ...files);
  });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await page.goto(server.url, { waitUntil: "networkidle" });
  const seconds = (await page.locator("policy-diff").evaluate(draw, texts)) / 1000;
  await page.close();
  rows.push([name, `${inNode.seconds.toFixed(1)} s`, `${seconds.toFixed(1)} s`, (seconds / inNode.seconds).toFixed(1)]);
}
printTable(["Case", "The npm package, with Node's start", "Drawn in the page", "Ratio"], rows);
await browser.close();
server.close();
