// The table of cards: its rows, which are ticked, and the one that the keyboard is on.
import { FLAGS } from "../cards/marks.js";
import { $, $$, element } from "../dom.js";
import { CARD_COLUMN, shownColumns } from "./columns.js";

export class Table {
  ticked = new Set();
  allTicked = false; // Every match, on every page.
  unticked = new Set();
  cards = [];
  cursor = 0; // The index of the one row that Tab stops at.
  #listener;
  #lastTicked = 0;
  #openId;

  /** The listener has sort(order), open(card) and ticked(). */
  constructor(listener) {
    this.#listener = listener;
    $("#all").onchange = ({ target }) => this.tickAll(target.checked);
    // Firefox presses a button when Space comes up, and here Space ticks the row.
    $("#rows").addEventListener("keyup", (event) => event.key === " " && event.target.matches("button") && event.preventDefault());
  }

  get hasFocus() {
    return $("#rows").contains(document.activeElement);
  }

  draw(cards, order) {
    const [hadFocus, focusedOrder] = [this.hasFocus, document.activeElement.closest("[data-order]")?.dataset.order];
    const place = cards.findIndex((card) => card.id === this.cards[this.cursor]?.id);
    const columns = shownColumns(order);
    this.cards = cards;
    $("#columns").replaceChildren(element("td"), ...[CARD_COLUMN, ...columns].map((column) => this.#heading(column, order)));
    $("#rows").replaceChildren(...cards.map((card, index) => this.#row(card, index, columns)));
    this.#drawTicks();
    this.highlight(this.#openId);
    this.moveTo(place < 0 ? this.cursor : place, { focus: false });
    if (hadFocus) $("#rows [tabindex='0']")?.focus({ preventScroll: true });
    if (focusedOrder) $(`[data-order=${focusedOrder}] button`)?.focus();
  }

  highlight(cardId) {
    this.#openId = cardId;
    this.cards.forEach((card, index) => ($("#rows").rows[index].ariaCurrent = card.id === cardId ? "true" : null));
  }

  moveTo(index, { focus = true } = {}) {
    this.cursor = Math.max(0, Math.min(index, this.cards.length - 1));
    const buttons = $$("#rows button");
    buttons.forEach((button, place) => (button.tabIndex = place === this.cursor ? 0 : -1));
    if (!focus) return;
    buttons[this.cursor]?.focus({ preventScroll: true });
    $("#rows").rows[this.cursor]?.scrollIntoView({ block: "nearest" });
  }

  isTicked({ id }) {
    return this.allTicked ? !this.unticked.has(id) : this.ticked.has(id);
  }

  /** Forgets the ticks of the rows that an action has taken out of the results. */
  untickMissing(cards) {
    for (const { id } of this.cards) if (!cards.some((card) => card.id === id)) this.ticked.delete(id), this.unticked.delete(id);
  }

  tickAll(ticked) {
    this.allTicked = ticked;
    this.ticked.clear();
    this.unticked.clear();
    this.#drawTicks();
  }

  #heading({ title, order, className, help = "" }, sortedBy) {
    const ariaSort = { [order]: "ascending", [`-${order}`]: "descending" }[sortedBy] ?? null;
    const cell = element("th", { className, scope: "col", ariaSort }, element("button", { title: help, onclick: () => this.#listener.sort(order) }, title));
    cell.dataset.order = order;
    return cell;
  }

  #row(card, index, columns) {
    const text = card.text.replace(/\{\{c[\d,]+::(.*?)(?:::.*?)?\}\}/g, "[$1]") || "(empty)";
    const box = element("input", { type: "checkbox", tabIndex: -1, ariaLabel: `Select ${text}`, onclick: (event) => (this.tick(index, box.checked, event.shiftKey), this.moveTo(index)) });
    const flag = card.flag ? element("span", { className: `flag flag${card.flag}`, role: "img", ariaLabel: `${FLAGS[card.flag]} flag` }) : "";
    const name = element("button", { dir: "auto", title: text }, element("span", {}, flag, card.ord ? element("span", { className: "muted" }, `${card.template} · `) : "", text));
    const cell = ({ show, className, title, shortTitle = title }) => {
      const node = element("td", { className }, ...[show(card)].filter(Boolean));
      node.dataset.label = shortTitle;
      return node;
    };
    const onclick = (event) => {
      if (event.target.closest("td:first-child")) return;
      if (event.shiftKey || event.ctrlKey || event.metaKey) this.tick(index, event.shiftKey || !this.isTicked(card), event.shiftKey);
      else (this.#lastTicked = index), this.#listener.open(card);
      this.moveTo(index);
    };
    return element("tr", { className: card.suspended || card.buried ? "muted" : "", onclick }, element("td", {}, element("label", { className: "check" }, box)), element("th", { scope: "row" }, name), ...columns.map(cell));
  }

  tick(index, ticked, asRange) {
    const [marked, isMarked] = this.allTicked ? [this.unticked, !ticked] : [this.ticked, ticked];
    const ends = [asRange ? this.#lastTicked : index, index].sort((a, b) => a - b);
    for (const card of this.cards.slice(ends[0], ends[1] + 1)) isMarked ? marked.add(card.id) : marked.delete(card.id);
    this.#lastTicked = index;
    this.#drawTicks();
  }

  #drawTicks() {
    Object.assign($("#all"), { checked: this.allTicked && !this.unticked.size, indeterminate: this.ticked.size + this.unticked.size > 0 });
    $$("#rows input").forEach((box, index) => (box.checked = this.isTicked(this.cards[index])));
    this.#listener.ticked();
  }
}
