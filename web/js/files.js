// Reads a file or a folder that the user has chosen or dropped, or that a URL names.

/** @import { Content } from "./sides.js" */
import { MAX_BYTES, MAX_MIB } from "./sides.js";

/** @typedef {(done: number, total: number) => void} Progress The total is 0 while files are still being listed. */

/** The engine's own limit, checked here so that no more is read. */
const MAX_FILES = 500_000;
const READ_AT_ONCE = 32;

/** Tools' own folders, except the modules that Terraform installs. */
const SKIPPED = /(^|\/)((\.git|node_modules|\.terragrunt-cache)(\/|$)|\.terraform\/(?!modules(\/|$)))/;

/**
 * Call it during the event, after which the browser takes the files away.
 * @param {FileList | DataTransfer} picked
 * @param {AbortSignal} signal
 * @param {Progress} progress
 * @returns {Promise<Content>}
 */
export async function readFiles(picked, signal, progress) {
  const files = Array.from("files" in picked ? picked.files : picked);
  const entries = "items" in picked ? Array.from(picked.items).flatMap((item) => item.webkitGetAsEntry() ?? []) : [];
  const hasFolder = entries.some((entry) => entry.isDirectory);
  const [first] = files;
  const chosenFolder = first?.webkitRelativePath.split("/")[0];
  const name = chosenFolder || (files.length > 1 ? `${files.length} files` : (first?.name ?? "The folder"));
  try {
    if (first && files.length === 1 && !hasFolder && !chosenFolder) return { name, text: await readWhole(first) };
    const found = hasFolder ? await listDropped(entries, signal, progress) : listChosen(files);
    return { name, ...(await readFolder(found, signal, progress)) };
  } catch (cause) {
    const why = cause instanceof Error ? cause.message : String(cause);
    throw new Error(`${name} was not opened: ${why.replace(/\.$/, "")}.`, { cause });
  }
}

/** @param {string} url */
export async function fetchText(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  return readWhole(await response.blob());
}

/** @param {Blob} file */
async function readWhole(file) {
  if (file.size > MAX_BYTES) throw new Error(`it is over the limit of ${MAX_MIB} MiB`);
  const text = await readText(file);
  if (text === undefined) throw new Error("it is not UTF-8 or UTF-16 text. For a saved plan, use terraform show -json");
  if (!text.trim()) throw new Error("it is empty, which is what a failed command leaves");
  return text;
}

/**
 * @param {File[]} files
 * @returns {[string, File][]}
 */
function listChosen(files) {
  /** @type {[string, File][]} */
  const found = files.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, "") || file.name, file]);
  return found.filter(([path]) => !SKIPPED.test(path));
}

/**
 * @param {FileSystemEntry[]} dropped
 * @param {AbortSignal} signal
 * @param {Progress} progress
 */
async function listDropped(dropped, signal, progress) {
  const root = dropped.length === 1 ? `${dropped[0]?.fullPath}/` : "/";
  /** @type {[string, File][]} */
  const found = [];
  /** @param {FileSystemEntry} entry */
  async function walk(entry) {
    const path = entry.fullPath.slice(root.length);
    if (SKIPPED.test(path) || found.length > MAX_FILES) return;
    if (entry.isFile) {
      found.push([path, await new Promise((...ends) => /** @type {FileSystemFileEntry} */ (entry).file(...ends))]);
      return;
    }
    const reader = /** @type {FileSystemDirectoryEntry} */ (entry).createReader();
    /** @type {FileSystemEntry[]} */
    let batch;
    while ((batch = await new Promise((...ends) => reader.readEntries(...ends))).length > 0) {
      signal.throwIfAborted();
      await Promise.all(batch.map(walk));
      progress(found.length, 0);
    }
  }
  await Promise.all(dropped.map(walk));
  return found;
}

/**
 * @param {[string, File][]} found
 * @param {AbortSignal} signal
 * @param {Progress} progress
 */
async function readFolder(found, signal, progress) {
  if (found.length === 0) throw new Error("it holds no files");
  if (found.length > MAX_FILES) throw new Error(`it is over the limit of ${MAX_FILES} files`);
  const [files, unread] = [new Map(), new Map()];
  let characters = 0;
  for (let done = 0; done < found.length; done += READ_AT_ONCE) {
    progress(done, found.length);
    const reads = found.slice(done, done + READ_AT_ONCE).map(async ([path, file]) => {
      const text = file.size > MAX_BYTES ? undefined : await readText(file);
      if (text === undefined) unread.set(path, await stamp(file));
      else files.set(path, text);
      characters += text?.length ?? 0;
    });
    await Promise.all(reads);
    signal.throwIfAborted();
    if (characters > MAX_BYTES) throw new Error(`its text is over the limit of ${MAX_MIB} MiB. Open a part of it`);
  }
  return { files: Object.fromEntries(files), unread: Object.fromEntries(unread) };
}

/**
 * A checksum of the file. Where none can be made, as on an insecure page, a random value makes it count as changed.
 * @param {File} file
 */
async function stamp(file) {
  const canHash = isSecureContext && file.size <= MAX_BYTES;
  const digest = canHash ? await crypto.subtle.digest("SHA-256", await file.arrayBuffer()) : undefined;
  return btoa(String.fromCharCode(...(digest ? new Uint8Array(digest) : crypto.getRandomValues(new Uint8Array(32)))));
}

/**
 * Unlike `Blob.text`, a `FileReader` honours a UTF-16 byte order mark.
 * @param {Blob} file
 * @returns {Promise<string | undefined>} Nothing for bad bytes: two different ones would pass for no change.
 */
async function readText(file) {
  /** @type {string} */
  const text = await new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result));
    reader.onerror = () => reject(reader.error);
    reader.readAsText(file);
  });
  try {
    if (text.includes("\uFFFD")) new TextDecoder("utf-8", { fatal: true }).decode(await file.arrayBuffer());
    return text;
  } catch {
    return undefined;
  }
}
