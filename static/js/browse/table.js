// The table of cards: its columns, and which rows are ticked.
import { FLAGS } from "../cards/marks.js";
import { $, $$, element } from "../dom.js";
import { day, interval } from "../format.js";

const timeZone = $("#search").dataset.zone;

function due(card) {
  if (card.suspended || card.buried) return card.suspended ? "Suspended" : "Buried";
  if (card.state === "reading") return "Reading";
  if (!card.due) return card.new_position === null ? "New" : `New #${card.new_position}`;
  return card.due.includes("T") ? new Date(card.due).toLocaleString(undefined, { dateStyle: "short", timeStyle: "short", timeZone }) : day(card.due);
}

const ifKnown = (value, format) => (value === null ? "" : format(value));
const COLUMNS = [
  { title: "Due", order: "due", show: due },
  { title: "Recall", order: "retrievability", show: (card) => ifKnown(card.retrievability, (value) => `${Math.round(100 * value)}%`) },
  { title: "Stability", order: "stability", show: (card) => ifKnown(card.stability, (days) => interval(days * 86400)) },
  { title: "Difficulty", order: "difficulty", show: (card) => ifKnown(card.difficulty, (value) => value.toFixed(1)) },
  { title: "Interval", order: "interval", show: (card) => (card.interval_days ? interval(card.interval_days * 86400) : "") },
  { title: "Lapses", order: "lapses", show: (card) => card.lapses },
  { title: "Deck", order: "deck", className: "name", show: (card) => card.deck_name.split("::").at(-1) },
  { title: "Added", order: "created", show: (card) => new Date(card.created).toLocaleDateString(undefined, { dateStyle: "medium", timeZone }) },
];

export class Table {
  ticked = new Set();
  allTicked = false; // Every match, on every page.
  unticked = new Set();
  cards = [];
  #listener;
  #lastTicked = 0;

  /** The listener has sort(order), open(card) and ticked(). */
  constructor(listener) {
    this.#listener = listener;
    const all = element("input", { type: "checkbox", id: "all", ariaLabel: "Select all matches", onchange: () => this.tickAll(all.checked) });
    const heading = ({ title, order, className = "number" }) => {
      const cell = element("th", { className, scope: "col" }, element("button", { onclick: () => listener.sort(order) }, title));
      cell.dataset.order = order;
      return cell;
    };
    $("#columns").append(element("td", {}, all), ...[{ title: "Note", order: "text", className: "" }, ...COLUMNS].map(heading));
    $("#rows").addEventListener("keydown", (event) => {
      const row = event.target.closest("tr");
      const next = { ArrowDown: row.nextElementSibling, ArrowUp: row.previousElementSibling }[event.key];
      if (next) event.preventDefault(), $("button", next).focus(), $("button", next).click();
    });
  }

  draw(cards, order) {
    this.cards = cards;
    for (const cell of $$("[data-order]")) cell.ariaSort = { [cell.dataset.order]: "ascending", [`-${cell.dataset.order}`]: "descending" }[order] ?? null;
    $("#rows").replaceChildren(...cards.map((card, index) => this.#row(card, index)));
    this.#drawTicks();
  }

  highlight(cardId) {
    this.cards.forEach((card, index) => ($("#rows").rows[index].ariaCurrent = card.id === cardId ? "true" : null));
  }

  tickAll(ticked) {
    this.allTicked = ticked;
    this.ticked.clear();
    this.unticked.clear();
    this.#drawTicks();
  }

  #row(card, index) {
    const text = card.text || "(empty)";
    const box = element("input", { type: "checkbox", ariaLabel: `Select ${text}`, onclick: (event) => this.#tick(index, box.checked, event.shiftKey) });
    const flag = card.flag ? element("span", { className: `flag flag${card.flag}`, role: "img", ariaLabel: `${FLAGS[card.flag]} flag` }) : "";
    const name = element("button", { dir: "auto", title: text }, flag, card.ord ? element("span", { className: "muted" }, `${card.template} · `) : "", text);
    const cells = COLUMNS.map(({ show, className = "number" }) => element("td", { className }, String(show(card))));
    const onclick = (event) => event.target.closest("td:first-child") || this.#listener.open(card);
    return element("tr", { className: card.suspended || card.buried ? "muted" : "", onclick }, element("td", {}, box), element("th", { scope: "row" }, name), ...cells);
  }

  #tick(index, ticked, asRange) {
    const [marked, isMarked] = this.allTicked ? [this.unticked, !ticked] : [this.ticked, ticked];
    const ends = [asRange ? this.#lastTicked : index, index].sort((a, b) => a - b);
    for (const card of this.cards.slice(ends[0], ends[1] + 1)) isMarked ? marked.add(card.id) : marked.delete(card.id);
    this.#lastTicked = index;
    this.#drawTicks();
  }

  #drawTicks() {
    Object.assign($("#all"), { checked: this.allTicked && !this.unticked.size, indeterminate: this.ticked.size + this.unticked.size > 0 });
    $$("#rows input").forEach((box, index) => (box.checked = this.allTicked ? !this.unticked.has(this.cards[index].id) : this.ticked.has(this.cards[index].id)));
    this.#listener.ticked();
  }
}
