// The site and the command, outside the checkout; and the site in Firefox.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { cpSync, existsSync, readFileSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { files, listen } from "../build/static-server.js";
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

/** Runs in Firefox, on the site: types into the boxes, and posts what it then reads. */
async function smokeTest(before, after) {
  const find = async (selector) => {
    for (;;) {
      const found = document.querySelector("policy-diff").shadowRoot?.querySelector(selector);
      if (found) return found;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  for (const [id, value] of Object.entries({ Before: before, After: after })) {
    Object.assign(await find(`#${id}`), { value }).dispatchEvent(new InputEvent("input", { bubbles: true }));
  }
  const changed = await find(".changed .value");
  const seen = [
    (await find("[role=status] h2")).textContent,
    changed.textContent,
    getComputedStyle(changed).whiteSpace,
  ];
  await fetch("/seen", { method: "POST", body: JSON.stringify(seen) });
}

test("the site works in Firefox", { timeout: 180_000 }, async (t) => {
  const [root, profile] = [scratchFolder(), scratchFolder()];
  cpSync("dist", root, { recursive: true });
  const smoke = `;(${smokeTest})(...${JSON.stringify([READ, READ_AND_DELETE])});`;
  writeFileSync(join(root, "site.js"), readFileSync("dist/site.js", "utf8") + smoke);
  // The site is at an address, so without names to look up Firefox reaches nothing else.
  const preferences = {
    "network.dns.disabled": true,
    "network.proxy.type": 0,
    "network.connectivity-service.enabled": false,
  };
  const lines = Object.entries(preferences).map(([name, value]) => `user_pref("${name}", ${value});\n`);
  writeFileSync(join(profile, "user.js"), lines.join(""));

  let report;
  const seen = new Promise((resolve) => (report = resolve));
  const site = files({ "/": root });
  const origin = await listenFor(t, async (request, response) => {
    if (request.url !== "/seen") return site(request, response);
    report(await new Response(request).json());
    response.end();
  });
  assert.ok(process.env.FIREFOX, "Set FIREFOX to the browser's path, or run this through scripts/test.");
  const firefox = spawn(process.env.FIREFOX, ["--headless", "--no-remote", "--profile", profile, origin], {
    stdio: "ignore",
  });
  const exited = once(firefox, "exit");
  t.after(() => firefox.kill() && exited);
  assert.deepEqual(await Promise.race([seen, exited]), ["More access", "s3:DeleteObject", "pre-wrap"]);
});
