// The command's time and memory on an input, and on one ten times its size.

import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { accountDump, planJson, planText } from "./large-inputs.js";
import { command, measure } from "./products.js";
import { printTable } from "./table.js";

const ROUNDS = 3;

/** @type {{ name: string, count: number, texts: (count: number) => string[] }[]} */
const INPUTS = [
  { name: "Plan text", count: 300, texts: (count) => [planText(count)] },
  { name: "Plan JSON", count: 300, texts: (count) => [planJson(count)] },
  {
    name: "Two account dumps",
    count: 3200,
    texts: (count) => [accountDump(count, "before"), accountDump(count, "after")],
  },
];

const folder = mkdtempSync(join(tmpdir(), "policy-diff-"));

/**
 * @param {string[]} texts
 * @param {number} count
 */
function bestRun(texts, count) {
  const files = texts.map((text, index) => {
    const file = join(folder, `input-${index}`);
    writeFileSync(file, text);
    return file;
  });
  const runs = Array.from({ length: ROUNDS }, () => measure(command, "--format", "json", ...files));
  const best = runs.reduce((a, b) => (b.seconds < a.seconds ? b : a));
  /** @type {{ subjects: { verdict: string }[] }} */
  const { subjects } = JSON.parse(best.output);
  const widened = subjects.filter(({ verdict }) => verdict === "widened").length;
  if (widened !== count / 10) throw new Error(`${widened} of ${count} subjects are widened, not one in ten.`);
  const megabytes = (texts[0]?.length ?? 0) / 1e6;
  return {
    ...best,
    cells: [`${count} (${megabytes.toFixed(1)} MB)`, `${best.seconds.toFixed(2)} s, ${best.mebibytes.toFixed(0)} MiB`],
  };
}

try {
  const rows = INPUTS.map(({ name, count, texts }) => {
    const small = bestRun(texts(count), count);
    const large = bestRun(texts(10 * count), 10 * count);
    const growth = [large.seconds / small.seconds, large.mebibytes / small.mebibytes];
    return [name, ...small.cells, ...large.cells, ...growth.map((ratio) => `×${ratio.toFixed(1)}`)];
  });
  printTable(["Input", "Resources", "Cost", "Resources", "Cost", "Time", "Memory"], rows);
} finally {
  rmSync(folder, { recursive: true });
}
