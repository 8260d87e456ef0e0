// What started the workflow.

import { readFileSync } from "node:fs";
import { fromRunner } from "./runner.js";

/**
 * The fields of GitHub's payloads that are read here.
 * @typedef {object} Event
 * @property {string} name
 * @property {PullRequest} [pull_request]
 * @property {{ base_sha: string, head_sha: string }} [merge_group]
 * @property {string} [before]
 * @property {string} [after]
 * @property {string} [ref]
 * @property {{ default_branch?: string }} [repository]
 */
/** @typedef {{ number: number, base: { sha: string }, head: { sha: string } }} PullRequest */

/** @returns {Event} */
export function readEvent() {
  return {
    ...JSON.parse(readFileSync(fromRunner("GITHUB_EVENT_PATH"), "utf8")),
    name: fromRunner("GITHUB_EVENT_NAME"),
  };
}
