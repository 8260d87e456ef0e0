// The engine on this thread.

/** @import { DataSet } from "./generated/report.js" */
import { newEngine } from "./generated/engine.js";

/**
 * @typedef {"compare" | "evaluate" | "normalize" | "textDiff"} Method
 * @typedef {{ value: string } | { refusal: string } | { trap: string }} Outcome A refusal is JSON.
 */

/** @type {Map<DataSet, string>} */
const loaded = new Map();

let wasm = newEngine();

/** @type {WebAssembly.Module} */
let compiled;

const encoder = new TextEncoder();

/** A byte that is in no UTF-8 text. */
const FILES_MARK = 0xff;

/**
 * The generated glue would copy a string one character at a time.
 * @param {unknown} side As sides.js packs it.
 */
function bytesOf(side) {
  if (Array.isArray(side)) return encoder.encode(` ${side[0]}`).fill(FILES_MARK, 0, 1);
  return typeof side === "string" ? encoder.encode(side) : side;
}

/** @param {WebAssembly.Module} module */
export async function start(module) {
  compiled = module;
  await wasm({ module_or_path: module });
}

/** A trap unwinds nothing, so that instance's stack and heap cannot be trusted again. */
function restart() {
  wasm = newEngine();
  wasm.initSync({ module: compiled });
  for (const [name, text] of loaded) load(name, text);
}

/**
 * @param {DataSet} name
 * @param {string} text
 */
export function load(name, text) {
  const read = name === "actions" ? wasm.loadActions : wasm.loadManagedPolicies;
  if (!read(text)) throw new Error(`The ${name} file is not the one built with this engine.`);
  loaded.set(name, text);
}

/**
 * @param {Method} method
 * @param {unknown[]} args
 * @returns {Outcome}
 */
export function call(method, args) {
  const { compare, evaluate, normalize, textDiff } = wasm;
  const takesSides = method === "compare" || method === "evaluate";
  const passed = args.map((arg, index) => (takesSides && index < 2 ? bytesOf(arg) : arg));
  try {
    return { value: Reflect.apply({ compare, evaluate, normalize, textDiff }[method], undefined, passed) };
  } catch (thrown) {
    if (typeof thrown === "string") return { refusal: thrown };
    restart();
    return { trap: String(thrown) };
  }
}
