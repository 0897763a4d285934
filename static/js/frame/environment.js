// The globals that card templates expect to find, as far as they can be given safely.
import { drawMasks } from "occlusion";

export const tell = (type, details) => parent.postMessage({ type, ...details }, "*");

export function runHooks(name) {
  for (const hook of window[name].splice(0)) hook();
}

/** The real storages throw in a sandbox. This one lasts from the question to the answer. */
function memoryStorage() {
  const methods = {
    getItem(key) { return Object.hasOwn(this, key) ? String(this[key]) : null; },
    setItem(key, value) { this[key] = String(value); },
    removeItem(key) { delete this[key]; },
    clear() { for (const key of Object.keys(this)) delete this[key]; },
    key(index) { return Object.keys(this)[index] ?? null; },
    get length() { return Object.keys(this).length; },
  };
  return Object.create(methods);
}

for (const name of ["sessionStorage", "localStorage"]) Object.defineProperty(window, name, { value: memoryStorage() });
Object.defineProperty(document, "cookie", { value: "", writable: true });
// No content security policy covers these.
for (const name of ["RTCPeerConnection", "webkitRTCPeerConnection"]) delete window[name];

Object.assign(window, {
  onUpdateHook: [],
  onShownHook: [],
  anki: { imageOcclusion: { setup: drawMasks }, setupImageCloze: drawMasks },
  pycmd: (command) => command === "ans" && tell("reveal"),
  MathJax: {
    tex: { displayMath: [["\\[", "\\]"]], processEscapes: false, processEnvironments: false, processRefs: false },
    options: { enableMenu: false },
    startup: { typeset: false },
  },
});
