// Serves folders on this machine, for scripts/serve and the tests.

import { once } from "node:events";
import { createServer } from "node:http";
import sirv from "sirv";

/**
 * @param {Record<string, string>} folders The folder behind each path prefix. The first that matches is used.
 * @returns {import("node:http").RequestListener}
 */
export function files(folders) {
  // With `dev`, sirv looks at the disk for each request, so a rebuild shows on the next load.
  const mounts = Object.entries(folders).map(([prefix, folder]) => ({
    prefix,
    serve: sirv(folder, { dev: true, etag: true }),
  }));
  return (request, response) => {
    const { url = "" } = request;
    const mount = mounts.find(({ prefix }) => url.startsWith(prefix));
    if (!mount) return void response.writeHead(404).end();
    request.url = `/${url.slice(mount.prefix.length)}`;
    mount.serve(request, response);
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
