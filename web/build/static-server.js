// A plain file server, for scripts/serve and the tests.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, posix } from "node:path";

/** @type {Record<string, string>} */
const MEDIA_TYPES = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript",
  ".json": "application/json",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".wasm": "application/wasm",
};

/** @param {string} path */
export const mediaType = (path) => MEDIA_TYPES[extname(path)] ?? "application/octet-stream";

/**
 * @param {Record<string, string>} folders The folder behind each path prefix. The first that matches is used.
 * @returns {import("node:http").RequestListener}
 */
export function files(folders) {
  return async (request, response) => {
    try {
      const path = posix.normalize(decodeURIComponent(new URL(request.url ?? "", "http://localhost").pathname));
      const [prefix, folder] = Object.entries(folders).find(([prefix]) => path.startsWith(prefix)) ?? [];
      if (!prefix || !folder) throw new Error("Not served.");
      const file = join(folder, path.slice(prefix.length), path.endsWith("/") ? "index.html" : "");
      const body = await readFile(file);
      response.writeHead(200, { "Content-Type": mediaType(file), "Cache-Control": "no-cache" }).end(body);
    } catch {
      response.writeHead(404).end("Not found");
    }
  };
}

/**
 * Listens on this machine only. Port 0 is any free one.
 * @param {import("node:http").RequestListener} listener
 * @param {number} port
 */
export async function listen(listener, port) {
  const server = createServer(listener).listen(port, "127.0.0.1");
  await once(server, "listening");
  return {
    server,
    origin: `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`,
  };
}
