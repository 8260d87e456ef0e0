// Writes the site to dist/, from web/static/ and the wasm in web/js/generated/.

import { createHash } from "node:crypto";
import { cp, readFile, readdir, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";
import { BINARIES, bundle } from "./bundle.js";
import { FIRST_ANSWER } from "./first-answer.js";

const OUT = "dist";

await rm(OUT, { recursive: true, force: true });
await cp("web/static", OUT, { recursive: true });
await bundle(OUT, ["site", "embed"], { minify: true });

const hash = createHash("sha256");
const files = (await readdir(OUT)).sort();
for (const name of files) hash.update(await readFile(join(OUT, name)));
const offline = ["./", ...FIRST_ANSWER.filter((name) => files.includes(name))];
await esbuild.build({
  entryPoints: ["web/js/service-worker.js"],
  outdir: OUT,
  minify: true,
  banner: { js: `self.BUILD = ${JSON.stringify({ hash: hash.digest("hex").slice(0, 16), files: offline })};` },
});

// See openAsScript in web/js/assets.js.
for (const [name, source] of Object.entries(BINARIES)) {
  await writeFile(join(OUT, `${name}.js`), `export default "${await readFile(source, "base64")}";\n`);
}
