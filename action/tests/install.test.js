// How the action gets the command. The release is packed by scripts/release; Rust's tools are stand-ins.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, mkdtempSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { after, before, test } from "node:test";
import { TARGETS } from "../download.js";
import { COMMAND, DANGEROUS, ENV, Project, ROOT, temporary, write } from "./support/repository.js";
import { setUp } from "./support/step.js";

const cargoToml = readFileSync(join(ROOT, "Cargo.toml"), "utf8");
const [VERSION, MINIMUM] = [/^version = "(.*)"/m, /^rust-version = "(.*)"/m].map((key) => key.exec(cargoToml)[1]);
const TARGET = TARGETS[`${process.platform} ${process.arch}`];
const NAME = `policy-diff-${VERSION}-${TARGET}`;
const RELEASE = `/acme/policy-diff/releases/download/v${VERSION}`;

const assets = mkdtempSync(join(tmpdir(), "policy-diff-test-"));
const release = (...args) =>
  spawnSync(join(ROOT, "scripts/release"), args, { env: { ...process.env, ASSETS: assets }, encoding: "utf8" });

before(() => {
  for (const args of [["command", TARGET, COMMAND], ["checksums"]]) {
    const { status, stderr } = release(...args);
    assert.equal(status, 0, stderr);
  }
});
after(() => rmSync(assets, { recursive: true }));

/** A job with the release on the stub, and a Rust that notes its calls and "builds" by copying. */
async function setUpInstall(t, { rust = `${MINIMUM}.0`, rustup = false } = {}) {
  const { github, step } = await setUp(t);
  for (const file of readdirSync(assets)) github.files[`${RELEASE}/${file}`] = readFileSync(join(assets, file));
  const tools = temporary(t);
  write(tools, {
    rustc: `#!/bin/sh\necho "rustc ${rust}"\n`,
    rustup: `#!/bin/sh\n${rustup ? "" : "exit 127"}\necho "rustup $*" >> "${tools}/calls"\nif [ "$1" = run ]; then shift 2; exec "$@"; fi\n`,
    cargo: `#!/bin/sh
      echo "cargo $* in $(pwd -P)" >> "${tools}/calls"
      for last; do out=\${last#--target-dir=}/release; done
      mkdir -p "$out" && cp "${COMMAND}" "$out"\n`,
  });
  const job = new Project(t).pullRequest({ "app.json": DANGEROUS });
  const env = { PATH: `${tools}:${ENV.PATH}`, GITHUB_ACTION_REPOSITORY: "acme/policy-diff" };
  return {
    github,
    run: (ref) => step(job, { command: "" }, { ...env, GITHUB_ACTION_REF: ref }),
    calls: () => (existsSync(join(tools, "calls")) ? readFileSync(join(tools, "calls"), "utf8") : ""),
  };
}

test("an archive holds the command, its licences and its completions", () => {
  const archive = join(assets, `${NAME}.tar.gz`);
  const read = (file) => execFileSync("tar", ["-xOf", archive, `${NAME}/${file}`], { encoding: "utf8" });
  assert.match(read("LICENSE.txt"), /MIT/);
  for (const credit of [/iam-data/, /^clap \d/m, /^encoding_rs \d/m]) assert.match(read("NOTICE.txt"), credit);
  for (const file of ["policy-diff.bash", "_policy-diff", "policy-diff.fish", "policy-diff.ps1"]) {
    assert.match(read(`completions/${file}`), /fail-on/);
  }
});

test("a release needs the tag of Cargo.toml's version", () => {
  assert.deepEqual([release("check", `v${VERSION}`).status, release("check", "v0.0.0").status], [0, 1]);
});

test("the workflow builds each target that the action asks for", () => {
  const built = readFileSync(join(ROOT, ".github/workflows/release.yml"), "utf8").match(/(?<=target: )[\w-]+/g);
  assert.deepEqual(built.sort(), Object.values(TARGETS).sort());
});

test("a version's tag, or its commit, takes the release", async (t) => {
  const { github, run, calls } = await setUpInstall(t);
  const sha = "a".repeat(40);
  github.commits = { [sha]: sha, [`v${VERSION}`]: sha };
  for (const ref of [`v${VERSION}`, sha]) assert.equal((await run(ref)).status, 1);
  assert.equal(calls(), "");
});

test("a wrong checksum is an error", async (t) => {
  const { github, run, calls } = await setUpInstall(t);
  github.files[`${RELEASE}/${NAME}.tar.gz`][100] ^= 1;
  const { status, errors } = await run(`v${VERSION}`);
  assert.deepEqual([status, calls()], [2, ""]);
  assert.match(errors[0].message, /does not match the release's SHA256SUMS/);
});

for (const [why, ref, arrange] of [
  ["a branch that is past the release", "main", (github) => (github.commits = { main: "b", [`v${VERSION}`]: "a" })],
  ["a release with no checksums", `v${VERSION}`, (github) => delete github.files[`${RELEASE}/SHA256SUMS`]],
  ["an outage", `v${VERSION}`, (github) => (github.state = "down")],
  ["a local copy of the action", "", () => {}],
]) {
  test(`with ${why}, the action's own folder is built`, async (t) => {
    const { github, run, calls } = await setUpInstall(t);
    arrange(github);
    assert.equal((await run(ref)).status, 1);
    assert.match(calls(), /^cargo build --release --locked /);
    assert.ok(calls().endsWith(` in ${resolve(ROOT)}\n`), calls());
  });
}

test("an old Rust is passed over with rustup, and is an error without", async (t) => {
  const withRustup = await setUpInstall(t, { rust: "1.70.0", rustup: true });
  assert.equal((await withRustup.run("")).status, 1);
  assert.ok(withRustup.calls().includes(`rustup toolchain install ${MINIMUM} `));
  assert.ok(withRustup.calls().includes(`rustup run ${MINIMUM} cargo build `));

  const { status, errors } = await (await setUpInstall(t, { rust: "1.70.0" })).run("");
  assert.equal(status, 2);
  assert.ok(errors[0].message.includes(`needs Rust ${MINIMUM}`));
});
