// The command's time and memory on an input, and on one ten times its size.

import { SHAPES, linkedAccount } from "./accounts.js";
import { accountDump, planJson, planText } from "./large-inputs.js";
import { bestOfThree, command, inScratchFolder, writeInto } from "./products.js";
import { printTable } from "./table.js";

/**
 * @typedef {object} Report
 * @property {{ verdict: string }[]} subjects
 * @property {{ verdict: string, reaches: { administrator: boolean }[] }[]} access
 */
/**
 * @typedef {object} Input
 * @property {string} name
 * @property {number} count
 * @property {(count: number) => string[]} texts
 * @property {(report: Report, count: number) => string} check Throws if the answer is wrong, and otherwise sums it up.
 */

/** @type {Input["check"]} */
function oneInTenWidens({ subjects }, count) {
  const widened = subjects.filter(({ verdict }) => verdict === "widened").length;
  if (widened !== count / 10) throw new Error(`${widened} of ${count} subjects are widened, not one in ten.`);
  return `${widened} widened`;
}

/** @type {Input["check"]} */
function nearlyAllReachTheAdministrator({ access }, count) {
  const listed = access.filter(({ reaches }) => reaches.some(({ administrator }) => administrator)).length;
  const unknown = access.filter(({ verdict }) => verdict === "unknown").length;
  if (listed === 0 || listed + unknown < 0.9 * count)
    throw new Error(`Only ${listed + unknown} of ${count} are named.`);
  return `${listed} paths, ${unknown} unknown`;
}

/** @type {Input[]} */
const INPUTS = [
  { name: "Plan text", count: 300, texts: (count) => [planText(count)], check: oneInTenWidens },
  { name: "Plan JSON", count: 300, texts: (count) => [planJson(count)], check: oneInTenWidens },
  {
    name: "Two account dumps",
    count: 3200,
    texts: (count) => [accountDump(count, "before"), accountDump(count, "after")],
    check: oneInTenWidens,
  },
  ...SHAPES.map((shape) => ({
    name: shape.name,
    count: 500,
    texts: (/** @type {number} */ count) => [false, true].map((isEdited) => linkedAccount(shape, count, isEdited)),
    check: nearlyAllReachTheAdministrator,
  })),
];

/**
 * @param {Input} input
 * @param {number} count
 */
function bestRun(input, count) {
  const texts = input.texts(count);
  const best = inScratchFolder((folder) => {
    const files = texts.map((text, index) => writeInto(folder, `input-${index}`, text));
    return bestOfThree(command, "--format", "json", ...files);
  });
  const megabytes = (texts[0]?.length ?? 0) / 1e6;
  return {
    ...best,
    answer: input.check(JSON.parse(best.output), count),
    cells: [`${count} (${megabytes.toFixed(1)} MB)`, `${best.seconds.toFixed(2)} s, ${best.mebibytes.toFixed(0)} MiB`],
  };
}

const rows = INPUTS.map((input) => {
  const small = bestRun(input, input.count);
  const large = bestRun(input, 10 * input.count);
  const growth = [large.seconds / small.seconds, large.mebibytes / small.mebibytes];
  return [input.name, ...small.cells, ...large.cells, ...growth.map((ratio) => `×${ratio.toFixed(1)}`), large.answer];
});
printTable(["Input", "Resources", "Cost", "Resources", "Cost", "Time", "Memory", "Answer"], rows);
