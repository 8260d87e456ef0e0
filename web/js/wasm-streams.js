// Sorts the bytes of a module's code by what they are: opcodes, locals, constants, offsets and so on. Like beside like
// compresses better. A byte that is sorted wrongly only compresses worse, since both ways follow the same rule.

const [OPCODES, LOCALS, CONSTANTS, OFFSETS, CALLS, BRANCHES, OUTSIDE_CODE] = [0, 1, 2, 3, 4, 5, 6];
const STREAMS = OUTSIDE_CODE + 1;
/** Where the code starts and ends, and each stream's length. */
const HEADER_BYTES = 4 * (2 + STREAMS);

/** By opcode, the stream of the number that follows it. */
const OPERAND = new Uint8Array(256)
  .fill(BRANCHES, 0x0c, 0x0f)
  .fill(CALLS, 0x10, 0x11)
  .fill(LOCALS, 0x20, 0x23)
  .fill(OFFSETS, 0x28, 0x3f)
  .fill(CONSTANTS, 0x41, 0x43);

/**
 * @param {number} start
 * @param {number} end
 * @param {(stream: number, at: number) => number} move Gives the module's byte there.
 */
function walk(start, end, move) {
  for (let at = start; at < end;) {
    const stream = OPERAND[move(OPCODES, at++)] ?? OPCODES;
    // An alignment comes before each offset, and goes with its opcode.
    if (stream === OFFSETS && at < end) move(OPCODES, at++);
    while (stream !== OPCODES && at < end && move(stream, at++) >= 128);
  }
}

/**
 * @param {Uint8Array} module
 * @param {number} start Of its code.
 * @param {number} end
 */
export function split(module, start, end) {
  /** @type {number[][]} */
  const streams = Array.from({ length: STREAMS }, () => []);
  walk(start, end, (stream, at) => {
    const byte = module[at] ?? 0;
    streams[stream]?.push(byte);
    return byte;
  });
  streams[OUTSIDE_CODE] = [...module.subarray(0, start), ...module.subarray(end)];
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  [start, end, ...streams.map(({ length }) => length)].forEach((number, at) => header.setUint32(4 * at, number));
  return Uint8Array.from([...new Uint8Array(header.buffer), ...streams.flat()]);
}

/** @param {ArrayBuffer} buffer What {@link split} gave. */
export function join(buffer) {
  const [bytes, header] = [new Uint8Array(buffer), new DataView(buffer)];
  const [start, end] = [header.getUint32(0), header.getUint32(4)];
  const next = new Uint32Array(STREAMS);
  for (let stream = 0, at = HEADER_BYTES; stream < STREAMS; at += header.getUint32(4 * (2 + stream++)))
    next[stream] = at;
  const module = new Uint8Array(bytes.length - HEADER_BYTES);
  const outside = bytes.subarray(next[OUTSIDE_CODE]);
  module.set(outside.subarray(0, start));
  module.set(outside.subarray(start), end);
  walk(start, end, (stream, at) => {
    const from = next[stream] ?? 0;
    next[stream] = from + 1;
    return (module[at] = bytes[from] ?? 0);
  });
  return module.buffer;
}
