// Keeps a card's scripts in the card's own window, from which environment.js has removed WebRTC.
//
// A nested frame or a `javascript:` URL would give a script a new window, with WebRTC in it. Every such document
// inherits this one's policies, so a policy that lets no script start from markup leaves them without any. The
// card's <script> elements still run, because card.js creates them. Its inline handlers are compiled here.
// WebKit needs another way, which is in webkit-realms.js.

const POLICY = "script-src-elem 'strict-dynamic'; script-src-attr 'none'";
// From this version on, Chromium is known to obey the frame's Connection-Allowlist header, which blocks WebRTC.
const FIRST_SAFE_CHROMIUM = 156;
const isSafeChromium = Number(/Chrome\/(\d+)/.exec(navigator.userAgent)?.[1]) >= FIRST_SAFE_CHROMIUM;
// Every WebKit browser has this vendor, whatever its user agent says.
export const isWebKit = navigator.vendor.startsWith("Apple");
const usesPolicy = !isSafeChromium && !isWebKit;

/**
 * Runs code as one of the card's own scripts, and returns its script element.
 * @param {string} text
 */
function run(text) {
  const script = Object.assign(document.createElement("script"), { text });
  document.head.appendChild(script).remove();
  return script;
}

/**
 * Does what the browser would have done with an attribute such as `onclick`.
 * @param {Element} element
 * @param {string} name
 */
function compileHandler(element, name) {
  const source = element.getAttribute(name);
  if (source === null || !name.startsWith("on") || !(name in element)) return;
  // A handler sees the properties of its element, form and document as variables.
  const scopes = "with (document) with (this.form ?? {}) with (this)";
  const script = run(`document.currentScript.handler = function (event) { ${scopes} {${source}\n} }`);
  Reflect.set(element, name, Reflect.get(script, "handler"));
}

/**
 * Makes the inline handlers of an element and its descendants work, except those that a script has replaced.
 * @param {Element} root
 */
export function compileHandlers(root) {
  for (const element of usesPolicy ? [root, ...root.querySelectorAll("*")] : []) {
    for (const name of element.getAttributeNames()) {
      if (name.startsWith("on") && !Reflect.get(element, name)) compileHandler(element, name);
    }
  }
}

/** @param {MutationRecord[]} records */
function compileChanges(records) {
  for (const { target, attributeName, addedNodes } of records) {
    if (attributeName && target instanceof Element) compileHandler(target, attributeName);
    for (const node of addedNodes) if (node instanceof Element) compileHandlers(node);
  }
}

/** @param {MouseEvent} event */
function followScriptLink(event) {
  const link = event.target instanceof Element && event.target.closest("a[href]");
  if (event.defaultPrevented || !(link instanceof HTMLAnchorElement) || link.protocol !== "javascript:") return;
  event.preventDefault();
  run(link.href.slice(link.protocol.length).replace(/(%[\da-f]{2})+/gi, decodeURIComponent));
}

/** @param {string} content */
export function addPolicy(content) {
  const policy = { httpEquiv: "Content-Security-Policy", content };
  document.head.append(Object.assign(document.createElement("meta"), policy));
  addEventListener("click", followScriptLink);
}

if (usesPolicy) {
  addPolicy(POLICY);
  new MutationObserver(compileChanges).observe(document, { subtree: true, childList: true, attributes: true });
}
