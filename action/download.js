// The command from the release that this action belongs to. scripts/release names the files.

import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { Refusal, request } from "./api.js";
import { run } from "./programs.js";
import { fromRunner, log, messageOf } from "./runner.js";

const TIMEOUT_MS = 120_000;

/** @type {Record<string, string>} */
export const TARGETS = {
  "linux x64": "x86_64-unknown-linux-musl",
  "linux arm64": "aarch64-unknown-linux-musl",
  "darwin x64": "x86_64-apple-darwin",
  "darwin arm64": "aarch64-apple-darwin",
  "win32 x64": "x86_64-pc-windows-msvc",
};

/**
 * Returns the folder that holds the command, or nothing if there is no release to take it from.
 * @param {string} version
 * @param {string} token
 * @param {string} folder
 */
export async function download(version, token, folder) {
  const { GITHUB_ACTION_REPOSITORY: repository, GITHUB_ACTION_REF: ref } = process.env;
  const target = TARGETS[`${process.platform} ${process.arch}`];
  if (!repository || !ref || !target) return undefined;

  const isWindows = process.platform === "win32";
  const [tag, name] = [`v${version}`, `policy-diff-${version}-${target}`];
  const file = name + (isWindows ? ".zip" : ".tar.gz");
  let sums, archive;
  try {
    // A branch keeps the last release's version number, but not its code.
    if (ref !== tag && !(await isSameCommit(token, repository, ref, tag))) throw new Error(`${ref} is another commit`);
    const release = `${fromRunner("GITHUB_SERVER_URL")}/${repository}/releases/download/${tag}`;
    sums = await get(`${release}/SHA256SUMS`);
    archive = await get(`${release}/${file}`);
  } catch (error) {
    log(`The release ${tag} is not used: ${messageOf(error)}.`);
    return undefined;
  }

  const line = `${createHash("sha256").update(archive).digest("hex")}  ${file}`;
  if (!sums.toString().split("\n").includes(line)) throw new Error(`${file} does not match the release's SHA256SUMS.`);
  writeFileSync(join(folder, file), archive);
  // Git's tar may come first on Windows, and reads no zip.
  run(isWindows ? join(fromRunner("SystemRoot"), "System32", "tar.exe") : "tar", ["-xf", file], { cwd: folder });
  return join(folder, name);
}

/**
 * @param {string} token
 * @param {string} repository
 * @param {string[]} refs
 */
async function isSameCommit(token, repository, ...refs) {
  const commits = `${fromRunner("GITHUB_API_URL")}/repos/${repository}/commits`;
  const [one, other] = await Promise.all(
    refs.map((ref) => request(token, "GET", `${commits}/${encodeURIComponent(ref)}`)),
  );
  return one?.data.sha === other?.data.sha;
}

/** @param {string} url */
async function get(url) {
  const response = await fetch(url, { signal: AbortSignal.timeout(TIMEOUT_MS) });
  const bytes = Buffer.from(await response.arrayBuffer());
  if (!response.ok) throw new Refusal(response.status);
  return bytes;
}
