// Runs the page's keys, and lists them.
import { $, element } from "../dom.js";
import { keyName } from "../keys.js";

/**
 * A shortcut without `run` is only listed, because the control that has the focus handles it.
 * @typedef {{label: string, keys?: string[], run?: (event: KeyboardEvent) => unknown, whileTyping?: boolean}} Shortcut
 * @typedef {Record<string, Shortcut[]>} Groups
 */

/** @type {Record<string, string>} */
const SYMBOLS = { ArrowDown: "↓", ArrowUp: "↑", ArrowLeft: "←", ArrowRight: "→", Escape: "Esc" };

/** @param {Groups} groups */
export function listenForKeys(groups) {
  addEventListener("keydown", (event) => {
    const target = /** @type {HTMLElement} */ (event.target);
    if (event.defaultPrevented || event.isComposing || $("dialog[open]:not(#detail)") || target.matches("select")) return;
    const name = keyName(event);
    const isTyping = target.isContentEditable || target.matches("input:not([type=checkbox]), textarea");
    // Enter and Space press the button that has the focus, unless that is a row of the table.
    if (["Enter", "Space"].includes(name) && !target.matches("#rows button")) return;
    const shortcut = Object.values(groups).flat().find(({ keys, run, whileTyping }) => run && keys?.includes(name) && (whileTyping || !isTyping));
    if (!shortcut) return;
    event.preventDefault();
    shortcut.run?.(event);
  });
}

/** @param {Groups} groups */
export function showKeys(groups) {
  /** @param {string} name */
  const key = (name) => element("kbd", {}, name.replace(/\w+$/, (last) => SYMBOLS[last] ?? last.replace(/^.$/, (letter) => letter.toUpperCase())));
  /** @param {Shortcut} shortcut */
  const line = ({ label, keys = [] }) => element("div", {}, element("dt", {}, label), element("dd", {}, ...keys.map(key)));
  const group = (/** @type {[string, Shortcut[]]} */ [title, shortcuts]) =>
    element("section", {}, element("h3", {}, title), element("dl", {}, ...shortcuts.filter(({ keys }) => keys).map(line)));
  $("#key-list").replaceChildren(...Object.entries(groups).map(group));
  $("#keys-dialog").showModal();
}
