// Supplies the app's pages and files when the server cannot be reached. It holds nothing of any learner: the
// cards are in IndexedDB. `scheduling/views/offline.py` writes the configuration.

/** @typedef {{cache: string, files: string[], pages: Record<string, string>, otherPages: string, frame: string | null}} Config */

const worker = /** @type {any} */ (self);
/** @type {Config} */
const { cache: cacheName, files, pages, otherPages, frame } = worker.config;
const PATIENCE_MS = 2500;
// After a stored page was shown, its files come from the same release, and without waiting for the server again.
const STORED_FILES_FIRST_MS = 15_000;
const FIRST_GATEWAY_ERROR = 502; // A reverse proxy answers with this or a higher status while the server is down.
let storedPageShownMs = 0;
/** @type {Promise<Cache> | undefined} */
let opened;

const openCache = () => (opened ??= caches.open(cacheName));

async function storeEverything() {
  const paths = new Set([...files, ...Object.values(pages), otherPages, ...(frame ? [frame] : [])]);
  const cache = await openCache();
  await cache.addAll([...paths].map((path) => new Request(path, { cache: "no-cache" })));
  await worker.skipWaiting();
}

async function deleteOtherCaches() {
  for (const name of await caches.keys()) if (name !== cacheName) await caches.delete(name);
  await worker.clients.claim();
}

const fromCache = async (/** @type {string} */ path) => (await openCache()).match(path, { ignoreVary: true });

/**
 * Returns the server's response, or else the stored one.
 * @param {Request} request
 * @param {string} storedPath
 * @param {boolean} canReplace Whether the stored response is as useful, so that a slow server is not waited for.
 */
async function fromServerOrCache(request, storedPath, canReplace) {
  const fromServer = fetch(request);
  const tooSlow = new Promise((resolve) => canReplace && setTimeout(resolve, PATIENCE_MS));
  const response = /** @type {Response | undefined} */ (await Promise.race([fromServer.catch(() => {}), tooSlow]));
  const isUsable = response && !(canReplace && response.status >= FIRST_GATEWAY_ERROR);
  if (request.destination === "document") storedPageShownMs = isUsable ? 0 : Date.now();
  return isUsable ? response : ((await fromCache(storedPath)) ?? fromServer);
}

/** @param {Request} request */
function respond(request) {
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin) return null;
  if (request.destination === "document") return fromServerOrCache(request, pages[pathname] ?? otherPages, pathname in pages);
  const isAfterStoredPage = Math.abs(Date.now() - storedPageShownMs) < STORED_FILES_FIRST_MS;
  if (pathname === frame || (isAfterStoredPage && files.includes(pathname))) {
    return fromCache(pathname).then((stored) => stored ?? fetch(request));
  }
  return files.includes(pathname) ? fromServerOrCache(request, pathname, true) : null;
}

addEventListener("install", (/** @type {any} */ event) => event.waitUntil(storeEverything()));
addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(deleteOtherCaches()));
addEventListener("fetch", (/** @type {any} */ event) => {
  const response = respond(event.request);
  if (response) event.respondWith(response);
});
