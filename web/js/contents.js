// Reading and editing what a side holds. The Yew side keeps only handles to it: see web/src/content.rs.

/** @import { Content, Files } from "./sides.js" */
/** @import { Edit } from "./generated/report.js" */
import { unitsBefore } from "./columns.js";
import { inheritSecrecy } from "./secrets.js";

/** @param {string} text */
export const ofText = (text) => ({ text });

/** @param {Content} content */
export const isFolder = (content) => "files" in content;

/**
 * White space as Rust has it, which is not quite `\s`.
 * @param {Content | null} content
 */
export const isBlank = (content) => content !== null && "text" in content && !/\P{White_Space}/u.test(content.text);

/**
 * In characters.
 * @param {Content} content
 */
export function size(content) {
  return "text" in content
    ? content.text.length
    : Object.values(content.files).reduce((sum, { length }) => sum + length, 0);
}

/**
 * Nothing for a file that a folder lacks, or that is not text.
 * @param {Content} content
 * @param {string} path
 */
export function textAt(content, path) {
  return "text" in content ? content.text : entry(content.files, path);
}

/**
 * @param {Content} content
 * @param {string} path
 */
export const isUnread = (content, path) => "files" in content && entry(content.unread, path) !== undefined;

/**
 * @param {Record<string, string> | undefined} table
 * @param {string} path
 */
const entry = (table, path) => (table && Object.hasOwn(table, path) ? table[path] : undefined);

/**
 * @param {Content | null} one
 * @param {Content | null} other
 */
export function isSame(one, other) {
  if (one === other || !one || !other) return one === other;
  if ("text" in one) return "text" in other && one.text === other.text;
  return "files" in other && isSameTable(one.files, other.files) && isSameTable(one.unread, other.unread);
}

/**
 * @param {Record<string, string>} [one]
 * @param {Record<string, string>} [other]
 */
function isSameTable(one = {}, other = {}) {
  const paths = Object.keys(one);
  return paths.length === Object.keys(other).length && paths.every((path) => one[path] === other[path]);
}

/**
 * @param {Content} content
 * @param {string} path
 * @param {string} text
 * @returns {Content}
 */
export function withText(content, path, text) {
  const edited = "text" in content ? { ...content, text } : { ...content, files: { ...content.files, [path]: text } };
  inheritSecrecy(edited, content);
  return edited;
}

/**
 * @param {Content} content
 * @param {string} json The edits of a remedy, which do not overlap.
 */
export function withEdits(content, json) {
  /** @type {Edit[]} */
  const edits = JSON.parse(json);
  // Last edit first, so that the positions of the others stay valid.
  edits.sort(({ location: a }, { location: b }) => a.line - b.line || a.column - b.column).reverse();
  return edits.reduce((edited, { location, replacement }) => {
    const path = location.file ?? "";
    const text = textAt(edited, path) ?? "";
    const [from, to] = [
      offset(text, location.line, location.column),
      offset(text, location.endLine, location.endColumn),
    ];
    const written = text.includes("\r\n") ? replacement.replace(/\r?\n/g, "\r\n") : replacement;
    return withText(edited, path, text.slice(0, from) + written + text.slice(to));
  }, content);
}

/**
 * @param {string} text
 * @param {number} line
 * @param {number} column
 */
function offset(text, line, column) {
  const lines = text.split("\n", line);
  const within = unitsBefore(lines.pop() ?? "", column);
  return lines.reduce((sum, { length }) => sum + length + 1, within);
}

/**
 * Each path of two folders, in order, and what became of it.
 * @param {Files} before
 * @param {Files} after
 */
export function listFiles(before, after) {
  const paths = Object.keys({ ...before.files, ...before.unread, ...after.files, ...after.unread });
  return paths.sort().map((path) => {
    const [old, now] = [before, after].map(({ files, unread }) => entry(files, path) ?? entry(unread, path));
    if (old === undefined || now === undefined) return { path, fate: old === undefined ? "added" : "removed" };
    // A checkout may have other line endings than its repository.
    const isAlike = old === now || old.replaceAll("\r\n", "\n") === now.replaceAll("\r\n", "\n");
    return { path, fate: isAlike ? "same" : "changed" };
  });
}
