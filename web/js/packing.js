// A snapshot as text, for a link or the tab's storage.

/** @import { Snapshot } from "./snapshot.js" */

/** Stands for the text of a file that is the same in Before. Deflate does not look far enough back to see that. */
const AS_BEFORE = 0;

/**
 * @param {Snapshot} snapshot
 * @param {(text: unknown, before: unknown) => unknown} change
 */
function withAfterFiles(snapshot, change) {
  const [before, after] = [Object(snapshot.before), Object(snapshot.after)];
  if (!before.files || !after.files) return snapshot;
  const files = Object.entries(after.files).map(([path, text]) => [path, change(text, before.files[path])]);
  return { ...snapshot, after: { ...after, files: Object.fromEntries(files) } };
}

/** @param {Snapshot} snapshot */
export function toJson(snapshot) {
  return JSON.stringify(withAfterFiles(snapshot, (text, before) => (text === before ? AS_BEFORE : text)));
}

/**
 * @param {string} json
 * @returns {Snapshot}
 */
export function fromJson(json) {
  return withAfterFiles(JSON.parse(json), (text, before) => (text === AS_BEFORE ? before : text));
}

/**
 * The base64url of the raw deflate.
 * @param {string} text
 */
export async function deflate(text) {
  const stream = new Blob([text]).stream().pipeThrough(new CompressionStream("deflate-raw"));
  const bytes = new Uint8Array(await new Response(stream).arrayBuffer());
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}

/**
 * @param {string} deflated
 * @param {number} mostBytes
 * @returns {Promise<string | undefined>} Nothing if there are more.
 */
export async function inflate(deflated, mostBytes) {
  const binary = atob(deflated.replaceAll("-", "+").replaceAll("_", "/"));
  const bytes = new Blob([Uint8Array.from(binary, (character) => character.charCodeAt(0))]).stream();
  let size = 0;
  const capped = new TransformStream({
    transform(chunk, controller) {
      size += chunk.length;
      if (size > mostBytes) controller.terminate();
      else controller.enqueue(chunk);
    },
  });
  const text = await new Response(bytes.pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(capped)).text();
  return size > mostBytes ? undefined : text;
}
