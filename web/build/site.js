// Finishes the site in Trunk's staging folder: bundles the scripts around the wasm that Trunk has built.

import { createHash } from "node:crypto";
import { copyFile, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { BINARIES, GENERATED, bundle } from "./bundle.js";
import { FIRST_ANSWER } from "./first-answer.js";

const site = process.env.TRUNK_STAGING_DIR;
if (!site) throw new Error("Trunk runs this script. Use scripts/build.");

for (const name of (await readdir(site)).filter((name) => name.startsWith("policy-diff-web"))) {
  await copyFile(join(site, name), join(GENERATED, name));
  await rm(join(site, name));
}
await bundle(site, ["site", "embed"], { minify: true });

const hash = createHash("sha256");
const files = (await readdir(site)).sort();
for (const name of files) hash.update(await readFile(join(site, name)));
const offline = ["./", ...FIRST_ANSWER.filter((name) => files.includes(name))];
await esbuild.build({
  entryPoints: ["web/js/service-worker.js"],
  outdir: site,
  minify: true,
  banner: { js: `self.BUILD = ${JSON.stringify({ hash: hash.digest("hex").slice(0, 16), files: offline })};` },
});

// See openAsScript in web/js/assets.js.
for (const [name, source] of Object.entries(BINARIES)) {
  await writeFile(join(site, `${name}.js`), `export default "${await readFile(source, "base64")}";\n`);
}
