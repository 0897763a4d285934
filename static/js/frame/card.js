// Runs inside a card's own document: puts a side in place and brings it to life.
import { embedOwnPages } from "embedded";
import { addPolicy, compileHandlers, isWebKit } from "realms";
import { policyAgainstScriptUrls, sandboxNestedFrames } from "webkit-realms";
import { drawMasks } from "occlusion";
import { control, playSide, playOne } from "players";
import "selection";
import { pointAtStoredFiles, redirectScripts, storedUrl, useFiles, withStoredUrls } from "stored-files";
import { showComparison } from "typed";
import { runHooks, tell } from "environment";

const LONG_TEXT = 280;
const qa = document.getElementById("qa");
const scriptsRun = new Set();
let typedText = "";
let earlyKeys = "";

if (isWebKit) {
  sandboxNestedFrames();
  addPolicy(policyAgainstScriptUrls());
}

function applyTheme(night) {
  document.documentElement.classList.toggle("night-mode", night);
  for (const name of ["nightMode", "night_mode"]) document.body.classList.toggle(name, night);
}

function addScript(source) {
  document.head.append(Object.assign(document.createElement("script"), { textContent: source }));
}

/** Scripts that arrive through innerHTML are inert, so each is replaced by a live copy, in order. */
async function runScripts() {
  for (const inert of qa.querySelectorAll("script")) {
    const script = document.createElement("script");
    for (const { name, value } of inert.attributes) script.setAttribute(name, value);
    // FrontSide repeats the question's scripts, and a top-level `const` may be declared only once.
    const repeated = scriptsRun.has(inert.text) && /^(text\/javascript)?$/.test(inert.type);
    script.text = repeated ? `{${inert.text}\n}` : inert.text;
    scriptsRun.add(inert.text);
    const loaded = script.src && new Promise((resolve) => (script.onload = script.onerror = resolve));
    inert.replaceWith(script);
    if (loaded) await loaded;
  }
}

async function show({ html, side, ord, css, night, autoplay, takesFocus, libraries, files, isOffline, typed }) {
  control("stop");
  useFiles(files);
  if (isOffline) redirectScripts();
  if (side === "question") {
    typedText = earlyKeys = typed;
    document.body.className = `card card${ord + 1}`;
    scrollTo(0, 0);
  }
  if (side === "answer") typedText = qa.querySelector("input#typeans")?.value ?? typedText;
  const style = document.getElementById("note-type-css");
  if (style.textContent !== withStoredUrls(css)) style.textContent = withStoredUrls(css);
  applyTheme(night);
  libraries.forEach(addScript);

  const template = Object.assign(document.createElement("template"), { innerHTML: html });
  pointAtStoredFiles(template.content);
  embedOwnPages(template.content, storedUrl);
  window.MathJax.typesetClear?.();
  qa.replaceChildren(template.content);
  compileHandlers(qa);
  if (side === "question") document.documentElement.classList.toggle("long", qa.innerText.length > LONG_TEXT);
  if (side === "question") for (const box of qa.querySelectorAll("input#typeans")) box.value = typed;
  for (const place of qa.querySelectorAll("code#typeans")) showComparison(place, typedText);
  drawMasks();
  await runScripts();
  runHooks("onUpdateHook");
  if (autoplay) playSide(qa);
  if (takesFocus) qa.querySelector("input#typeans")?.focus();
  await window.MathJax.startup.promise;
  await window.MathJax.typesetPromise?.([qa]);
  const answer = document.getElementById("answer");
  if (answer?.getBoundingClientRect().top > innerHeight * 0.75) answer.scrollIntoView();
  runHooks("onShownHook");
}

// A frame that was hidden until just now has no layout yet, so nothing in it counts as visible.
const answerBox = () => [...qa.querySelectorAll("input#typeans")].find((box) => box.getClientRects().length || !qa.getClientRects().length);
const isTyping = (target) => target.isContentEditable || target.matches("input, textarea, select");

// Capturing, and on the window: a link that got through would take the card's document away.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href]");
  if (link && link.protocol !== "javascript:") {
    event.preventDefault();
    if (link.matches(".replay-button")) playOne(link);
    else if (link.matches("[data-hint]")) {
      link.style.display = "none";
      link.nextElementSibling.style.display = "block";
    } else tell("link", { url: link.href });
  }
  // Keys reach the page only while it has the focus. `detail` is 0 if the click came from the keyboard.
  if (!event.detail || isTyping(event.target) || !getSelection().isCollapsed) return;
  if (answerBox()) answerBox().focus(); // For example after a click on a play button.
  else tell("release");
}, true);

addEventListener("keydown", (event) => {
  if (event.isComposing || event.keyCode === 229) return; // This Enter belongs to the input method.
  const onControl = event.target.matches("a, button, summary, video, audio");
  if (event.key === "Enter" && event.target.matches("input#typeans")) {
    tell("release");
    tell("reveal");
  } else if (!isTyping(event.target) && /^\S$/u.test(event.key) && !event.ctrlKey && !event.metaKey && answerBox()) {
    // The box has not got the focus yet. The page would take the next letters for shortcuts.
    event.preventDefault();
    earlyKeys = answerBox().value;
    takeKey({ key: event.key });
  } else if (event.key === "Escape" || (!isTyping(event.target) && /^\w$/.test(event.key) && !event.ctrlKey && !event.metaKey)) {
    tell("release");
  } else if ([" ", "Enter"].includes(event.key) && !isTyping(event.target) && !onControl) {
    event.preventDefault();
    tell("release");
    tell("reveal");
  }
});

addEventListener("input", ({ target }) => target.matches("input#typeans") && tell("typed", { text: target.value }));

/** A key that the outer frame got in place of this document. */
function takeKey({ key, isShortcut }) {
  const box = answerBox();
  const target = box ?? document.body;
  target.focus(); // WebKit may still refuse. Then the next key comes this way too.
  if (isShortcut) return;
  if (target === box && [...key].length === 1) {
    // Later keys may have reached the box directly in the meantime, and this one belongs before them.
    target.setRangeText(key, earlyKeys.length, earlyKeys.length);
    target.setSelectionRange(target.value.length, target.value.length);
    earlyKeys += key;
    tell("typed", { text: box.value });
  } else target.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent) return;
  if (data.type === "show") show(data);
  else if (data.type === "key") takeKey(data);
  else if (data.type === "theme") applyTheme(data.night);
  else if (data.type === "player") data.action === "replay" ? playSide(qa, data) : control(data.action);
});
