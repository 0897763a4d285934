// One field of a note, as rich text or as HTML. Until it is typed in, its HTML is exactly what came.
import { element } from "../dom.js";
import { forEditing, forStoring, simplified } from "./markup.js";

// `execCommand` is the only way to change editable text that the browser's own undo knows of.
const command = (name, value) => document.execCommand(name, false, value);

export class Field {
  #mediaBase;
  #box;
  #source;
  #html;
  #range = null;

  /** `rich` is the cleaned HTML, or null if it can be edited only as source. */
  constructor({ name, rtl }, { html, original, rich, mediaBase }) {
    const dir = rtl ? "rtl" : "auto";
    Object.assign(this, { name, original });
    this.#html = html;
    this.#mediaBase = mediaBase;
    this.#box = element("div", { className: "rich", contentEditable: "true", role: "textbox", ariaMultiLine: "true", ariaLabel: name, dir });
    this.#source = element("textarea", { className: "code", rows: 4, spellcheck: false, ariaLabel: `${name} as HTML` });
    this.toggle = element("button", { type: "button", className: "quiet small", tabIndex: -1, ariaLabel: `HTML of ${name}`, title: "Show this field as HTML code (Ctrl+Shift+X)" }, "HTML");
    this.recordButton = element("button", { type: "button", className: "quiet small", tabIndex: -1, ariaLabel: `Record sound for ${name}`, title: "Record sound from the microphone (Alt+R)" }, "Record");
    const label = element("span", { className: "label", onclick: () => this.focus() }, name);
    this.element = element("div", { className: "field" }, element("div", { className: "row field-head" }, label, this.recordButton, this.toggle), this.#box, this.#source);

    this.#box.addEventListener("input", () => (this.#html = forStoring(this.#box.innerHTML)));
    this.#source.addEventListener("input", () => (this.#html = this.#source.value));
    this.#box.addEventListener("blur", () => (this.#range = this.#selection()?.cloneRange() ?? this.#range));
    this.#box.addEventListener("beforeinput", (event) => {
      const inList = this.#selection()?.startContainer.parentElement.closest("li") || this.#selection()?.startContainer.localName === "li";
      if (event.inputType === "insertParagraph" && !inList) event.preventDefault(), command("insertLineBreak");
    });
    this.showAs(rich);
  }

  get html() {
    return this.#html;
  }

  get rich() {
    return this.isSource ? null : forStoring(this.#box.innerHTML);
  }

  get isSource() {
    return this.#box.hidden;
  }

  /** Replaces the whole content, as if it had been typed. */
  set(html, rich) {
    this.#html = html;
    this.showAs(rich);
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  showAs(rich) {
    this.#box.hidden = rich === null;
    this.#source.hidden = rich !== null;
    this.toggle.ariaPressed = rich === null;
    this.#source.value = this.#html;
    this.#box.innerHTML = forEditing(rich ?? "", this.#mediaBase);
    this.#range = null;
  }

  focus() {
    if (this.isSource) return this.#source.focus();
    if (document.activeElement === this.#box) return;
    this.#box.focus();
    getSelection().selectAllChildren(this.#box);
    getSelection().collapseToEnd();
    if (this.#range) getSelection().removeAllRanges(), getSelection().addRange(this.#range);
  }

  format(name, value) {
    this.focus();
    if (!this.isSource) command(name, value);
  }

  /** `html` is ours, or has been through `simplified`. */
  insert(html) {
    this.focus();
    this.isSource ? command("insertText", html) : command("insertHTML", forEditing(html, this.#mediaBase));
  }

  paste(data) {
    const html = !this.isSource && data.getData("text/html");
    html ? this.insert(simplified(html)) : command("insertText", data.getData("text/plain"));
  }

  /** Puts text on both sides of the selection, or around the caret. */
  wrap(before, after) {
    this.focus();
    if (this.isSource) {
      const { selectionStart: start, selectionEnd: end, value } = this.#source;
      command("insertText", before + value.slice(start, end) + after);
      if (start === end) this.#source.setSelectionRange(start + before.length, start + before.length);
      return;
    }
    const selected = element("div", {}, this.#selection().cloneContents());
    if (selected.querySelector("li, div, p, td")) return this.#wrapAcrossBlocks(before, after);
    const isEmpty = !selected.innerHTML;
    // A double click may take the space after a word along.
    const [, lead, inner, trail] = (selected.children.length ? selected.innerHTML : selected.textContent).match(/^(\s*)([^]*?)(\s*)$/);
    command(selected.children.length ? "insertHTML" : "insertText", lead + before + inner + after + trail);
    if (isEmpty) for (const _ of after) getSelection().modify("move", "backward", "character");
  }

  /** A copy of such a selection has whole blocks where it began and ended inside them. */
  #wrapAcrossBlocks(before, after) {
    const start = this.#selection().cloneRange();
    getSelection().collapseToEnd();
    command("insertText", after);
    getSelection().collapse(start.startContainer, start.startOffset);
    command("insertText", before);
  }

  #selection() {
    const range = getSelection().rangeCount ? getSelection().getRangeAt(0) : null;
    return range && this.#box.contains(range.commonAncestorContainer) ? range : null;
  }
}
