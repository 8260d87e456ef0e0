// The engine on this thread.

/** @import { DataSet } from "./generated/report.js" */
import * as wasm from "./generated/engine.js";

/**
 * @typedef {"compare" | "evaluate" | "normalize" | "textDiff"} Method
 * @typedef {{ value: string } | { refusal: string } | { trap: string }} Outcome A refusal is JSON.
 */

/** @type {Map<DataSet, string>} */
const loaded = new Map();

/** @type {WebAssembly.Module | undefined} */
let hclReader;

const encoder = new TextEncoder();

/**
 * The generated glue would copy a string one character at a time.
 * @param {unknown} side
 */
const bytesOf = (side) => (typeof side === "string" ? encoder.encode(side) : side);

/** @param {WebAssembly.Module} module */
export async function start(module) {
  await wasm.default({ module_or_path: module });
}

/**
 * Adds the reader of Terraform source, which web/build/split.js took out. Until then, a call that needs it traps.
 * @param {WebAssembly.Module} module
 */
export function link(module) {
  if (!hclReader) instantiate((hclReader = module));
}

/** @param {WebAssembly.Module} module */
function instantiate(module) {
  // Once the engine has started, this only returns its exports.
  const primary = /** @type {() => any} */ (wasm.initSync)();
  new WebAssembly.Instance(module, { primary });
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
    // A trap unwinds nothing, so that instance's stack and heap cannot be trusted again.
    wasm.__wbg_reset_state();
    if (hclReader) instantiate(hclReader);
    for (const [name, text] of loaded) load(name, text);
    return { trap: String(thrown) };
  }
}
