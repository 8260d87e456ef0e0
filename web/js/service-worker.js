// Keeps the site working offline. The network always comes first, so nobody is pinned to an old version.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** Filled in by web/build/site.js: a hash of this build, and the files that it needs to start. */
const BUILD = /** @type {{ hash: string, files: string[] }} */ (Reflect.get(self, "BUILD"));

// Several copies of the site may share an origin.
const PREFIX = `policy-diff ${worker.registration.scope} `;
const CACHE = PREFIX + BUILD.hash;
const CATALOGUE = "policy-diff-actions.bin";

worker.addEventListener("install", (event) => {
  const requests = BUILD.files.map((file) => new Request(file, { cache: "no-cache" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(requests)));
  worker.skipWaiting();
});

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

// The page sends a message after its first answer, which the catalogue must not delay.
worker.addEventListener("message", (event) =>
  event.waitUntil(caches.open(CACHE).then((cache) => cache.add(CATALOGUE))),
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
 * Code is stored only on install, all at once, so that the offline copy never mixes two builds.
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
