// As much of wasm's binary format as the steps beside this file need.

/** @typedef {{ id: number, content: Buffer }} Section */

export const CODE = 10;
export const DATA = 11;
const CUSTOM = 0;
const FUNCTION_NAMES = 1;
const HEADER = Buffer.from("\0asm\x01\0\0\0", "latin1");

export class Reader {
  /** @param {Buffer} rest */
  constructor(rest) {
    this.rest = rest;
  }

  /** @param {number} length */
  take(length) {
    const taken = this.rest.subarray(0, length);
    this.rest = this.rest.subarray(length);
    return taken;
  }

  /** @returns {number} */
  number() {
    const byte = this.take(1).readUInt8();
    return byte < 128 ? byte : byte - 128 + 128 * this.number();
  }

  /** A view of the bytes, so that a change to it is a change to the module. */
  sized() {
    return this.take(this.number());
  }

  /**
   * @template T
   * @param {(reader: Reader) => T} item
   */
  list(item) {
    return Array.from({ length: this.number() }, () => item(this));
  }

  /** @returns {Section[]} */
  sections() {
    const sections = [];
    while (this.rest.length > 0) sections.push({ id: this.number(), content: this.sized() });
    return sections;
  }
}

/** @type {(value: number) => Buffer} */
export const number = (value) => Buffer.from(value < 128 ? [value] : [(value & 127) | 128, ...number(value >> 7)]);
const sized = (/** @type {Buffer} */ bytes) => Buffer.concat([number(bytes.length), bytes]);
export const list = (/** @type {Buffer[]} */ items) => Buffer.concat([number(items.length), ...items]);
const section = (/** @type {Section} */ { id, content }) => Buffer.concat([number(id), sized(content)]);

const NAMES = sized(Buffer.from("name"));
const holdsNames = (/** @type {Section} */ { id, content }) =>
  id === CUSTOM && content.subarray(0, NAMES.length).equals(NAMES);

/**
 * @param {Section[]} sections
 * @param {(section: Section) => boolean} test
 */
export function open(sections, test) {
  const found = sections.find(test);
  if (!found) throw new Error(`The module has no section for which ${test}`);
  return new Reader(found.content);
}

export const sectionsOf = (/** @type {Buffer} */ module) => new Reader(module.subarray(HEADER.length)).sections();

/** @typedef {{ index: number, name: string, body: Buffer }} WasmFunction */
/** @typedef {{ sections: Section[], functions: WasmFunction[] }} Module */

/**
 * @param {Buffer<ArrayBuffer>} bytes A module that still has its functions' names.
 * @returns {Module}
 */
export function decode(bytes) {
  const sections = sectionsOf(bytes);
  const naming = open(sections, holdsNames);
  naming.take(NAMES.length);
  const named = open(naming.sections(), ({ id }) => id === FUNCTION_NAMES);
  const names = new Map(named.list((reader) => [reader.number(), reader.sized().toString()]));
  const imports = WebAssembly.Module.imports(new WebAssembly.Module(bytes));
  const first = imports.filter(({ kind }) => kind === "function").length;
  const bodies = open(sections, ({ id }) => id === CODE).list((reader) => reader.sized());
  const functions = bodies.map((body, at) => ({ index: first + at, name: names.get(first + at) ?? "", body }));
  return { sections, functions };
}

/** @param {Module} module */
export function encode({ sections, functions }) {
  const code = list(functions.map(({ body }) => sized(body)));
  const names = list(functions.map(({ index, name }) => Buffer.concat([number(index), sized(Buffer.from(name))])));
  const naming = Buffer.concat([NAMES, section({ id: FUNCTION_NAMES, content: names })]);
  const written = sections.map((old) => {
    return section({ id: old.id, content: old.id === CODE ? code : holdsNames(old) ? naming : old.content });
  });
  return Buffer.concat([HEADER, ...written]);
}
