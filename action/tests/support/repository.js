// Real repositories: an author's, a bare one in GitHub's place, and checkouts as actions/checkout makes them.

import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const COMMAND = join(ROOT, "target/release/policy-diff");

/** All that a child inherits: none of this machine's git settings, tokens or addresses. */
export const ENV = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  GIT_AUTHOR_NAME: "test",
  GIT_AUTHOR_EMAIL: "test@example.com",
  GIT_COMMITTER_NAME: "test",
  GIT_COMMITTER_EMAIL: "test@example.com",
};

export const git = (cwd, ...args) =>
  execFileSync("git", args, { cwd, env: ENV, encoding: "utf8", stdio: "pipe" }).trim();

export function temporary(t) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "policy-diff-test-")));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** `null` deletes a file. Scripts are made executable. */
export function write(folder, files) {
  for (const [name, content] of Object.entries(files)) {
    const path = join(folder, name);
    mkdirSync(dirname(path), { recursive: true });
    if (content === null) rmSync(path);
    else writeFileSync(path, content, { mode: String(content).startsWith("#!") ? 0o755 : 0o644 });
  }
}

/** A policy whose first action is on line 7. */
export const policy = (actions, Resource = "*") =>
  `${JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action: actions, Resource }] }, null, 2)}\n`;

export const HARMLESS = policy(["ec2:DescribeVpcs"]);
export const WIDER = policy(["ec2:DescribeVpcs", "ec2:DescribeRouteTables"]);
export const DANGEROUS = policy(["ec2:DescribeVpcs", "iam:AttachRolePolicy"]);

export class Project {
  #t;

  constructor(t, files = { "app.json": HARMLESS }) {
    this.#t = t;
    this.work = temporary(t);
    this.origin = temporary(t);
    git(this.work, "init", "--initial-branch=main");
    git(this.origin, "init", "--bare", "--initial-branch=main");
    if (files) this.first = this.commit("main", files);
  }

  /** A new branch starts from main. */
  commit(branch, files = {}) {
    if (git(this.work, "branch", "--show-current") !== branch) {
      git(
        this.work,
        "switch",
        ...(git(this.work, "branch", "--list", branch) ? [branch] : ["--create", branch, "main"]),
      );
    }
    write(this.work, files);
    git(this.work, "add", "--all");
    git(this.work, "commit", "--allow-empty", `--message=On ${branch}`);
    return git(this.work, "rev-parse", "HEAD");
  }

  checkOut(commit, { shallow = true } = {}) {
    git(this.work, "push", "--mirror", this.origin);
    const folder = temporary(this.#t);
    git(folder, "init");
    git(folder, "remote", "add", "origin", pathToFileURL(this.origin).href);
    git(folder, "fetch", "--no-tags", ...(shallow ? ["--depth=1"] : []), "origin", commit);
    git(folder, "checkout", "--detach", commit);
    return folder;
  }

  /** Commits `files` to the branch topic, and returns the job that its pull request starts. */
  pullRequest(files, { at = "merge", shallow = true, base = git(this.work, "rev-parse", "main") } = {}) {
    const head = this.commit("topic", files);
    git(this.work, "switch", "--detach", "main");
    git(this.work, "merge", "--no-ff", "--message=Merge", "topic");
    const merge = git(this.work, "rev-parse", "HEAD");
    git(this.work, "update-ref", "refs/pull/7/merge", merge);
    return {
      name: at === "base" ? "pull_request_target" : "pull_request",
      event: { pull_request: { number: 7, base: { sha: base }, head: { sha: head } } },
      sha: at === "base" ? base : merge,
      cwd: this.checkOut({ merge, head, base }[at], { shallow }),
    };
  }

  push(branch, before, after) {
    const event = { ref: `refs/heads/${branch}`, before, after, repository: { default_branch: "main" } };
    return { name: "push", event, sha: after, cwd: this.checkOut(after) };
  }
}
