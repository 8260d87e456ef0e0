// What the action writes above the command's own Markdown.

/** @import { AddedLine, ForbidFile } from "./rules.js" */

/** The command leaves 4,000 bytes of a comment free. What the notes do not use is for the marker and the heading. */
const NOTES_BYTES = 3000;

/**
 * @param {string} label
 * @param {string | undefined} commit
 */
export function heading(label, commit) {
  return `**policy-diff**${label ? ` for ${code(label, 60)}` : ""}${commit ? ` at ${commit.slice(0, 7)}` : ""}\n\n`;
}

/** @param {{ forbid: ForbidFile[], added: AddedLine[] }} rules */
export function notes({ forbid, added }) {
  const remarks = forbid.flatMap(({ path, remark }) => (remark ? [`The forbid file ${code(path)} ${remark}`] : []));
  const lines = added.map(
    ({ line, subject, reason }) =>
      `Line ${line} ${subject ? `accepts ${code(subject)}` : "matches nothing in this run"}: ${code(reason)}`,
  );
  const blocks = [];
  if (added[0]) {
    const count = added.length === 1 ? "1 line" : `${added.length} lines`;
    blocks.push(
      `> **This change itself adds ${count} to ${code(added[0].path)}.** Approving it approves what is accepted there.\n`,
    );
    blocks.push(list(lines, NOTES_BYTES / 2));
  }
  if (remarks.length > 0)
    blocks.push("> **Its rules differ from the base branch's.**\n", list(remarks, NOTES_BYTES / 4));
  return blocks.length > 0 ? `> [!WARNING]\n${blocks.join(">\n")}\n` : "";
}

/** @param {string} message */
export function failure(message) {
  return `**The change could not be reviewed.** ${code(message, 1000)}\n`;
}

/**
 * @param {string[]} items
 * @param {number} bytes
 */
function list(items, bytes) {
  let text = "";
  for (const [index, item] of items.entries()) {
    const line = `> - ${item}\n`;
    if (Buffer.byteLength(text + line) > bytes) return `${text}> - And ${items.length - index} more.\n`;
    text += line;
  }
  return text;
}

/**
 * As code, text cannot mention anyone, link anywhere or add HTML.
 * @param {string} text
 * @param {number} limit In characters.
 */
function code(text, limit = 120) {
  const visible = [
    ...text.replace(/\s+/g, " ").replace(/[\p{Cc}\p{Cf}]/gu, (char) => `\\u{${char.codePointAt(0)?.toString(16)}}`),
  ];
  const shown = visible.slice(0, limit).join("") + (visible.length > limit ? "…" : "");
  const longest = Math.max(0, ...(shown.match(/`+/g) ?? []).map((ticks) => ticks.length));
  const [fence, pad] = ["`".repeat(longest + 1), longest > 0 || !shown ? " " : ""];
  return fence + pad + shown + pad + fence;
}
