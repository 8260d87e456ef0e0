// Spells the same code with the same bytes in every function, so that gzip finds more repeats. Locals start at fixed
// indexes, however many parameters come before them, and no load or store hints at its alignment.
// usage: node spell-alike.js FILE.wasm

import { readFileSync, writeFileSync } from "node:fs";
import { instructions, usesLocal, usesMemory } from "./instructions.js";
import { Reader, decode, encode, list, number, open } from "./sections.js";

const TYPES = 1;
const FUNCTIONS = 3;
const I32 = 0x7f;
const I64 = 0x7e;

/** The least index of each type's first local. Unused locals fill the gaps, and cost nothing once optimised. */
const FIRST_INDEX = new Map([
  [I32, 8],
  [I64, 32],
]);

/**
 * The new declaration of a function's locals, and the new index of each parameter and local.
 * @param {number} parameters
 * @param {{ count: number, type: number }[]} groups
 */
function spaced(parameters, groups) {
  const indexes = Array.from({ length: parameters }, (_, index) => index);
  const placed = [];
  let next = parameters;
  for (const group of groups.toSorted((a, b) => b.type - a.type)) {
    const gap = Math.max(0, (FIRST_INDEX.get(group.type) ?? 0) - next);
    placed.push({ group, gap, first: next + gap });
    next += gap + group.count;
  }
  for (const { group, first } of placed.toSorted((a, b) => groups.indexOf(a.group) - groups.indexOf(b.group))) {
    for (let offset = 0; offset < group.count; offset++) indexes.push(first + offset);
  }
  const declared = placed.map(({ group, gap }) => Buffer.concat([number(gap + group.count), number(group.type)]));
  return { declaration: list(declared), indexes };
}

/**
 * @param {Buffer} body
 * @param {number} parameters
 */
function respelled(body, parameters) {
  const reader = new Reader(body);
  const groups = reader.list(() => ({ count: reader.number(), type: reader.number() }));
  const { declaration, indexes } = spaced(parameters, groups);
  const bytes = [...declaration];
  for (const { opcode, operands } of instructions(reader)) {
    if (usesLocal(opcode)) bytes.push(opcode, ...number(at(indexes, new Reader(operands).number())));
    else if (usesMemory(opcode)) bytes.push(opcode, 0, ...operands.subarray(1));
    else bytes.push(opcode, ...operands);
  }
  return Buffer.from(bytes);
}

/**
 * @param {number[]} table
 * @param {number} index
 */
function at(table, index) {
  const found = table[index];
  if (found === undefined) throw new Error(`The module uses index ${index} of ${table.length}.`);
  return found;
}

/** @param {Reader} reader At a function's type. */
function parameterCount(reader) {
  reader.take(1);
  const parameters = reader.sized();
  reader.sized();
  return parameters.length;
}

const [, , path = ""] = process.argv;
const module = decode(readFileSync(path));
const byType = open(module.sections, ({ id }) => id === TYPES).list(parameterCount);
const byFunction = open(module.sections, ({ id }) => id === FUNCTIONS).list((reader) => at(byType, reader.number()));
module.functions.forEach((each, index) => (each.body = respelled(each.body, at(byFunction, index))));
writeFileSync(path, encode(module));
