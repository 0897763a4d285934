// Lets a card use the files that the page has handed over, in place of URLs that may be out of reach.

/** @typedef {Blob | {type: string, text: string}} HandedFile Scripts and style sheets come as text. */

const CSS_URL = /(url\(\s*|@import\s+(?=["']))(?:"([^"\n]+)"|'([^'\n]+)'|([^\s"'()]+))/gi;
const REVOKE_AFTER_MS = 5000; // The last card may still be loading its files.
/** @type {Map<string, HandedFile>} */
let files = new Map();
/** @type {Map<string, string>} */
const urls = new Map();
let areScriptsRedirected = false;

/**
 * Returns the name of the file that a URL means.
 * @param {string} reference
 * @param {string} base The URL of the media folder.
 */
export function fileName(reference, base) {
  const url = URL.canParse(reference, base) ? new URL(reference, base).href.split(/[?#]/)[0] : "";
  if (!url.startsWith(base)) return "";
  // Only valid escapes are decoded, because a style sheet may name "100%.png" as it is.
  const decode = (/** @type {string} */ escapes) => new TextDecoder().decode(Uint8Array.from(escapes.split("%").slice(1), (hex) => parseInt(hex, 16)));
  return url.slice(base.length).replace(/(%[\da-f]{2})+/gi, decode).normalize();
}

/** @param {Map<string, HandedFile>} handed By name. A file that the last card used too keeps its URL. */
export function useFiles(handed) {
  files = handed;
  for (const [name, url] of urls) {
    if (files.has(name) && url.startsWith("blob:")) continue;
    urls.delete(name);
    setTimeout(URL.revokeObjectURL, REVOKE_AFTER_MS, url);
  }
}

/**
 * Returns a URL that needs no network, or undefined if the file was not handed over.
 * @param {unknown} reference
 * @returns {string | undefined}
 */
export function storedUrl(reference) {
  const name = fileName(String(reference), document.baseURI);
  const file = files.get(name);
  if (!file || urls.has(name)) return urls.get(name);
  urls.set(name, ""); // A style sheet may import itself.
  if (file instanceof Blob) urls.set(name, URL.createObjectURL(file));
  // The frame's policy allows scripts and style sheets from data: URLs, but not from blob: URLs.
  else urls.set(name, `data:${file.type};charset=utf-8,${encodeURIComponent(file.type === "text/css" ? withStoredUrls(file.text) : file.text)}`);
  return urls.get(name);
}

/** @param {string} css */
export function withStoredUrls(css) {
  return css.replace(CSS_URL, (whole, start, ...quoted) => {
    const url = storedUrl(quoted[0] ?? quoted[1] ?? quoted[2]);
    return url ? `${start}"${url}"` : whole;
  });
}

/** @param {DocumentFragment | Element} root Its elements are pointed at the files that were handed over. */
export function pointAtStoredFiles(root) {
  const selector = "[src], link[href], style, [style], video[data-sound]";
  for (const node of [...(root instanceof Element && root.matches(selector) ? [root] : []), ...root.querySelectorAll(selector)]) {
    const source = node.getAttribute("src") ?? node.getAttribute("href") ?? node.getAttribute("data-sound");
    const url = source ? storedUrl(source) : undefined;
    if (node.matches("img")) {
      // Scripts and CSS still find the file's name in `src`.
      if (url) node.setAttribute("srcset", url);
      else if (node.getAttribute("srcset")?.startsWith("blob:")) node.removeAttribute("srcset");
    } else if (node.matches("video[data-sound]:not([src])")) node.setAttribute("src", url ?? source ?? "");
    else if (url && !node.matches("iframe")) node.setAttribute(node.matches("link") ? "href" : "src", url);
    const style = node.getAttribute("style");
    if (style && style !== withStoredUrls(style)) node.setAttribute("style", withStoredUrls(style));
    const css = node.matches("style") ? node.textContent : "";
    if (css && css !== withStoredUrls(css)) node.textContent = withStoredUrls(css);
  }
}

/** From now on, the usual ways in which a card's script loads a file lead to the files that were handed over. */
export function redirectScripts() {
  if (areScriptsRedirected) return;
  areScriptsRedirected = true;
  const redirected = (/** @type {any} */ url) => storedUrl(url) ?? url;
  const withUrlAt = (/** @type {number} */ place, /** @type {unknown[]} */ given) => given.map((each, index) => (index === place ? redirected(each) : each));
  window.fetch = new Proxy(fetch, { apply: (target, _, given) => Reflect.apply(target, window, withUrlAt(0, given)) });
  window.Audio = new Proxy(Audio, { construct: (target, given) => Reflect.construct(target, withUrlAt(0, given)) });
  const { prototype } = XMLHttpRequest;
  prototype.open = new Proxy(prototype.open, { apply: (target, request, given) => Reflect.apply(target, request, withUrlAt(1, given)) });
  for (const type of [HTMLScriptElement, HTMLMediaElement]) {
    const original = Object.getOwnPropertyDescriptor(type.prototype, "src");
    Object.defineProperty(type.prototype, "src", {
      ...original,
      set(url) {
        original?.set?.call(this, redirected(url));
      },
    });
  }
  const observer = new MutationObserver((changes) => {
    const nodes = changes.flatMap((change) => (change.type === "attributes" ? [change.target] : [...change.addedNodes]));
    for (const node of nodes) if (node instanceof Element) pointAtStoredFiles(node);
  });
  observer.observe(document.documentElement, { subtree: true, childList: true, attributeFilter: ["src"] });
}
