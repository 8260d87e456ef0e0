// Writes the site to dist/, from web/static/ and the wasm in web/js/generated/.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { DATA, WASM, bundle } from "./bundle.js";
import { FIRST_ANSWER } from "./first-answer.js";
import { split } from "./split-wasm.js";

const OUT = "dist";

await rm(OUT, { recursive: true, force: true });
await cp("web/static", OUT, { recursive: true });
await bundle(OUT, ["site", "embed"], { minify: true, conditions: ["site"] });
for (const [name, source] of Object.entries(WASM)) {
  // The decoder knows only this kind of check.
  const packed = execFileSync("xz", ["--stdout", "--check=crc32", "--lzma2=preset=6e,dict=4MiB,lc=3,pb=0"], {
    input: split(await readFile(source)),
    maxBuffer: Infinity,
  });
  await writeFile(join(OUT, `${name}.xz`), packed);
}

const hash = createHash("sha256");
const files = (await readdir(OUT)).sort();
for (const name of files) hash.update(await readFile(join(OUT, name)));
const offline = ["./", ...FIRST_ANSWER.filter((name) => files.includes(name))];
const build = { hash: hash.digest("hex").slice(0, 16), files: offline, data: Object.keys(DATA) };
await esbuild.build({
  entryPoints: ["web/js/service-worker.js"],
  outdir: OUT,
  minify: true,
  banner: { js: `self.BUILD = ${JSON.stringify(build)};` },
});

// See openAsScript in web/js/assets.js.
for (const name of files.filter((name) => /\.(xz|bin)$/.test(name))) {
  await writeFile(join(OUT, `${name}.js`), `export default "${await readFile(join(OUT, name), "base64")}";\n`);
}
