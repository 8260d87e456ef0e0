// All that the action says to the runner. Nothing else prints, since a line of the log can be a command.

import { randomUUID } from "node:crypto";
import { appendFileSync } from "node:fs";

/** @typedef {"error" | "warning" | "notice"} Level */
/** @typedef {{ title?: string, file?: string, line?: number, endLine?: number, col?: number, endColumn?: number }} Properties */

/**
 * @param {Level} level
 * @param {string} message
 * @param {Properties} [properties]
 */
export function annotate(level, message, properties = {}) {
  const pairs = Object.entries({ title: "policy-diff", ...properties })
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${String(value).replace(/[%\r\n:,]/g, encodeURIComponent)}`);
  process.stdout.write(`::${level} ${pairs.join(",")}::${message.replace(/[%\r\n]/g, encodeURIComponent)}\n`);
}

/**
 * Prints text with workflow commands off. Escaping is not enough: the runner obeys `##[command]` even in mid-line.
 * @param {string} text
 */
export function log(text) {
  const resume = randomUUID();
  process.stdout.write(`::stop-commands::${resume}\n${text.trimEnd()}\n::${resume}::\n`);
}

/** @param {Record<string, string>} outputs */
export function setOutputs(outputs) {
  const end = randomUUID();
  for (const [name, value] of Object.entries(outputs)) append("GITHUB_OUTPUT", `${name}<<${end}\n${value}\n${end}\n`);
}

/** @param {string} markdown */
export function summarise(markdown) {
  append("GITHUB_STEP_SUMMARY", `${markdown}\n`);
}

/**
 * @param {string} variable
 * @param {string} text
 */
function append(variable, text) {
  const file = process.env[variable];
  if (file) appendFileSync(file, text);
}

/** @param {string} name */
export function fromRunner(name) {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set. This script runs as a step of GitHub Actions.`);
  return value;
}

/**
 * @param {unknown} error
 * @returns {string}
 */
export function messageOf(error) {
  if (!(error instanceof Error)) return String(error);
  return error.cause ? `${error.message}: ${messageOf(error.cause)}` : error.message;
}
