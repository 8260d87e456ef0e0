// What the site and the npm package have in common.

import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import * as esbuild from "esbuild";

export const GENERATED = "web/js/generated";

/** The sources and licences of the built-in data. */
const NOTICES = ["catalogue", "readers", "inventory"].map((crate) => `crates/${crate}/data/NOTICE.txt`);

/** Each binary file's published name, and where the build leaves it. */
export const WASM = {
  "policy-diff-web_bg.wasm": `${GENERATED}/policy-diff-web_bg.wasm`,
  "policy-diff-engine.wasm": `${GENERATED}/engine_bg.wasm`,
};
export const DATA = {
  "policy-diff-actions.bin": "crates/catalogue/data/actions.txt.gz",
  "policy-diff-managed-policies.bin": "crates/catalogue/data/managed-policies.txt.gz",
};

/** @type {esbuild.Plugin} */
const forTheWidget = {
  name: "widget",
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path }) => {
      const { outputFiles } = await esbuild.build({ entryPoints: [path], bundle: true, minify: true, write: false });
      return { contents: outputFiles[0]?.text, loader: "text" };
    });
  },
};

/**
 * Writes the element, its worker, the data, the licences and the given scripts into `folder`.
 * @param {string} folder
 * @param {string[]} scripts
 * @param {esbuild.BuildOptions} options
 */
export async function bundle(folder, scripts, options) {
  const { metafile } = await esbuild.build({
    entryPoints: [
      { in: "web/js/element.js", out: "policy-diff" },
      { in: "web/js/worker.js", out: "policy-diff-worker" },
      ...scripts.map((name) => ({ in: `web/js/${name}.js`, out: name })),
    ],
    outdir: folder,
    bundle: true,
    format: "esm",
    target: "es2022",
    plugins: [forTheWidget],
    // wasm-bindgen names a module once for each function that it imports from it.
    logOverride: { "duplicate-object-key": "silent" },
    ...options,
    metafile: true,
  });
  const copies = { ...DATA, "LICENSE.txt": "LICENSE" };
  await Promise.all(Object.entries(copies).map(([name, source]) => copyFile(source, join(folder, name))));
  const notices = await Promise.all(NOTICES.map((source) => readFile(source, "utf8")));
  notices.push(...(await Promise.all(bundledPackages(metafile).map(licence))));
  await writeFile(join(folder, "NOTICE.txt"), notices.join(`\n${"-".repeat(80)}\n\n`));
}

/** @param {esbuild.Metafile} metafile */
function bundledPackages({ inputs }) {
  const folders = Object.keys(inputs).flatMap((path) => /^node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
  return [...new Set(folders)].sort();
}

/** @param {string} folder */
async function licence(folder) {
  const { name, version, license, author } = JSON.parse(await readFile(join(folder, "package.json"), "utf8"));
  const text = await readFile(join(folder, "LICENSE"), "utf8").catch(() => `${license} licence. By ${author}.\n`);
  return `${name} ${version}\n\n${text}`;
}
