// `--git` beside `git diff`, on a repository of 2,000 files in which one policy changes.

import { execFileSync } from "node:child_process";

import { bestOfThree, command, inScratchFolder, writeInto } from "./products.js";
import { allow, policy, times } from "./stress-case.js";
import { printTable } from "./table.js";

const FILES = 2000;

/** @type {(index: number, action: string) => string} */
const document = (index, action) => policy([allow(action, `arn:aws:s3:::team-${index}/*`)]);
/** @type {(index: number, action: string) => string} */
const terraform = (index, action) =>
  `resource "aws_iam_policy" "team_${index}" {\n  name = "team-${index}"\n  policy = jsonencode(${document(index, action)})\n}\n`;
/** @type {(index: number, action: string) => string} */
const template = (index, action) =>
  `Resources:\n  Policy:\n    Type: AWS::IAM::ManagedPolicy\n    Properties:\n      PolicyDocument: ${document(index, action)}\n`;

/** @type {[string, (index: number) => string, typeof document][]} A layout's name, and each file's path and text. */
const LAYOUTS = [
  ["Policy files", (index) => `policies/team-${index}.json`, document],
  ["Templates", (index) => `stacks/team-${index}.yaml`, template],
  ["200 Terraform roots", (index) => `roots/${index % 200}/team-${index}.tf`, terraform],
  ["One Terraform root", (index) => `team-${index}.tf`, terraform],
];

const rows = LAYOUTS.map(([name, path, text]) =>
  inScratchFolder((folder) => {
    const git = (/** @type {string[]} */ ...words) => execFileSync("git", words, { cwd: folder });
    const commit = () => {
      git("add", "--all");
      git("-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com", "commit", "--message", name);
    };
    git("init", "--quiet");
    times(FILES, (index) => writeInto(folder, path(index), text(index, "s3:GetObject")));
    commit();
    writeInto(folder, path(0), text(0, "s3:*"));
    commit();

    const inside = (/** @type {string[]} */ ...words) => bestOfThree("sh", "-c", 'cd "$0" && "$@"', folder, ...words);
    const own = inside(command, "--format", "json", "--git", "HEAD~1..HEAD");
    if (JSON.parse(own.output).verdict !== "widened") throw new Error(`${name}: the change was not found.`);
    const peer = inside("git", "diff", "HEAD~1..HEAD");
    const costs = [own, peer].map(({ seconds }) => `${seconds.toFixed(3)} s`);
    return [name, ...costs, `×${(own.seconds / peer.seconds).toFixed(0)}`];
  }),
);
printTable(["Files", "policy-diff --git", "git diff", "Ratio"], rows);
