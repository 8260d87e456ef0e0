// The forbid and accept files, each from the commit that is trusted for it.

import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

/** @import { Change } from "./change.js" */
/** @import { Gate } from "./command.js" */

export const DEFAULT_ACCEPT = ".policy-diff/accept";

/** @typedef {{ path: string, content: Buffer }} RuleFile */
/** @typedef {RuleFile & { remark?: string }} ForbidFile The remark follows the file's name in a sentence. */
/** @typedef {{ path: string, line: number, fingerprint: string, reason: string, subject?: string }} AddedLine */

/**
 * @param {Change} change
 * @param {string} given
 * @returns {ForbidFile}
 */
export function readForbid({ repository, before, after, base }, given) {
  const path = repository.pathOf(given);
  if (!path) throw new Error(`The forbid file ${given} is not in the repository.`);
  const [trusted, old, own] = [base, before, after].map((revision) => repository.read(revision, path));
  if (!trusted) {
    if (!own) throw new Error(`The forbid file ${path} is neither on the base branch nor in this change.`);
    // A forbid rule can only make the gate stricter, so the change's own copy is safe to use.
    return { path, content: own, remark: "is not on the base branch, so this change's own copy is applied." };
  }
  const edit = old && !own ? "deleted" : own && !old?.equals(own) ? "edited" : undefined;
  return { path, content: trusted, remark: edit && `is ${edit} by this change. The base branch's copy is applied.` };
}

/**
 * @param {Change} change
 * @param {string} given Empty for the default, which need not exist.
 * @returns {RuleFile | undefined}
 */
export function readAccept({ repository, before, after, base }, given) {
  const path = repository.pathOf(given || DEFAULT_ACCEPT);
  if (!path) throw new Error(`The accept file ${given} is not in the repository.`);
  const content = repository.read(after, path);
  if (content) return { path, content };
  // A change may delete the file, or be older than it. Then nothing is accepted.
  if (!given || repository.read(before, path) || repository.read(base, path)) return undefined;
  throw new Error(`The accept file ${path} is neither on the base branch nor in this change.`);
}

/**
 * The accept lines that the change adds. They come from the command's report, so none that it honours is missed.
 * @param {Change} change
 * @param {RuleFile} accept
 * @param {Gate} gate
 * @returns {AddedLine[]}
 */
export function addedLines({ repository, before }, { path }, gate) {
  const old = repository.read(before, path)?.toString().toLowerCase() ?? "";
  const known = new Set(old.split("\n").map((line) => line.trim().split(/\s/)[0]));
  const added = [...gate.accepted, ...gate.unmatched].filter(
    ({ fingerprint }) => !known.has(fingerprint.toLowerCase()),
  );
  return [...new Map(added.map((entry) => [entry.line, { ...entry, path }])).values()];
}

/**
 * Returns the path of the copy, which ends with the file's own path.
 * @param {string} folder
 * @param {RuleFile} file
 */
export function copyInto(folder, { path, content }) {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), content);
  return `${folder}/${path}`;
}
