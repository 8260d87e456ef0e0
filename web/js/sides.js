// A side as callers give it, and as the engine takes it.

/**
 * A folder: the text of each file, by its path.
 * @typedef {{ files: Record<string, string> }} Files
 */

/**
 * The text of one side, its files, or `null` for "no policy".
 * @typedef {string | Files | null} Input
 */

/**
 * Files go as their JSON, alone in a list, which tells them from text.
 * @typedef {string | [string] | null} Packed
 */

/**
 * @param {unknown} side
 * @param {string} name What an error calls it.
 * @returns {Packed}
 */
export function packed(side, name) {
  if (typeof side === "string" || side === null) return side;
  const files = typeof side === "object" && "files" in side ? side.files : undefined;
  if (Object.prototype.toString.call(files) !== "[object Object]") {
    throw new TypeError(
      `${name} is text, { files }, or null for no policy. Pass a policy object through JSON.stringify first.`,
    );
  }
  const entries = Object.entries(/** @type {object} */ (files)).map(([given, text]) => {
    const steps = given.split(/[/\\]/).filter((step) => step !== "" && step !== ".");
    if (typeof text !== "string") throw new TypeError(`The file "${given}" is not text.`);
    if (steps.length === 0 || steps.includes("..")) throw new TypeError(`"${given}" is no path inside a folder.`);
    return [steps.join("/"), text];
  });
  const plain = Object.fromEntries(entries);
  if (Object.keys(plain).length < entries.length) throw new TypeError("Two of the files have one path.");
  return [JSON.stringify(plain)];
}

/**
 * The configuration that a plan was made from. It goes to the engine in the place of the plan's second side.
 * @param {unknown} source
 * @returns {[string] | null}
 */
export function packedSource(source) {
  if (source === undefined || source === null) return null;
  if (typeof source !== "object" || !("files" in source)) throw new TypeError("source is { files }.");
  return /** @type {[string]} */ (packed(source, "source"));
}

/**
 * @param {Packed} side
 * @returns {Input}
 */
export function unpacked(side) {
  return Array.isArray(side) ? { files: JSON.parse(side[0]) } : side;
}
