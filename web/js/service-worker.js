// Keeps the site working offline. The network always comes first, so nobody is pinned to an old version.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));

/** Filled in by web/build/site.js: a hash of this build, the files that it needs to start, and AWS's data. */
const BUILD = /** @type {{ hash: string, files: string[], data: string[] }} */ (Reflect.get(self, "BUILD"));

// Several copies of the site may share an origin.
const PREFIX = `policy-diff ${worker.registration.scope} `;
const CACHE = PREFIX + BUILD.hash;
const OWN_PATHS = [...BUILD.files, ...BUILD.data].map((file) => new URL(file, worker.registration.scope).pathname);

/** How long a page waits for a host that does not answer. */
const PATIENCE_MS = 4000;

/** If the last page came from the cache, its files must too, so that they are of the same build. */
let isPageFromCopy = false;

worker.addEventListener("install", (event) => {
  event.waitUntil(copySite());
  worker.skipWaiting();
});

worker.addEventListener("activate", (event) => event.waitUntil(takeOver()));

worker.addEventListener("fetch", (event) => {
  const { origin, pathname } = new URL(event.request.url);
  if (event.request.method === "GET" && origin === location.origin && OWN_PATHS.includes(pathname)) {
    event.respondWith(networkFirst(event.request));
  }
});

/**
 * If any file fails, so does the install, and the older copy stays. The data comes last, so as not to delay an answer.
 */
async function copySite() {
  const cache = await caches.open(CACHE);
  for (const files of [BUILD.files, BUILD.data]) {
    await cache.addAll(files.map((file) => new Request(file, { cache: "no-cache" })));
  }
}

async function takeOver() {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await worker.clients.claim();
}

/**
 * Nothing is stored from here, so that the offline copy never mixes two builds.
 * @param {Request} request
 */
async function networkFirst(request) {
  const isPage = request.mode === "navigate";
  const copy = await caches.match(request, { cacheName: CACHE, ignoreSearch: true, ignoreVary: true });
  if (!copy) return fetch(request, { cache: "no-cache" });
  const response = isPage || !isPageFromCopy ? await ask(request, isPage) : undefined;
  if (isPage) isPageFromCopy = !response;
  // A host that redirects index.html leaves a copy that a browser refuses to navigate to.
  return response ?? new Response(copy.body, copy);
}

/**
 * @param {Request} request
 * @param {boolean} isImpatient
 * @returns {Promise<Response | undefined>} Nothing if the host is down. A refusal may be a login, which must be seen.
 */
function ask(request, isImpatient) {
  return new Promise((resolve) => {
    if (isImpatient) setTimeout(resolve, PATIENCE_MS);
    fetch(request, { cache: "no-cache" }).then(
      (response) => resolve(response.status >= 500 || [408, 429].includes(response.status) ? undefined : response),
      () => resolve(undefined),
    );
  });
}
