// Supplies the app's pages and files when the server cannot be reached. It holds nothing of any learner: the
// cards are in IndexedDB. `scheduling/views/offline.py` writes the configuration.

/** @typedef {{cache: string, files: string[], pages: Record<string, string>, otherPages: string, frame: string | null}} Config */

const worker = /** @type {any} */ (self);
/** @type {Config} */
const { cache: cacheName, files, pages, otherPages, frame } = worker.config;
const PATIENCE_MS = 2500;
const FIRST_GATEWAY_ERROR = 502; // A reverse proxy answers with this or a higher status while the server is down.
// Stored pages load their files from this folder, which exists only in the cache. So they never wait for the
// server, and never get a file of another release.
const STORED_FOLDER = "/stored/";
const STATIC_FOLDER = /(?<=^|")\/static\/(?!manifest)/g;

/** @param {string} text A path, or a page. */
const withStoredFolder = (text) => text.replace(STATIC_FOLDER, STORED_FOLDER);
const fromCache = (/** @type {string} */ path) => caches.match(withStoredFolder(path), { cacheName, ignoreVary: true });

/** @param {string} path */
async function store(path) {
  const response = await fetch(path, { cache: "no-cache", redirect: "error" });
  if (!response.ok) throw new Error(`${path} could not be stored.`);
  // The body goes into a new response, because imports are relative to the URL that a response remembers.
  const body = files.includes(path) ? await response.arrayBuffer() : withStoredFolder(await response.text());
  const headers = new Headers(response.headers);
  for (const name of ["Content-Encoding", "Content-Length", "Vary"]) headers.delete(name);
  await (await caches.open(cacheName)).put(withStoredFolder(path), new Response(body, { headers }));
}

async function storeEverything() {
  await Promise.all([...new Set([...files, ...Object.values(pages), otherPages, ...(frame ? [frame] : [])])].map(store));
  await worker.skipWaiting();
}

async function deleteOtherCaches() {
  for (const name of await caches.keys()) if (name !== cacheName) await caches.delete(name);
  await worker.clients.claim();
}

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
  return isUsable ? response : ((await fromCache(storedPath)) ?? fromServer);
}

/** @param {Request} request */
function respond(request) {
  const { origin, pathname } = new URL(request.url);
  if (request.method !== "GET" || origin !== location.origin) return null;
  if (request.destination === "document") return fromServerOrCache(request, pages[pathname] ?? otherPages, pathname in pages);
  if (pathname === frame || pathname.startsWith(STORED_FOLDER)) return fromCache(pathname).then((stored) => stored ?? fetch(request));
  return files.includes(pathname) ? fromServerOrCache(request, pathname, true) : null;
}

addEventListener("install", (/** @type {any} */ event) => event.waitUntil(storeEverything()));
addEventListener("activate", (/** @type {any} */ event) => event.waitUntil(deleteOtherCaches()));
addEventListener("fetch", (/** @type {any} */ event) => {
  const response = respond(event.request);
  if (response) event.respondWith(response);
});
