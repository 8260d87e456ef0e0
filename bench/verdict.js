// Compares files or folders in the wasm build, and answers as the command does. Run by stress.js.

import { readFileSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";

import { importPackage } from "./products.js";

/** @param {string} root */
function read(root) {
  if (!statSync(root).isDirectory()) return readFileSync(root, "utf8");
  const paths = readdirSync(root, { recursive: true, encoding: "utf8" });
  const files = paths.filter((path) => statSync(join(root, path)).isFile());
  return { files: Object.fromEntries(files.map((path) => [path, readFileSync(join(root, path), "utf8")])) };
}

const { init, compare, InputError } = await importPackage();
const [before = "", after] = process.argv.slice(2).map(read);

await init({ data: true });
try {
  const { verdict, subjects } = compare(before, after);
  // These say which limit was met.
  const unknown = subjects.filter((subject) => subject.verdict === "unknown").slice(0, 10);
  console.log(JSON.stringify({ verdict, unknown }));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
