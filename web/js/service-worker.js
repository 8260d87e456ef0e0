// Keeps the site working offline. The network always comes first, so nobody is pinned to an old version.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** Filled in by web/build/site.js: a hash of this build, and the files that it needs to start. */
const BUILD = /** @type {{ hash: string, files: string[] }} */ (Reflect.get(self, "BUILD"));

// Several copies of the site may share an origin.
const PREFIX = `policy-diff ${worker.registration.scope} `;
const CACHE = PREFIX + BUILD.hash;
const LATER = ["policy-diff-actions.bin"];

const fresh = (/** @type {string} */ file) => new Request(file, { cache: "no-cache" });

worker.addEventListener("install", (event) => {
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(BUILD.files.map(fresh))));
  worker.skipWaiting();
});

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

// The page sends a message after its first answer, which these files must not delay.
worker.addEventListener("message", (event) =>
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(LATER.map(fresh)))),
);

worker.addEventListener("fetch", (event) => {
  const { request } = event;
  if (request.method === "GET" && request.url.startsWith(worker.registration.scope)) {
    event.respondWith(networkFirst(request));
  }
});

async function takeOver() {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * Code is never stored from here, so that the offline copy never mixes two builds.
 * @param {Request} request
 */
async function networkFirst(request) {
  const cache = await caches.open(CACHE);
  try {
    const response = await fetch(request, { cache: "no-cache" });
    if (response.ok && request.url.endsWith(".bin")) cache.put(request, response.clone());
    return response;
  } catch {
    return (await cache.match(request, { ignoreSearch: true, ignoreVary: true })) ?? Response.error();
  }
}
