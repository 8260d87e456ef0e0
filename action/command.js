// Runs policy-diff, once for each format.

import { attempt } from "./programs.js";
import { copyInto } from "./rules.js";

/** @import { Change } from "./change.js" */
/** @import { Inputs } from "./inputs.js" */
/** @import { RuleFile } from "./rules.js" */

// The fields of docs/report.md that are read here.
/** @typedef {{ side: string, file: string | null, line: number, column: number, endLine: number, endColumn: number }} Location */
/** @typedef {{ severity: string, title: string, why: string, location: Location | null }} Finding */
/** @typedef {{ op: string, element: string, value: string, effect: string, location: Location | null }} Edit */
/** @typedef {{ name: string, headline: string, accepted: string | null, findings: Finding[], changes: Edit[] }} Part */
/** @typedef {{ subject: string, part: string, reasons: string[], acceptLine: string | null }} Stop */
/** @typedef {{ fingerprint: string, reason: string, line: number, subject?: string }} AcceptLine */
/** @typedef {{ stops: Stop[], accepted: AcceptLine[], unmatched: AcceptLine[] }} Gate */
/** @typedef {{ verdict: string, subjects: { id: string, parts: Part[] }[], gate: Gate }} Report */

/**
 * @param {string} command
 * @param {Inputs} inputs
 * @param {{ change?: Change, forbid: RuleFile[], accept?: RuleFile, folder: string }} files `folder` is for copies.
 */
export function compare(command, inputs, { change, forbid, accept, folder }) {
  // Forward slashes, so that every format spells the path alike.
  const copies = `${folder.replaceAll("\\", "/")}/rules`;
  const args = [`--fail-on=${inputs.failOn}`, ...forbid.map((file) => `--forbid=${copyInto(copies, file)}`)];
  if (accept) args.push(`--accept=${copyInto(copies, accept)}`);
  if (inputs.allowUnknown) args.push("--allow-unknown");
  if (inputs.account) args.push(`--account=${inputs.account}`);
  if (inputs.source) args.push(`--source=${inputs.source}`);
  if (change && !inputs.plan) args.push(`--git=${change.before}..${change.after}`, "--", ...inputs.paths);
  else args.push("--", inputs.plan);

  /** @param {string} text */
  const withRealNames = (text) => text.replaceAll(`${copies}/`, "");
  /** @param {string} format */
  const write = (format) => {
    const env = inputs.key ? { POLICY_DIFF_KEY: inputs.key } : {};
    const { status, stdout, said, failure } = attempt(command, [`--format=${format}`, ...args], { env });
    if (status !== 0 && status !== 1) throw new Error(withRealNames(failure).replace(/^error: /, ""));
    return { passed: status === 0, output: withRealNames(stdout.toString()), said: withRealNames(said) };
  };

  const { passed, output: json } = write("json");
  /** @type {Report} */
  const report = JSON.parse(json);
  if (!report.gate) throw new Error(`${command} is older than this action: its report has no gate.`);
  const { output, said } = write("text");
  return {
    passed,
    report,
    json,
    text: output + said,
    markdown: write("markdown").output,
    sarif: write("sarif").output,
  };
}
