// The outer card frame. It runs no card code: it holds each card in an inner document, which it can
// replace without the network, and keeps what those documents need, since they have no HTTP cache.
import { SoundPlayer } from "sound-player";
import { fileName } from "stored-files";

// The stored frame has no `sandbox` attribute, and relies on its header for that.
if (origin !== "null") throw new Error("The card frame is not sandboxed.");

const RUNS_CODE = /<(script|iframe|meta|base)\b|javascript:|[\s/"']on\w+\s*=/i;
const MEDIA_NAME = /\s(?:src|data-sound)=["']?([\w%.~-]+)/g;
const CODE_TYPE = /javascript|css/;
const MAX_PRELOADED_BYTES = 8 * 2 ** 20;

const hasNetwork = Boolean(document.body.dataset.media);
const mediaBase = new URL(document.body.dataset.media, location).href;
const { cardPolicy } = document.body.dataset;
const librarySources = new Map();
const media = new Map(); // Name to Blob, or to null while it loads.
const sounds = new SoundPlayer(new Audio());
let current = null; // The inner document: { frame, libraries, spent }.
let files = new Map(); // Those of the present card, by name.
let typed = ""; // The text in the present card's box. It outlives the inner document when the note is edited.
let showing = openDocument().then((first) => ((current = first).frame.style.visibility = "")); // While the page finds its card.

const mediaNames = (html) => [...html.matchAll(MEDIA_NAME)].map((match) => fileName(match[1], mediaBase)).filter((name) => name.includes("."));

function innerDocument() {
  return `<!doctype html><html lang="en"><meta charset="utf-8"><title>Card</title><base href="${mediaBase}">
    ${cardPolicy && `<meta http-equiv="Content-Security-Policy" content="${cardPolicy}">`}
    <style>${JSON.parse(document.getElementById("card-css").text)}</style><style id="note-type-css"></style>
    ${document.querySelector("script[type=importmap]").outerHTML}<script type="module">import "card";</script>
    <body class="card"><div id="qa" aria-live="polite"></div>`;
}

async function openDocument() {
  const frame = Object.assign(document.createElement("iframe"), { title: "Card", allow: "autoplay *" });
  frame.srcdoc = innerDocument();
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
  const added = message.libraries.filter((name) => librarySources.has(name) && !current.libraries.has(name));
  for (const name of added) current.libraries.add(name);
  const libraries = added.map((name) => librarySources.get(name));
  const notHandedOver = mediaNames(message.html).filter((name) => !message.files.has(name));
  // Under that policy WebKit lets the card load nothing, so its files must come from here.
  if (cardPolicy) await Promise.all(notHandedOver.filter((name) => !media.get(name)).map(loadMedia));
  if (message.side === "question") files = new Map();
  for (const name of notHandedOver) if (media.get(name)) files.set(name, media.get(name));
  for (const [name, blob] of message.files) files.set(name, CODE_TYPE.test(blob.type) ? { type: blob.type, text: await blob.text() } : blob);
  if (message.side === "question" && !message.keepsTyped) typed = "";
  current.frame.contentWindow.postMessage({ ...message, libraries, files, typed }, "*");
}

async function preload(cards) {
  const html = cards.join("");
  const wanted = new Set(mediaNames(html));
  for (const name of media.keys()) if (!wanted.has(name)) media.delete(name);
  for (const name of wanted) if (!media.has(name)) await loadMedia(name);
}

async function loadMedia(name) {
  if (!hasNetwork) return;
  media.set(name, null);
  try {
    const response = await fetch(mediaBase + encodeURIComponent(name));
    const fits = response.ok && Number(response.headers.get("Content-Length")) <= MAX_PRELOADED_BYTES && !CODE_TYPE.test(response.headers.get("Content-Type"));
    if (fits) media.set(name, await response.blob());
    else response.body?.cancel();
  } catch {
    media.delete(name); // The next preload tries again.
  }
}

function passKey(message) {
  showing = showing.then(() => current.frame.contentWindow.postMessage(message, "*"));
}

addEventListener("message", ({ source, data, ports }) => {
  if (source === parent) {
    if (data.type === "reset-sound") sounds.reset();
    else if (data.type === "library") librarySources.set(data.name, data.source);
    else if (data.type === "show") showing = showing.then(() => show(data)).catch(console.error);
    else if (data.type === "preload") preload(data.html);
    else if (data.type === "key") passKey(data);
    else current?.frame.contentWindow.postMessage(data, "*");
  } else if (source === window) {
    passKey(data);
  } else if (source === current?.frame.contentWindow) {
    if (data?.type === "play-sound") sounds.play(files.get(fileName(data.name, mediaBase)) ?? mediaBase + data.name, (status) => ports[0]?.postMessage(status));
    else if (data?.type === "typed") typed = String(data.text);
    else if (data?.type === "selected") parent.postMessage({ type: data.type, text: String(data.text), preceding: String(data.preceding) }, "*");
    else if (data?.type === "control-sound") sounds.control(data.action);
    else if (["reveal", "release", "link"].includes(data?.type)) parent.postMessage({ type: data.type, url: String(data.url) }, "*");
  }
});
// Keys arrive here until the card's box has the focus, which WebKit allows only after a first click or key press.
addEventListener("keydown", ({ key, ctrlKey, metaKey, altKey }) => {
  if (key === "Tab") return;
  const isShortcut = metaKey || (ctrlKey && !altKey); // Ctrl with Alt is AltGr, which types a character.
  // Browsers handle keys before waiting messages. As a message, the key comes after the card that it is meant for.
  postMessage({ type: "key", key, isShortcut }, "*");
});
parent.postMessage({ type: "ready" }, "*");
