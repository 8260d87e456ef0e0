// The headless API, for Node and browsers.

/** @import { Decisions, Error as Refusal, Options, Part, Report, Request, Subject } from "./generated/report.js" */
import { compile, once, readData } from "./assets.js";
import * as engine from "./engine.js";
import { checked, checkedSource } from "./sides.js";

/**
 * A folder: the text of each file, by its path.
 * @typedef {import("./sides.js").Files} Files
 */

/**
 * The text of one side, its files, or `null` for "no policy".
 * @typedef {import("./sides.js").Input} Input
 */

/**
 * `source` is the Terraform configuration that a plan was made from. `forbid` is the text of a policy: no one may newly
 * gain a request that its statements match.
 * @typedef {Partial<Options> & { source?: Files | null, forbid?: string | null }} CallOptions
 */

/**
 * A part of a compact report. One that has `sameAs` has no `statements` and no `actions`.
 * @typedef {Omit<Part, "statements" | "actions"> & Partial<Pick<Part, "statements" | "actions">>} CompactPart
 */

/** @typedef {Omit<Report, "subjects"> & { subjects: (Omit<Subject, "parts"> & { parts: CompactPart[] })[] }} CompactReport */

/** Input that cannot be compared. */
export class InputError extends Error {
  /** @param {Refusal} refusal */
  constructor({ side, line, column, message, suggestion }) {
    super(message);
    this.name = "InputError";
    /** One input that holds both sides counts as `before`. For a fault in the option `forbid`, it is "forbid". */
    this.side = side;
    /** From 1. */
    this.line = line;
    /** From 1, in characters. */
    this.column = column;
    /** What to do about it, where that is obvious. */
    this.suggestion = suggestion;
  }
}

let started = false;

const start = once(async () => {
  await engine.start(await compile("engine"));
  started = true;
});

const loadData = once(async () => {
  const [actions, managedPolicies] = await Promise.all([readData("actions"), readData("managed-policies"), start()]);
  engine.load("actions", actions);
  engine.load("managed-policies", managedPolicies);
});

/**
 * Loads the engine. With `data`, also the action catalogue and the AWS-managed policies.
 * @param {{ data?: boolean }} [settings]
 * @returns {Promise<void>}
 */
export function init({ data = false } = {}) {
  return data ? loadData() : start();
}

/**
 * Compares two inputs, or reads one that holds both sides, such as a Terraform plan. With `compact`, a part that repeats
 * an earlier one only names it. With `"auto"`, that happens only where the whole report would be too large.
 * @template {boolean | "auto"} [Compact=false]
 * @param {Input} before
 * @param {Input} [after]
 * @param {CallOptions & { compact?: Compact }} [options]
 * @returns {[Compact] extends [false] ? Report : CompactReport}
 * @throws {InputError}
 */
export function compare(before, after, options) {
  return JSON.parse(call("compare", comparison(before, after, options)));
}

/**
 * Decides one request on both sides of one part of a report.
 * @param {Input} before
 * @param {Input | undefined} after
 * @param {{ subject: string, part: string, request: Request }} question
 * @param {CallOptions} [options]
 * @returns {Decisions}
 * @throws {InputError}
 */
export function evaluate(before, after, question, options) {
  return JSON.parse(call("evaluate", [...comparison(before, after, options), JSON.stringify(question ?? null)]));
}

/**
 * A policy's normal form, as JSON text.
 * @param {string} text
 * @returns {string}
 * @throws {InputError}
 */
export function normalize(text) {
  if (typeof text !== "string") throw new TypeError("normalize takes text.");
  return call("normalize", [text]);
}

/**
 * @param {unknown} before
 * @param {unknown} after
 * @param {CallOptions | undefined} options
 */
function comparison(before, after, options) {
  const paired = after !== undefined;
  const source = checkedSource(options?.source);
  if (paired && source) throw new TypeError("source goes with a plan that is given alone.");
  const rest = options && Object.hasOwn(options, "source") ? { ...options, source: undefined } : options;
  const sides = [checked(before, "Each side"), paired ? checked(after, "Each side") : source];
  return [...sides, paired, rest ? JSON.stringify(rest) : "{}"];
}

/**
 * @param {engine.Method} method
 * @param {unknown[]} args
 */
function call(method, args) {
  if (!started) throw new Error("Call `await init()` first.");
  const outcome = engine.call(method, args);
  if ("value" in outcome) return outcome.value;
  if ("trap" in outcome) throw new Error(`The engine stopped on this input and was restarted: ${outcome.trap}`);
  const refusal = JSON.parse(outcome.refusal);
  throw "side" in refusal ? new InputError(refusal) : new TypeError(refusal.message);
}
