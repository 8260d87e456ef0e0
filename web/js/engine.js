// The engine on this thread.

/** @import { DataSet } from "./generated/report.js" */
/** @import { Content } from "./sides.js" */
import { newEngine } from "./generated/engine.js";
import { MAX_BYTES, MAX_MIB } from "./sides.js";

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

/** Bytes that are in no UTF-8 text. crates/wasm/src/side.rs reads them. */
const [FOLDER_MARK, END_MARK] = [0xff, 0xfe];

/** @param {(string | number)[]} pieces Texts, and marks. */
function joined(pieces) {
  const encoded = pieces.map((piece) => (typeof piece === "string" ? encoder.encode(piece) : [piece]));
  const bytes = new Uint8Array(encoded.reduce((sum, { length }) => sum + length, 0));
  let at = 0;
  for (const piece of encoded) {
    bytes.set(piece, at);
    at += piece.length;
  }
  return bytes;
}

/** @param {Record<string, string>} table */
const entries = (table) => Object.entries(table).flatMap(([path, text]) => [path, END_MARK, text, END_MARK]);

/**
 * The generated glue would copy a string one character at a time.
 * @param {Content | null | undefined} side
 */
function bytesOf(side) {
  if (!side) return undefined;
  if ("files" in side) return joined([FOLDER_MARK, ...entries(side.files), FOLDER_MARK, ...entries(side.unread ?? {})]);
  return side.name ? joined([END_MARK, side.name, END_MARK, side.text]) : encoder.encode(side.text);
}

/**
 * The engine gets a copy of the whole folder, so a large one must be refused before that is made.
 * @param {unknown} side
 */
function isOverLimit(side) {
  const texts = Object.values(/** @type {Record<string, string>} */ (Object(side).files ?? {}));
  return texts.reduce((sum, text) => sum + text.length, 0) > MAX_BYTES;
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
  const side = takesSides && ["before", "after"].find((_, index) => isOverLimit(args[index]));
  if (side) {
    const message = `The files are over the limit of ${MAX_MIB} MiB of text.`;
    return { refusal: JSON.stringify({ side, line: 1, column: 1, message, suggestion: "Give a part of them." }) };
  }
  const passed = args.map((arg, index) => (takesSides && index < 2 ? bytesOf(/** @type {Content} */ (arg)) : arg));
  try {
    return { value: Reflect.apply({ compare, evaluate, normalize, textDiff }[method], undefined, passed) };
  } catch (thrown) {
    if (typeof thrown === "string") return { refusal: thrown };
    restart();
    return { trap: String(thrown) };
  }
}
