// The outer card frame. It runs no card code: it holds each card in an inner document, which it can
// replace without the network, and keeps what those documents need, since they have no HTTP cache.
import { SoundPlayer } from "./sound-player.js";

const MODULES = ["card", "occlusion", "players", "sound-player", "typed", "environment", "embedded", "realms", "webkit-realms"];
const LIBRARIES = [
  { name: "jquery", path: "vendor/jquery/jquery.min.js", neededBy: /\$[(.]|jQuery|<script[^>]+src/ },
  { name: "mathjax", path: "vendor/mathjax/tex-svg-full.js", neededBy: /\\[([]|MathJax/ },
];
const RUNS_CODE = /<(script|iframe|meta|base)\b|javascript:|[\s/"']on\w+\s*=/i;
const MEDIA_NAME = /\s(?:src|data-sound)=["']?([\w%.~-]+)/g;
const MAX_PRELOADED_BYTES = 8 * 2 ** 20;

const mediaBase = new URL(document.body.dataset.media, location).href;
const { cardPolicy } = document.body.dataset;
const assets = new Map();
const media = new Map(); // Name to Blob, or to null while it loads.
const sounds = new SoundPlayer(new Audio());
let current = null; // The inner document: { frame, libraries, spent }.
let typed = ""; // The text in the present card's box. It outlives the inner document when the note is edited.
let showing = Promise.resolve();

function asset(path) {
  if (!assets.has(path)) {
    const text = fetch(new URL(`../../${path}`, import.meta.url)).then((response) => response.text());
    text.catch(() => assets.delete(path));
    assets.set(path, text);
  }
  return assets.get(path);
}

const mediaNames = (html) => [...html.matchAll(MEDIA_NAME)].map((match) => match[1]).filter((name) => name.includes("."));
const librariesFor = (html) => LIBRARIES.filter((library) => library.neededBy.test(html));

async function innerDocument() {
  const asUrl = async (name) => [name, `data:text/javascript,${encodeURIComponent(await asset(`js/frame/${name}.js`))}`];
  const imports = Object.fromEntries(await Promise.all(MODULES.map(asUrl)));
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Card</title><base href="${mediaBase}">
    ${cardPolicy && `<meta http-equiv="Content-Security-Policy" content="${cardPolicy}">`}
    <style>${await asset("css/card.css")}</style><style id="note-type-css"></style>
    <script type="importmap">${JSON.stringify({ imports })}</script><script type="module">import "card";</script>
    <body class="card"><div id="qa" aria-live="polite"></div>`;
}

async function openDocument() {
  const frame = Object.assign(document.createElement("iframe"), { title: "Card", allow: "autoplay *" });
  frame.srcdoc = await innerDocument();
  frame.style.visibility = "hidden";
  document.body.append(frame);
  await new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
  const inner = { frame, libraries: new Set(), spent: false, lost: false };
  frame.addEventListener("load", () => (inner.lost = true)); // The card tried to navigate.
  return inner;
}

async function show(message) {
  // A document in which a card's script has run is good for that card's answer, and nothing else.
  if (!current || current.lost || (current.spent && message.side === "question")) {
    const [previous, next] = [current, await openDocument()];
    current = next;
    previous?.frame.remove();
    next.frame.style.visibility = "";
  }
  current.spent ||= RUNS_CODE.test(message.html);
  const libraries = [];
  for (const { name, path } of librariesFor(message.html)) {
    const source = current.libraries.has(name) ? null : await asset(path).catch(() => null);
    if (source) libraries.push(source), current.libraries.add(name);
  }
  // Under that policy WebKit lets the card load nothing, so its files must come from here.
  if (cardPolicy) await Promise.all(mediaNames(message.html).filter((name) => !media.get(name)).map(loadMedia));
  const files = new Map(mediaNames(message.html).map((name) => [name, media.get(name)]));
  if (message.side === "question" && !message.keepsTyped) typed = "";
  current.frame.contentWindow.postMessage({ ...message, libraries, files, typed }, "*");
}

async function preload(cards) {
  const html = cards.join("");
  const wanted = new Set(mediaNames(html));
  for (const name of media.keys()) if (!wanted.has(name)) media.delete(name);
  for (const { path } of librariesFor(html)) asset(path);
  for (const name of wanted) if (!media.has(name)) await loadMedia(name);
}

async function loadMedia(name) {
  media.set(name, null);
  try {
    const response = await fetch(mediaBase + name);
    const fits = response.ok && Number(response.headers.get("Content-Length")) <= MAX_PRELOADED_BYTES;
    if (fits) media.set(name, await response.blob());
    else response.body?.cancel();
  } catch {
    media.delete(name); // The next preload tries again.
  }
}

function passKey(message) {
  showing = showing.then(() => current?.frame.contentWindow.postMessage(message, "*"));
}

addEventListener("message", ({ source, data, ports }) => {
  if (source === parent) {
    if (data.type === "show") {
      sounds.reset(); // At once, while the click or key press that led here still counts.
      showing = showing.then(() => show(data)).catch(console.error);
    } else if (data.type === "preload") preload(data.html);
    else if (data.type === "key") passKey(data);
    else current?.frame.contentWindow.postMessage(data, "*");
  } else if (source === current?.frame.contentWindow) {
    if (data?.type === "play-sound") sounds.play(media.get(data.name) ?? mediaBase + data.name, (status) => ports[0]?.postMessage(status));
    else if (data?.type === "typed") typed = String(data.text);
    else if (data?.type === "control-sound") sounds.control(data.action);
    else if (["reveal", "release", "link"].includes(data?.type)) parent.postMessage({ type: data.type, url: String(data.url) }, "*");
  }
});
// Keys arrive here until the card's box has the focus, which WebKit allows only after a first click or key press.
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (key === "Tab") return;
  const isShortcut = metaKey || (ctrlKey && !altKey); // Ctrl with Alt is AltGr, which types a character.
  passKey({ type: "key", key, isShortcut });
});
innerDocument().then(() => parent.postMessage({ type: "ready" }, "*"));
