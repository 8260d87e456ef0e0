// The checkout's repository, and what a shallow one must fetch. The working tree is never touched.

import { realpathSync } from "node:fs";
import { isAbsolute, relative, resolve, sep } from "node:path";
import { attempt, run } from "./programs.js";
import { fromRunner } from "./runner.js";

export class Repository {
  #token;
  #top;

  /**
   * Opens the repository around the current directory.
   * @param {string} token
   */
  constructor(token) {
    const { status, stdout, failure } = attempt("git", ["rev-parse", "--show-cdup"]);
    if (status !== 0) throw new Error(`This step needs actions/checkout before it. ${failure}`);
    this.#top = resolve(stdout.toString().trim());
    this.#token = token;
  }

  /** @param {string[]} args */
  #git(...args) {
    return run("git", args, { cwd: this.#top, input: "" }).toString().trim();
  }

  #isShallow() {
    return this.#git("rev-parse", "--is-shallow-repository") === "true";
  }

  head() {
    return this.#git("rev-parse", "HEAD");
  }

  emptyTree() {
    return this.#git("hash-object", "-t", "tree", "--stdin");
  }

  /**
   * Reads the commit's own header, since `HEAD^` does not resolve in a shallow clone.
   * @param {string} commit
   */
  parents(commit) {
    const [header = ""] = this.#git("cat-file", "commit", commit).split("\n\n");
    return header.match(/(?<=^parent )\w+$/gm) ?? [];
  }

  /**
   * A path as git spells it, or nothing if it is outside the repository.
   * @param {string} given
   */
  pathOf(given) {
    const path = relative(realpathSync(this.#top), resolve(realpathSync("."), given));
    const steps = path.split(sep);
    return steps[0] === ".." || isAbsolute(path) ? undefined : steps.join("/");
  }

  /**
   * A committed file, if it is there. Links are followed within the same revision.
   * @param {string} revision
   * @param {string} path
   */
  read(revision, path) {
    const answer = run("git", ["cat-file", "--batch", "--follow-symlinks"], { input: `${revision}:${path}\n` });
    const start = answer.indexOf("\n") + 1;
    const header = answer.toString("utf8", 0, start - 1);
    if (header.endsWith(" missing")) return undefined;
    if (!/^\w+ blob \d+$/.test(header)) throw new Error(`${path} is not a file in commit ${revision.slice(0, 7)}.`);
    return answer.subarray(start, -1);
  }

  /**
   * The edits to one file, with no lines around them.
   * @param {string} from
   * @param {string} to
   * @param {string} path
   */
  diff(from, to, path) {
    return this.#git("--literal-pathspecs", "diff-tree", "--unified=0", "--text", from, to, "--", path);
  }

  /**
   * Fetches a commit unless it is here, and returns it.
   * @param {string} commit
   */
  need(commit) {
    if (attempt("git", ["cat-file", "-e", `${commit}^{commit}`]).status !== 0) this.fetchTip(commit);
    return commit;
  }

  /**
   * Returns the commit that `name` is at the remote.
   * @param {string} name
   */
  fetchTip(name) {
    // A depth would cut the history of a full clone, which later steps may need.
    this.#fetch(this.#isShallow() ? ["--depth=1"] : [], [name]);
    return this.#git("rev-parse", "FETCH_HEAD");
  }

  /**
   * Where two commits parted, or nothing if they are not related.
   * @param {string} one
   * @param {string} other
   */
  mergeBase(one, other) {
    const find = () => attempt("git", ["merge-base", one, other]).stdout.toString().trim() || undefined;
    for (const more of ["--deepen=50", "--deepen=500", "--unshallow"]) {
      if (!this.#isShallow()) break;
      const found = find();
      // If history is cut off above this base, a nearer one may be hidden.
      if (found && !this.#git("rev-list", "--max-parents=0", one, other, `^${found}`)) return found;
      this.#fetch([more], [one, other]);
    }
    return find();
  }

  /**
   * @param {string[]} options
   * @param {string[]} names
   */
  #fetch(options, names) {
    const args = ["fetch", "--quiet", "--no-tags", "--no-recurse-submodules", ...options, "--", "origin", ...names];
    const env = { GIT_TERMINAL_PROMPT: "0" };
    let result = attempt("git", args, { env });
    if (result.status !== 0 && this.#token) result = attempt("git", args, { env: { ...env, ...signIn(this.#token) } });
    if (result.status !== 0) throw new Error(`Could not fetch ${names.join(" and ")}. ${result.failure}`);
  }
}

/**
 * Configuration that sends the token to GitHub's server alone, and keeps it off the disk and the command line.
 * @param {string} token
 */
function signIn(token) {
  const key = `http.${fromRunner("GITHUB_SERVER_URL")}/.extraheader`;
  const next = Number(process.env.GIT_CONFIG_COUNT ?? 0);
  return {
    GIT_CONFIG_COUNT: String(next + 2),
    // An empty value drops the checkout's own header.
    [`GIT_CONFIG_KEY_${next}`]: key,
    [`GIT_CONFIG_VALUE_${next}`]: "",
    [`GIT_CONFIG_KEY_${next + 1}`]: key,
    [`GIT_CONFIG_VALUE_${next + 1}`]: `Authorization: Basic ${btoa(`x-access-token:${token}`)}`,
  };
}
