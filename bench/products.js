// The release builds that scripts/build leaves in target/, and how they are run.

import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";

const built = (/** @type {string} */ path) => new URL(`../target/${path}`, import.meta.url);

export const command = fileURLToPath(built("release/policy-diff"));

/** @returns {Promise<typeof import("../web/js/index.js")>} */
export const importPackage = () => import(built("npm/index.js").href);

/**
 * Runs a program under GNU time.
 * @param {string[]} words
 */
export function measure(...words) {
  const started = performance.now();
  const run = spawnSync("time", ["--quiet", "--format", "%M", ...words], { encoding: "utf8", maxBuffer: 2 ** 30 });
  const seconds = (performance.now() - started) / 1000;
  if (run.error) throw run.error;
  const errors = run.stderr.trimEnd().split("\n");
  const mebibytes = Number(errors.pop()) / 1024;
  return { seconds, mebibytes, status: run.status, output: run.stdout, error: errors.join("\n") };
}

/** @param {string[]} words */
export const bestOfThree = (...words) =>
  Array.from({ length: 3 }, () => measure(...words)).reduce((a, b) => (b.seconds < a.seconds ? b : a));

/**
 * @template T
 * @param {(folder: string) => T} work
 */
export function inScratchFolder(work) {
  const folder = mkdtempSync(join(tmpdir(), "policy-diff-"));
  try {
    return work(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** @type {(folder: string, path: string, text: string) => string} Returns the file's whole path. */
export function writeInto(folder, path, text) {
  const file = join(folder, path);
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, text);
  return file;
}
