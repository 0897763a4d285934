// All that the service worker does: an installed app shows a page of its own when the server is out of reach.
const PAGE = "{% url 'offline' %}";
const FILES = ["css/app.css", "css/font.css", "vendor/inter/inter-latin-wght-normal.woff2", "js/theme.js", "js/install.js", "js/dialogs.js", "js/keyboard.js"];
const KEPT = [PAGE, ...FILES.map((name) => `{% get_static_prefix %}${name}`)];

addEventListener("install", (event) => event.waitUntil(caches.open("offline").then((cache) => cache.addAll(KEPT))));

addEventListener("fetch", (event) => {
  const { method, destination, url } = event.request;
  const standIn = destination === "document" ? PAGE : KEPT.find((path) => path === new URL(url).pathname);
  if (method === "GET" && standIn) event.respondWith(fetch(event.request).catch(() => caches.match(standIn)));
});
