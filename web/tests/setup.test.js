// scripts/lib/setup.sh, with stand-ins for the programs and the host that it would call.

import assert from "node:assert/strict";
import { execFile, execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { files, listen } from "../build/static-server.js";
import { scratchFolder } from "./support/scratch.js";

const CARGO_TOML = readFileSync("Cargo.toml", "utf8");
const VERSION = /^wasm-bindgen = "=(.*)"/m.exec(CARGO_TOML)[1];
const MINIMUM_RUST_MINOR = Number(/^rust-version = "1\.(\d+)/m.exec(CARGO_TOML)[1]);

const caches = scratchFolder();

/** Runs `script` after setup.sh, with no terminal and an empty tool cache. */
function shell(script, variables = {}) {
  const env = { ...process.env, XDG_CACHE_HOME: mkdtempSync(join(caches, "cache-")), ...variables };
  const args = ["-euo", "pipefail", "-c", `source scripts/lib/setup.sh\n${script}`];
  return new Promise((resolve) => {
    execFile("bash", args, { env }, (error, stdout, stderr) => resolve({ status: error?.code ?? 0, stdout, stderr }));
  });
}

test("without a terminal it names the command that needs root, and root is not asked", async () => {
  const install = (user) =>
    shell(`id() { echo ${user}; }; sudo() { echo sudo; }; env() { echo "$*" >&2; }; from_debian chromium`);
  const refused = await install(1000);
  assert.deepEqual([refused.status, refused.stdout], [1, ""]);
  assert.match(refused.stderr, /^error: .*: sudo apt-get update && sudo apt-get install chromium\n$/);
  const asRoot = await install(0);
  assert.deepEqual([asRoot.status, asRoot.stdout], [0, ""]);
  assert.match(asRoot.stderr, /apt-get install -y -qq chromium/);
});

test("any Rust from the minimum version on will do", async () => {
  const accepts = async (minor) => (await shell(`rustc() { echo rustc 1.${minor}.0; }; rust_is_recent`)).status === 0;
  const minors = [-1, 0, 20].map((step) => MINIMUM_RUST_MINOR + step);
  assert.deepEqual(await Promise.all(minors.map(accepts)), [false, true, true]);
});

test("wasm-bindgen is downloaded if its checksum is right, and built otherwise", async (t) => {
  const [host, name] = [scratchFolder(), `wasm-bindgen-${VERSION}-test`];
  for (const folder of [name, VERSION]) mkdirSync(join(host, folder));
  writeFileSync(join(host, name, "wasm-bindgen"), `#!/bin/sh\necho wasm-bindgen ${VERSION}\n`, { mode: 0o755 });
  const archive = join(host, VERSION, `${name}.tar.gz`);
  execFileSync("tar", ["-czf", archive, "-C", host, name]);
  const checksum = createHash("sha256").update(readFileSync(archive)).digest("hex");
  const { server, origin } = await listen(files({ "/": host }), 0);
  t.after(() => server.close());

  const outcome = async (release) => {
    const script = `
      bindgen_release() { echo ${release}; }
      wasm-bindgen() { "$bindgen_root/bin/wasm-bindgen" "$@"; }
      cargo() { echo built; }
      need_wasm_bindgen
      if bindgen_is_ready; then echo downloaded; fi`;
    return (await shell(script, { WASM_BINDGEN_RELEASES: origin, no_proxy: "*" })).stdout.trim();
  };
  const releases = [`test ${checksum}`, `test ${"0".repeat(64)}`, `missing ${checksum}`, ""];
  assert.deepEqual(await Promise.all(releases.map(outcome)), ["downloaded", "built", "built", "built"]);
});

test("the checksums are those of the version in Cargo.toml", async () => {
  const { stdout } = await shell("uname() { echo Linux x86_64; }; bindgen_release");
  assert.match(stdout, /^x86_64-unknown-linux-musl [0-9a-f]{64}\n$/);
});
