// Compares two files in the wasm build, and answers as the command does. Run by stress.js.

import { readFileSync } from "node:fs";

import { importPackage } from "./products.js";

const { init, compare, InputError } = await importPackage();
const [before = "", after] = process.argv.slice(2).map((file) => readFileSync(file, "utf8"));

await init({ data: true });
try {
  console.log(JSON.stringify({ verdict: compare(before, after).verdict }));
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  process.exitCode = 2;
}
