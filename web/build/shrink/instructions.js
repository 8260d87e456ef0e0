// Splits a function's code into instructions. It knows those that Rust emits by default, and refuses any other.

/** @import { Reader } from "./sections.js" */

/** @typedef {{ opcode: number, operands: Buffer }} Instruction */

const BRANCH_TABLE = 0x0e;
const TYPED_SELECT = 0x1c;
const F32_CONSTANT = 0x43;
const F64_CONSTANT = 0x44;
const PREFIX = 0xfc;

/** @type {(first: number, last: number) => (opcode: number) => boolean} */
const between = (first, last) => (opcode) => first <= opcode && opcode <= last;

/** Its operand is the index of a local. */
export const usesLocal = between(0x20, 0x22);
/** Its operands are an alignment and an offset. */
export const usesMemory = between(0x28, 0x3e);

/** @type {[(opcode: number) => boolean, number][]} How many numbers follow an opcode. */
const NUMBERS = [
  [between(0x20, 0x26), 1], // Locals, globals and tables.
  [between(0x3f, 0x42), 1], // The memory's size, and whole constants.
  [between(0x45, 0xc4), 0], // Arithmetic.
  [usesMemory, 2],
  [(opcode) => [0x00, 0x01, 0x05, 0x0b, 0x0f, 0x1a, 0x1b, 0xd1].includes(opcode), 0],
  [(opcode) => [0x02, 0x03, 0x04, 0x0c, 0x0d, 0x10, 0xd0, 0xd2].includes(opcode), 1],
  [(opcode) => opcode === 0x11, 2], // An indirect call.
];

/** The same, by the number that follows the prefix. */
const NUMBERS_AFTER_PREFIX = [0, 0, 0, 0, 0, 0, 0, 0, 2, 1, 2, 1, 2, 1, 2, 1, 1, 1];

/**
 * How many numbers are still to be read, once this has read whatever else the operands hold.
 * @param {number} opcode
 * @param {Reader} reader
 */
function numbersLeft(opcode, reader) {
  switch (opcode) {
    case BRANCH_TABLE:
      return reader.number() + 1;
    case TYPED_SELECT:
      return reader.number();
    case F32_CONSTANT:
    case F64_CONSTANT:
      reader.take(opcode === F32_CONSTANT ? 4 : 8);
      return 0;
    case PREFIX:
      return NUMBERS_AFTER_PREFIX[reader.number()];
    default:
      return NUMBERS.find(([applies]) => applies(opcode))?.[1];
  }
}

/**
 * @param {Reader} reader Past the function's locals.
 * @returns {Generator<Instruction>}
 */
export function* instructions(reader) {
  while (reader.rest.length > 0) {
    const opcode = reader.take(1).readUInt8();
    const start = reader.rest;
    const count = numbersLeft(opcode, reader);
    if (count === undefined) throw new Error(`Opcode 0x${opcode.toString(16)} is not known to instructions.js.`);
    for (let left = count; left > 0; left--) reader.number();
    yield { opcode, operands: start.subarray(0, start.length - reader.rest.length) };
  }
}
