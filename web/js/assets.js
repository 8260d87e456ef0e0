// The binary files beside the script.

/** @import { DataSet } from "./generated/report.js" */
import { WASM, bytesOf } from "#wasm";

/** Gzip files, named .bin so that no host adds a Content-Encoding of its own. */
const DATA = {
  actions: () => new URL("./policy-diff-actions.bin", import.meta.url),
  "managed-policies": () => new URL("./policy-diff-managed-policies.bin", import.meta.url),
};

/**
 * @param {URL} url
 * @returns {Promise<Response>}
 */
async function open(url) {
  if (url.protocol === "file:") {
    return new Response(await process.getBuiltinModule("node:fs/promises").readFile(url));
  }
  const response = await fetch(url).catch((error) => openAsScript(url, error));
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response;
}

/**
 * A host's Content-Security-Policy may let it run our scripts and still not fetch from us,
 * so the site has each binary file as a module too.
 * @param {URL} url
 * @param {unknown} fetchError
 */
async function openAsScript(url, fetchError) {
  const twin = `${url}.js`;
  const module = await import(/* webpackIgnore: true */ /* @vite-ignore */ twin).catch(() => {
    throw new Error(`${url} could not be fetched`, { cause: fetchError });
  });
  const binary = atob(module.default);
  return new Response(new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index)));
}

/**
 * Not the streaming compiler, which refuses a host that does not know wasm's media type.
 * @param {"ui" | "engine"} name
 */
export async function compile(name) {
  return WebAssembly.compile(await bytesOf(await open(WASM[name]())));
}

/** @param {DataSet} name */
export async function readData(name) {
  const { body } = await open(DATA[name]());
  return new Response(body?.pipeThrough(new DecompressionStream("gzip"))).text();
}

/**
 * Shares one attempt between all callers, and forgets it if it fails, so that the next caller tries again.
 * @template T
 * @param {() => Promise<T>} load
 * @returns {() => Promise<T>}
 */
export function once(load) {
  /** @type {Promise<T> | undefined} */
  let attempt;
  return () =>
    (attempt ??= load().catch((error) => {
      attempt = undefined;
      throw error;
    }));
}
