// A report's columns count characters, and JavaScript counts UTF-16 units.

/** Cached, because a plan's JSON is one long line with many locations in it. */
let last = { line: "", pairs: /** @type {number[]} */ ([]) };

/**
 * @param {string} line
 * @param {number} column From 1. A byte order mark takes none.
 */
export function unitsBefore(line, column) {
  if (line !== last.line)
    last = { line, pairs: Array.from(line.matchAll(/[\uD800-\uDBFF][\uDC00-\uDFFF]/g), ({ index }) => index) };
  let units = column - 1 + Number(line.startsWith("\uFEFF"));
  for (const index of last.pairs) {
    if (index >= units) break;
    units++;
  }
  return Math.min(units, line.length);
}
