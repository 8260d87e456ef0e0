// The site and the command, outside the checkout.

import assert from "node:assert/strict";
import { execFileSync, spawnSync } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { listen } from "../build/static-server.js";
import { READ, READ_AND_DELETE } from "./support/inputs.js";
import { scratchFolder } from "./support/scratch.js";
import { visit } from "./support/visit.js";

async function listenFor(t, listener) {
  const { server, origin } = await listen(listener, 0);
  t.after(() => server.close().closeAllConnections());
  return origin;
}

test("a copy of dist/ works behind a file server that knows only HTML, CSS and JavaScript", async (t) => {
  const root = scratchFolder();
  cpSync("dist", join(root, "a b/c"), { recursive: true });
  const origin = await listenFor(t, async ({ url }, response) => {
    const type = { html: "text/html", css: "text/css", js: "text/javascript" }[url.split(".").at(-1)];
    const body = await readFile(join(root, decodeURI(url))).catch(() => undefined);
    response.writeHead(body ? 200 : 404, type && { "Content-Type": type }).end(body);
  });
  const { paste, says } = await visit(t, { path: `${origin}/a b/c/index.html`, allowed: [origin] });
  await paste(READ, READ_AND_DELETE);
  await says("More access");
});

test("cargo install --git builds the command, and nothing for wasm", () => {
  const [repository, root] = [scratchFolder(), scratchFolder()];
  const git = (cwd, ...args) => execFileSync("git", args, { cwd, encoding: "utf8" });
  const sources = git(".", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of sources.filter(existsSync)) cpSync(file, join(repository, file));
  git(repository, "init", "--quiet");
  git(repository, "add", "--all");
  git(
    repository,
    "-c",
    "user.name=test",
    "-c",
    "user.email=test@example.com",
    "commit",
    "--quiet",
    "--no-gpg-sign",
    "-m",
    "Copy",
  );

  const build = join(root, "build");
  const install = ["install", "--quiet", "--locked", "--debug", "--root", root, "--target-dir", build];
  execFileSync("cargo", [...install, "--git", pathToFileURL(repository).href, "policy-diff-cli"], { cwd: root });
  assert.ok(existsSync(join(build, "debug")) && !existsSync(join(build, "wasm32-unknown-unknown")));

  const plan = resolve("examples/inputs/recreated-inline-policy/plan.txt");
  const { status, stdout } = spawnSync(join(root, "bin/policy-diff"), ["--format", "json", plan], { cwd: root });
  assert.deepEqual([status, JSON.parse(stdout).verdict], [1, "widened"]);
});
