// Prints the licences of the data and the crates that the command holds.
// usage: node scripts/lib/notices.js TARGET

import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";

/** @typedef {{ name: string, version: string, license: string, authors: string[], source: string | null, manifest_path: string }} Crate */

/** @param {string} args */
const cargo = (args) => execFileSync("cargo", args.split(" "), { encoding: "utf8", maxBuffer: Infinity });

/** @param {Crate} crate */
function licence({ name, version, license, authors, manifest_path }) {
  const folder = dirname(manifest_path);
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && /^(licen[cs]e|copying|copyright|notice|unlicense)/i.test(entry.name))
    .map((entry) => readFileSync(join(folder, entry.name), "utf8"));
  const by = authors.length > 0 ? `, by ${authors.join(", ")}` : "";
  return [`${name} ${version} (${license})${by}\n`, ...texts].join("\n");
}

const target = process.argv[2];
const tree = cargo(
  `tree --locked --package policy-diff-cli --edges normal,no-proc-macro --prefix none --target ${target}`,
);
const linked = new Set(tree.split("\n").map((line) => line.split(" ", 2).join(" ")));
/** @type {Crate[]} */
const all = JSON.parse(cargo(`metadata --locked --format-version 1 --filter-platform ${target}`)).packages;
const crates = all.filter(({ name, version }) => linked.has(`${name} v${version}`));

const data = crates
  .filter(({ source }) => !source)
  .map(({ manifest_path }) => join(dirname(manifest_path), "data/NOTICE.txt"))
  .filter((file) => existsSync(file))
  .map((file) => readFileSync(file, "utf8"));
process.stdout.write([...data, ...crates.filter(({ source }) => source).map(licence)].join(`\n${"-".repeat(80)}\n\n`));
