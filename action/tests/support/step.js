// Runs the action as the runner does, and reads what it says as the runner would.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { TOKEN, startGitHub } from "./github.js";
import { COMMAND, ENV, ROOT, temporary, write } from "./repository.js";

export const MANIFEST = readFileSync(join(ROOT, "action.yml"), "utf8");

/** Each input of action.yml, with its default. */
export const DEFAULTS = Object.fromEntries(
  [.../^inputs:\n(.*?)\n\n/ms.exec(MANIFEST)[1].matchAll(/^ {2}([\w-]+):\n.*(?:\n {4}default: "?([^"\n]*))?/gm)].map(
    ([, name, value = ""]) => [name, value.replace("${{ github.token }}", TOKEN)],
  ),
);

/** Returns a stub of GitHub, and a function that runs the action against it. */
export async function setUp(t) {
  const github = await startGitHub(t);
  return { github, step: (job, inputs, env) => step(temporary(t), github, job, inputs, env) };
}

async function step(folder, github, job, inputs = {}, env = {}) {
  for (const name of Object.keys(inputs)) assert.ok(name in DEFAULTS, `action.yml has no input ${name}`);
  write(folder, { event: JSON.stringify(job.event), output: "", summary: "" });
  const given = Object.entries({ ...DEFAULTS, command: COMMAND, ...inputs });
  const child = spawn(process.execPath, [join(ROOT, /main: (.*)/.exec(MANIFEST)[1])], {
    cwd: job.cwd,
    env: {
      ...ENV,
      ...Object.fromEntries(given.map(([name, value]) => [`INPUT_${name.toUpperCase()}`, value])),
      GITHUB_API_URL: `${github.url}/api`,
      GITHUB_GRAPHQL_URL: `${github.url}/api/graphql`,
      GITHUB_SERVER_URL: github.url,
      GITHUB_REPOSITORY: "acme/infra",
      GITHUB_EVENT_NAME: job.name,
      GITHUB_EVENT_PATH: join(folder, "event"),
      GITHUB_SHA: job.sha,
      GITHUB_OUTPUT: join(folder, "output"),
      GITHUB_STEP_SUMMARY: join(folder, "summary"),
      RUNNER_TEMP: folder,
      ...env,
    },
  });
  const [stdout, stderr, [status]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, "close")]);
  assert.equal(stderr, "");
  const read = (name) => readFileSync(join(folder, name), "utf8");
  const pairs = [...read("output").matchAll(/^(\w+)<<(.+)\n(.*)\n\2$/gm)].map(([, name, , value]) => [name, value]);
  const outputs = Object.fromEntries(pairs);
  const report = outputs.json && JSON.parse(readFileSync(outputs.json, "utf8"));
  return { status, outputs, report, summary: read("summary"), temp: folder, ...readLog(stdout) };
}

/** Fails on a line that the runner could take for any command but an annotation. */
function readLog(stdout) {
  const [annotations, lines] = [[], []];
  let resume;
  for (const line of stdout.trimEnd().split(/\r\n?|\n/)) {
    const [, level, properties = "", message] = /^\s*::([\w-]+)(?: (.*?))?::(.*)$/s.exec(line) ?? [];
    if (resume) {
      if (level === resume) resume = undefined;
      else lines.push(line);
    } else if (level === "stop-commands") {
      resume = message;
    } else {
      assert.ok(["error", "warning", "notice"].includes(level), `unguarded: ${line}`);
      const pairs = properties.split(",").map((pair) => /(.*?)=(.*)/s.exec(pair).slice(1).map(decodeURIComponent));
      annotations.push({ level, message: decodeURIComponent(message), ...Object.fromEntries(pairs) });
    }
  }
  assert.equal(resume, undefined);
  const errors = annotations.filter(({ level }) => level === "error");
  return { annotations, errors, log: lines.join("\n") };
}
