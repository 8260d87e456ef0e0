// The GitHub Action. Its exit status is the command's: 0 passes, 1 fails the gate, 2 is an error.

import { existsSync, mkdtempSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { annotateAll } from "./annotations.js";
import { findChange } from "./change.js";
import { compare } from "./command.js";
import { keepComment } from "./comment.js";
import { readEvent } from "./event.js";
import { readInputs } from "./inputs.js";
import { install } from "./install.js";
import { failure, heading, notes } from "./markdown.js";
import { Places } from "./places.js";
import { DEFAULT_ACCEPT, addedLines, readAccept, readForbid } from "./rules.js";
import { annotate, fromRunner, log, messageOf, setOutputs, summarise } from "./runner.js";

/** @import { Event } from "./event.js" */
/** @import { Inputs } from "./inputs.js" */

/** @typedef {{ status: number, markdown: string, isNews: boolean }} Outcome */

/**
 * @param {Inputs} inputs
 * @param {Event} event
 * @returns {Promise<Outcome>}
 */
async function review(inputs, event) {
  process.chdir(inputs.workingDirectory);
  // A plan by itself needs no checkout.
  const needsCommits =
    !inputs.plan || inputs.source || inputs.forbid.length > 0 || inputs.accept || existsSync(DEFAULT_ACCEPT);
  const change = needsCommits ? findChange(event, inputs) : undefined;
  const forbid = change ? inputs.forbid.map((path) => readForbid(change, path)) : [];
  const accept = change && readAccept(change, inputs.accept);

  const folder = mkdtempSync(join(fromRunner("RUNNER_TEMP"), "policy-diff-"));
  const command = inputs.command || (await install(inputs.token, folder));
  const { passed, report, ...written } = compare(command, inputs, { change, forbid, accept, folder });
  const rules = { forbid, added: change && accept ? addedLines(change, accept, report.gate) : [] };

  log(written.text);
  annotateAll(report, rules, new Places(change, inputs), Boolean(inputs.plan));
  const [json, sarif] = [join(folder, "report.json"), join(folder, "report.sarif")];
  writeFileSync(json, written.json);
  writeFileSync(sarif, written.sarif);
  setOutputs({ verdict: report.verdict, passed: String(passed), json, sarif });

  const above = notes(rules);
  const isNews = !passed || report.verdict !== "equivalent" || above !== "";
  return { status: passed ? 0 : 1, markdown: above + written.markdown, isNews };
}

/**
 * The failure replaces any earlier comment, which would otherwise seem to cover a commit that nobody reviewed.
 * @param {unknown} error
 * @returns {Outcome}
 */
function fail(error) {
  annotate("error", messageOf(error));
  setOutputs({ passed: "false" });
  return { status: 2, markdown: failure(messageOf(error)), isNews: false };
}

async function main() {
  const [inputs, event] = [readInputs(), readEvent()];
  const { status, markdown, isNews } = await review(inputs, event).catch(fail);
  const whole = heading(inputs.label, event.pull_request?.head.sha) + markdown;
  summarise(whole);
  if (inputs.comment && event.pull_request) await keepComment(inputs, event.pull_request.number, whole, isNews);
  return status;
}

process.exitCode = await main().catch((error) => fail(error).status);
