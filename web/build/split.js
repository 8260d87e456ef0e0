// Moves the reader of Terraform source out of the engine, into a module that the page fetches when an input needs it.
// Any split is correct. The names below decide only which inputs wait for the second file.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { GENERATED } from "./bundle.js";

// The ways into the reader. A crate's name may be followed by its hash. No closures: a small function may have been
// merged with an identical one that every input calls.
const READER = /^(?!.*closure)<?(winnow|hcl_edit[^:]*::parser|policy_diff_input[^:]*::hcl::(Source|module::Evaluator))/;
const WHOLE = [`${GENERATED}/engine_bg.wasm`, "--enable-bulk-memory", "--enable-nontrapping-float-to-int"];

const graph = execFileSync("wasm-opt", [...WHOLE, "--quiet", "--print-call-graph"], { maxBuffer: Infinity }).toString();

/** @type {Map<string, string[]>} */
const callees = new Map();
for (const [, name = ""] of graph.matchAll(/^ {2}"(.*)" \[.*fillcolor="(white|gray)"/gm)) callees.set(name, []);
const entries = new Set(callees.keys());
for (const [, caller = "", callee = ""] of graph.matchAll(/^ {2}"(.*)" -> "(.*)";/gm)) {
  callees.get(caller)?.push(callee);
  entries.delete(callee);
}
// Exports, and functions that are called through a pointer.
for (const [, name = ""] of graph.matchAll(/^ {2}"(.*)" \[.*(gray|rounded)/gm)) entries.add(name);

// The engine keeps whatever it can reach without going through the reader.
const kept = new Set([...entries].filter((name) => !READER.test(name)));
for (const name of kept) {
  for (const callee of callees.get(name) ?? []) if (!READER.test(callee)) kept.add(callee);
}

const list = `${GENERATED}/hcl-functions.txt`;
writeFileSync(list, [...callees.keys()].filter((name) => !kept.has(name)).join("\n"));
const outputs = ["-o1", `${GENERATED}/engine.wasm`, "-o2", `${GENERATED}/hcl.wasm`];
execFileSync("wasm-split", [...WHOLE, "--no-placeholders", "--split-funcs", `@${list}`, ...outputs], {
  stdio: "inherit",
});
