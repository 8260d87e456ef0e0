// Fails if the page needs more than its budget before the first answer. A browser test checks that it needs no more files.

import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { FIRST_ANSWER } from "./first-answer.js";

const BUDGET_KB = 1100;

let total = 0;
for (const name of FIRST_ANSWER) {
  const kB = gzipSync(readFileSync(`dist/${name}`), { level: 9 }).length / 1000;
  console.log(`${kB.toFixed(1).padStart(7)} kB  ${name}`);
  total += kB;
}
console.log(`${total.toFixed(1).padStart(7)} kB  gzipped before the first answer, of ${BUDGET_KB} kB`);
if (total > BUDGET_KB) process.exitCode = 1;
