// A side as callers give it, and as it is held once checked.

/**
 * A folder: the text of each file, by its path. `unread` has a checksum for each file that is not text.
 * @typedef {{ files: Record<string, string>, unread?: Record<string, string>, name?: string }} Files
 */

/**
 * One file, with the name that locations give it.
 * @typedef {{ text: string, name?: string }} Text
 */

/**
 * The text of one side, its files, or `null` for "no policy".
 * @typedef {string | Text | Files | null} Input
 */

/**
 * Never changed in place, so that a long text is shared and not copied.
 * @typedef {Text | Files} Content
 */

/** The most text on one side, in one file or in all the files of a folder. */
export const MAX_MIB = 128;
export const MAX_BYTES = MAX_MIB * 2 ** 20;

/**
 * @param {unknown} side
 * @param {string} what What an error calls it.
 * @returns {Content | null}
 */
export function checked(side, what) {
  if (side === null) return null;
  if (typeof side === "string") return { text: side };
  const { text, files, unread = {}, name } = Object(side);
  const named = typeof name === "string" ? { name } : {};
  if (typeof text === "string" && files === undefined) return { text, ...named };
  if (![files, unread].every((table) => Object.prototype.toString.call(table) === "[object Object]")) {
    throw new TypeError(
      `${what} is text, { files }, or null for no policy. Pass a policy object through JSON.stringify first.`,
    );
  }
  const folder = { files: byPlainPath(files), unread: byPlainPath(unread), ...named };
  const count = Object.keys(files).length + Object.keys(unread).length;
  if (Object.keys({ ...folder.files, ...folder.unread }).length < count) {
    throw new TypeError("Two of the files have one path.");
  }
  return folder;
}

/**
 * @param {object} table
 * @returns {Record<string, string>}
 */
function byPlainPath(table) {
  const entries = Object.entries(table).map(([given, text]) => {
    const steps = given.split(/[/\\]/).filter((step) => step !== "" && step !== ".");
    if (typeof text !== "string") throw new TypeError(`The file "${given}" is not text.`);
    if (steps.length === 0 || steps.includes("..")) throw new TypeError(`"${given}" is no path inside a folder.`);
    return [steps.join("/"), text];
  });
  return Object.fromEntries(entries);
}

/**
 * The configuration that a plan was made from.
 * @param {unknown} source
 */
export function checkedSource(source) {
  if (source === undefined || source === null) return null;
  if (typeof source !== "object" || !("files" in source)) throw new TypeError("source is { files }.");
  return checked(source, "source");
}

/**
 * What an element's property gives: a copy, without the name.
 * @param {Content | null} content
 * @returns {string | Files | null}
 */
export function given(content) {
  if (!content || "text" in content) return content && content.text;
  const { files, unread = {} } = content;
  return { files: { ...files }, ...(Object.keys(unread).length > 0 && { unread: { ...unread } }) };
}
