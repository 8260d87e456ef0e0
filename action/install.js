// Gets the command that goes with this action.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { download } from "./download.js";
import { attempt, run } from "./programs.js";
import { fromRunner, log } from "./runner.js";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
const PROGRAM = process.platform === "win32" ? "policy-diff.exe" : "policy-diff";

/**
 * @param {string} token
 * @param {string} folder
 */
export async function install(token, folder) {
  return join((await download(fromManifest("version"), token, folder)) ?? build(), PROGRAM);
}

/** @param {string} key */
function fromManifest(key) {
  const value = new RegExp(`^${key} = "(.*)"`, "m").exec(readFileSync(join(ROOT, "Cargo.toml"), "utf8"))?.[1];
  if (!value) throw new Error(`The action's Cargo.toml has no ${key}.`);
  return value;
}

/** Returns the folder that holds the command. */
function build() {
  // Kept for the whole job, so that later steps need not build again.
  const target = join(fromRunner("RUNNER_TEMP"), "policy-diff-target");
  const args = ["build", "--release", "--locked", "--package=policy-diff-cli", `--target-dir=${target}`];
  // Cargo runs outside the checkout, where a pull request controls .cargo and rust-toolchain.toml.
  const options = { cwd: ROOT, env: { CARGO_BUILD_TARGET: undefined } };
  const minimum = fromManifest("rust-version");
  log("Building policy-diff from source, which takes a few minutes.");
  if (minorOf(attempt("rustc", ["--version"], options).stdout.toString()) >= minorOf(minimum)) {
    run("cargo", args, options);
  } else if (attempt("rustup", ["--version"], options).status === 0) {
    run("rustup", ["toolchain", "install", minimum, "--profile=minimal", "--no-self-update"], options);
    run("rustup", ["run", minimum, "cargo", ...args], options);
  } else {
    throw new Error(
      `Building policy-diff needs Rust ${minimum}, or rustup. Use a released version of the action, or set command.`,
    );
  }
  return join(target, "release");
}

/** @param {string} version */
function minorOf(version) {
  return Number(/\b1\.(\d+)/.exec(version)?.[1] ?? 0);
}
