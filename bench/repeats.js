// The command's cost on a plan that attaches one large managed policy to many roles, in each format.

import { attachmentPlan } from "./large-inputs.js";
import { bestOfThree, command, inScratchFolder, writeInto } from "./products.js";
import { printTable } from "./table.js";

const COUNTS = [500, 5000];
const COMPACT = ["--format", "json", "--compact"];
/** @type {[string, string, string[]][]} A policy, a format's name, and its flags. */
const RUNS = [
  ["ReadOnlyAccess", "Text", []],
  ["ReadOnlyAccess", "Markdown", ["--format", "markdown"]],
  ["ReadOnlyAccess", "Compact JSON", COMPACT],
  ["ReadOnlyAccess", "Whole JSON", ["--format", "json"]],
  ["AdministratorAccess", "Compact JSON", COMPACT],
];

inScratchFolder((folder) => {
  const rows = RUNS.map(([policy, format, flags]) => {
    const [small, large] = COUNTS.map((count) => {
      const plan = writeInto(folder, "plan.json", attachmentPlan(count, policy));
      // A whole report is gigabytes long, so only its size is kept.
      const cost = bestOfThree("bash", "-c", 'set -o pipefail; "$@" | wc -c', "-", command, ...flags, plan);
      if (cost.status !== 1) throw new Error(`${policy} as ${format} is not a change: ${cost.error}`);
      const megabytes = (Number(cost.output) / 1e6).toFixed(1);
      return { ...cost, cell: `${cost.seconds.toFixed(2)} s, ${cost.mebibytes.toFixed(0)} MiB, ${megabytes} MB` };
    });
    return [
      policy,
      format,
      small?.cell ?? "",
      large?.cell ?? "",
      `×${(Number(large?.seconds) / Number(small?.seconds)).toFixed(1)}`,
    ];
  });
  printTable(["Policy", "Format", ...COUNTS.map((count) => `${count} attachments`), "Time"], rows);
});
