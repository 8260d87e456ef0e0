// The site ships a module's code sorted by kind of byte: opcodes, locals, constants, offsets and so on. Like beside like
// compresses better. web/build/split-wasm.js sorts it, and this puts it back.

const [OPCODES, GETS, SETS, CONSTANTS, WIDE_CONSTANTS, LOADS, STORES, CALLS, BRANCHES, DECLARATIONS] = [
  0, 1, 2, 3, 4, 5, 6, 7, 8, 9,
];
/** The last stream is all of the module but its functions' bodies. */
export const OUTSIDE_CODE = 10;
/** Where the bodies start and end in the module, and the length of each stream. */
export const HEADER_BYTES = 4 * (3 + OUTSIDE_CODE);

/** No instruction has this opcode. It stands for the `end` that closes a body, so that no body's size is shipped. */
export const LAST_END = 0xff;
const [END, BRANCH_TABLE, F32_CONSTANT, F64_CONSTANT] = [0x0b, 0x0e, 0x43, 0x44];

/** By opcode, the stream of the number that follows it. */
const OPERAND = new Uint8Array(256)
  .fill(BRANCHES, 0x0c, 0x0f)
  .fill(CALLS, 0x10, 0x12)
  .fill(GETS, 0x20, 0x21)
  .fill(SETS, 0x21, 0x23)
  .fill(LOADS, 0x28, 0x36)
  .fill(STORES, 0x36, 0x3f)
  .fill(CONSTANTS, 0x41, 0x42)
  .fill(WIDE_CONSTANTS, 0x42, 0x45);

/** @typedef {(stream: number) => number} Move Moves a body's next byte to or from a stream, and gives it. */

/** @type {(move: Move, stream: number) => number} */
function moveNumber(move, stream) {
  const byte = move(stream);
  return byte < 128 ? byte : byte - 128 + 128 * moveNumber(move, stream);
}

/** @param {Move} move */
export function moveBody(move) {
  for (let left = 2 * moveNumber(move, DECLARATIONS); left > 0; left--) moveNumber(move, DECLARATIONS);
  for (let opcode; (opcode = move(OPCODES)) !== LAST_END;) {
    const stream = OPERAND[opcode] ?? OPCODES;
    // An alignment comes before each offset, and goes with its opcode.
    if (stream === LOADS || stream === STORES) move(OPCODES);
    if (opcode === F32_CONSTANT || opcode === F64_CONSTANT) {
      for (let left = opcode === F32_CONSTANT ? 4 : 8; left > 0; left--) move(stream);
    } else if (opcode === BRANCH_TABLE) {
      for (let left = 1 + moveNumber(move, stream); left > 0; left--) moveNumber(move, stream);
    } else if (stream !== OPCODES) {
      moveNumber(move, stream);
    }
  }
}

/** @param {ArrayBuffer} buffer */
export function join(buffer) {
  const [bytes, header] = [new Uint8Array(buffer), new DataView(buffer)];
  const [start, end] = [header.getUint32(0), header.getUint32(4)];
  const next = new Uint32Array(OUTSIDE_CODE + 1);
  for (let stream = 0, at = HEADER_BYTES; stream <= OUTSIDE_CODE; at += header.getUint32(4 * (2 + stream++)))
    next[stream] = at;
  const outside = bytes.subarray(next[OUTSIDE_CODE]);
  const [module, body] = [new Uint8Array(outside.length + end - start), new Uint8Array(end - start)];
  module.set(outside.subarray(0, start));
  module.set(outside.subarray(start), end);
  let size = 0;
  /** @type {Move} */
  const move = (stream) => {
    const from = next[stream] ?? 0;
    next[stream] = from + 1;
    if (from >= bytes.length) throw new Error("The wasm file is cut short.");
    return (body[size++] = bytes[from] ?? 0);
  };
  for (let at = start; at < end; at += size) {
    size = 0;
    moveBody(move);
    body[size - 1] = END;
    for (let rest = size; rest > 0; rest >>= 7) module[at++] = rest < 128 ? rest : rest | 128;
    module.set(body.subarray(0, size), at);
  }
  return module.buffer;
}
