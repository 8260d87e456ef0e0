// Which texts may hold values marked sensitive. Those are not drawn unasked, stored or put in a link.

/** @import { Content } from "./sides.js" */
import { setsSensitiveVariable, showsSecret } from "./secret-marks.js";

/** @type {WeakSet<Content>} By the engine. */
const found = new WeakSet();

/** @type {WeakMap<Content, Map<string, boolean>>} By path. */
const searched = new WeakMap();

/**
 * Records which sides may hold secrets, since a report does not say. A side that never mentions any is cleared, unless
 * it may hold a copy.
 * @param {(Content | null | undefined)[]} sides
 * @param {boolean} isSensitive
 * @param {boolean} isMasked Some part of the report holds a secret, or a copy of one.
 */
export function noteSecrecy(sides, isSensitive, isMasked) {
  const contents = sides.flatMap((side) => side ?? []);
  const texts = (/** @type {Content} */ content) => ("text" in content ? [content.text] : Object.values(content.files));
  const suspects = contents.filter((own) => isSensitive && texts(own).some((text) => /sensitive|NoEcho/i.test(text)));
  for (const content of contents) {
    const isSuspect = isMasked || suspects.length === 0 || suspects.includes(content);
    if (isSensitive && isSuspect) found.add(content);
    else found.delete(content);
  }
}

/**
 * An edited text keeps its secret status, since the edit may stop the engine from reading it.
 * @param {Content} edited
 * @param {Content} original
 */
export function inheritSecrecy(edited, original) {
  if (found.has(original)) found.add(edited);
}

/**
 * For a folder, asks about the file at `path`. The text is searched too, since the engine may have read only part.
 * @param {Content} content
 * @param {string} path
 */
export function holdsSecrets(content, path) {
  if (found.has(content)) return true;
  const key = "text" in content ? "" : path;
  const known = searched.get(content) ?? new Map();
  if (!known.has(key)) searched.set(content, known.set(key, search(content, path)));
  return known.get(key) === true;
}

/**
 * Names the first text in `content` that may hold a secret.
 * @param {Content | null} content
 * @param {string} name
 */
export function firstSecret(content, name) {
  if (!content) return undefined;
  if ("text" in content || found.has(content)) return holdsSecrets(content, "") ? name : undefined;
  const path = Object.keys(content.files).find((path) => holdsSecrets(content, path));
  return path && `${path} in ${name}`;
}

/**
 * @param {Content} content
 * @param {string} path
 */
function search(content, path) {
  if ("text" in content) return showsSecret(content.text);
  const text = content.files[path];
  if (typeof text !== "string") return false;
  return showsSecret(text) || (/\.tfvars(\.json)?$/.test(path) && setsSensitiveVariable(text, content.files));
}
