// Writes the npm package to target/npm/, from the wasm in web/js/generated/.

import { execFileSync } from "node:child_process";
import { copyFile, cp, mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { GENERATED, WASM, bundle } from "./bundle.js";

const OUT = "target/npm";

await rm(OUT, { recursive: true, force: true });
await mkdir(OUT, { recursive: true });
await bundle(OUT, ["index"], {});
for (const [name, source] of Object.entries(WASM)) await copyFile(source, `${OUT}/${name}`);

const printTypes = "run --quiet --locked -p policy-diff-report --example typescript --features typescript";
await writeFile(`${GENERATED}/report.d.ts`, execFileSync("cargo", printTypes.split(" ")));
execFileSync("npx", ["tsc", "-p", "web/tsconfig.package.json"], { stdio: "inherit" });
const FROM_JSDOC = ["element", "index", "sides", "snapshot"];
for (const name of ["api", "dom", "generated/report", ...FROM_JSDOC]) {
  const written = FROM_JSDOC.includes(name) ? "target/declarations" : "web/js";
  await cp(`${written}/${name}.d.ts`, `${OUT}/types/${name}.d.ts`);
}

await copyFile("docs/javascript.md", `${OUT}/README.md`);
const manifest = {
  name: "policy-diff",
  version: /^version = "(.*)"$/m.exec(await readFile("Cargo.toml", "utf8"))?.[1],
  description: "Shows what really changed in an AWS IAM policy, and proves whether access grew or shrank",
  keywords: ["aws", "iam", "policy", "diff", "terraform", "wasm", "web-component"],
  license: "MIT",
  type: "module",
  engines: { node: ">=20.16" },
  main: "./index.js",
  types: "./types/api.d.ts",
  exports: {
    ".": { types: "./types/api.d.ts", default: "./index.js" },
    "./element": { types: "./types/dom.d.ts", default: "./policy-diff.js" },
    "./policy-diff.js": { types: "./types/dom.d.ts", default: "./policy-diff.js" },
    "./package.json": "./package.json",
  },
  sideEffects: ["./policy-diff.js", "./policy-diff-worker.js"],
};
await writeFile(`${OUT}/package.json`, `${JSON.stringify(manifest, null, 2)}\n`);
