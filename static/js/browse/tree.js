// The tree of things to search by. Only the rows that show are built, since there may be thousands.
import { api } from "../api.js";
import { $, element, store, stored, toast } from "../dom.js";
import { counted } from "../format.js";
import { filter, pathTo, ROWS_AT_ONCE, rowsOf } from "./outline.js";
import { loadSearches } from "./saved-searches.js";
import { OPEN_AT_FIRST, sections } from "./sections.js";

const place = `open-branches:${$("#search").dataset.user}`;
const [list, box] = [$("#tree"), $("#tree-filter")];
const keyOf = ({ entry, notShown }) => (notShown ? `more:${entry.key}` : entry.key);
const number = (value) => value.toLocaleString("en");

export class Tree {
  #listener;
  #counts;
  #searches = [];
  #roots = [];
  #rows = [];
  #open = new Set(stored(place, OPEN_AT_FIRST));
  #limits = new Map();
  #found = null;
  #openWhileFiltering; // Filtering opens branches of its own, and leaves the learner's as they were.
  #search = "";
  #cursor; // The key of the one row that Tab stops at.
  #requests = 0;

  /** The listener has choose(entry, event) and manage(savedSearch). */
  constructor(listener) {
    this.#listener = listener;
    list.addEventListener("click", (event) => this.#click(event));
    list.addEventListener("keydown", (event) => this.#press(event));
    box.addEventListener("input", () => (this.#filter(), this.#draw(), (list.parentElement.scrollTop = 0)));
    box.addEventListener("keydown", (event) => {
      const first = this.#rows.findIndex((row) => row.isMatch);
      if (event.key === "ArrowDown") event.preventDefault(), this.#focus(Math.max(first, 0));
      if (event.key === "Enter" && first >= 0) event.preventDefault(), this.#focus(first), this.#choose(this.#rows[first], event);
    });
  }

  async load() {
    const request = ++this.#requests;
    try {
      const [counts] = await Promise.all([api("GET", "cards/counts/"), this.#counts || this.loadSearches()]);
      if (request !== this.#requests) return;
      const isFirst = !this.#counts;
      this.#counts = counts;
      this.#build();
      if (isFirst) this.#reveal();
    } catch (error) {
      toast(`Your decks and tags could not be loaded. ${error.message}`);
    }
  }

  async loadSearches() {
    this.#searches = await loadSearches();
    if (this.#counts) this.#build();
  }

  /** Marks the entry that has this search, and opens the branches above it. */
  mark(search) {
    if (this.#search !== (this.#search = search.trim().toLowerCase()) && this.#counts) this.#reveal();
  }

  get #opened() {
    return this.#found ? this.#openWhileFiltering : this.#open;
  }

  #build() {
    const before = this.#found && [this.#found.above, this.#openWhileFiltering];
    this.#roots = sections(this.#counts, this.#searches);
    this.#filter();
    if (before && this.#found) this.#openWhileFiltering = new Set([...before[1], ...[...this.#found.above].filter((key) => !before[0].has(key))]);
    this.#draw();
  }

  #filter() {
    this.#found = box.value.trim() ? filter(this.#roots, box.value) : null;
    this.#openWhileFiltering = new Set(this.#found?.above);
  }

  #reveal() {
    const isCurrent = ({ entry }) => entry.search?.toLowerCase() === this.#search;
    const path = this.#rows.some((row) => row.entry.saved && isCurrent(row)) ? [] : pathTo(this.#roots, this.#search);
    const isShown = !this.#found && this.#rows.some(isCurrent);
    if (!isShown) {
      path.slice(0, -1).forEach((entry, depth) => {
        this.#open.add(entry.key);
        this.#limits.set(entry.key, Math.max(this.#limits.get(entry.key) ?? ROWS_AT_ONCE, entry.children.indexOf(path[depth + 1]) + 1));
      });
    }
    this.#draw();
    if (!list.contains(document.activeElement)) $("[aria-selected=true]", list)?.scrollIntoView({ block: "nearest" });
  }

  #draw() {
    const hadFocus = list.contains(document.activeElement);
    const found = this.#found;
    this.#rows = rowsOf(this.#roots, { open: this.#opened, limits: this.#limits, found });
    list.replaceChildren(...this.#rows.map((row) => this.#item(row)));
    list.hidden = !this.#rows.length;
    const stop = list.children[Math.max(0, this.#rows.findIndex((row) => keyOf(row) === this.#cursor))];
    if (stop) stop.tabIndex = 0;
    if (hadFocus) stop?.focus({ preventScroll: true });
    const remark = found?.count > ROWS_AT_ONCE ? `These are the first ${ROWS_AT_ONCE} of ${number(found.count)} matches. Type more to narrow them down.` : "";
    $("#tree-remark").textContent = found?.count === 0 ? "No deck or tag has that name." : remark;
    $("#tree-legend").hidden = !this.#rows.some(({ entry }) => entry.suspended);
  }

  #item({ entry, level, place, siblings, isOpen, isMatch, notShown }) {
    const item = element("div", { role: "treeitem", tabIndex: -1, ariaLevel: level, ariaPosInSet: place, ariaSetSize: siblings, ariaExpanded: isOpen ?? null });
    item.style.setProperty("--depth", Math.max(0, level - 2));
    item.append(element("span", { className: "branch" }));
    if (notShown) return item.append(element("span", { className: "entry show-more" }, `Show more (${number(notShown)} left)`)), item;

    const { label, search, cards, suspended, saved, help, className = "" } = entry;
    const size = cards === undefined ? "" : counted(cards, "card") + (suspended ? `, ${number(suspended)} suspended` : "");
    Object.assign(item, { ariaLabel: size ? `${label}, ${size}` : label, title: help ?? (size && `${label}: ${size}`), ariaSelected: search?.toLowerCase() === this.#search });
    item.classList.toggle("heading", search === undefined);
    item.classList.toggle("match", Boolean(isMatch));
    item.append(element("span", { className: `entry ${className}` }, label));
    if (size) item.append(element("span", { className: "count" }, suspended ? `${number(cards - suspended)}/${number(cards)}` : number(cards)));
    if (saved) item.append(element("button", { className: "quiet", tabIndex: -1, ariaLabel: `Change the saved search ${label}` }, $("#actions .icon").cloneNode(true)));
    return item;
  }

  #focus(index) {
    const row = this.#rows[index];
    if (!row) return;
    this.#cursor = keyOf(row);
    for (const [place, item] of [...list.children].entries()) if (item.tabIndex !== (place === index ? 0 : -1)) item.tabIndex = place === index ? 0 : -1;
    list.children[index].focus();
  }

  #toggle({ entry }) {
    if (!this.#opened.delete(entry.key)) this.#opened.add(entry.key);
    store(place, [...this.#open]);
    this.#draw();
  }

  #choose(row, event) {
    if (row.notShown) {
      const index = this.#rows.indexOf(row);
      this.#limits.set(row.entry.key, row.place - 1 + ROWS_AT_ONCE);
      this.#draw();
      this.#focus(index);
    } else if (row.entry.search === undefined) this.#toggle(row);
    else this.#listener.choose(row.entry, event);
  }

  #indexAt(target) {
    return [...list.children].indexOf(target.closest("[role=treeitem]"));
  }

  #click(event) {
    const index = this.#indexAt(event.target);
    const row = this.#rows[index];
    if (!row) return;
    this.#focus(index);
    if (event.target.closest("button")) this.#listener.manage(row.entry.saved);
    else if (event.target.matches(".branch") && row.isOpen !== undefined) this.#toggle(row);
    else this.#choose(row, event);
  }

  #press(event) {
    const index = this.#indexAt(event.target);
    const row = this.#rows[index];
    const run = {
      ArrowDown: () => this.#focus(index + 1),
      ArrowUp: () => (index ? this.#focus(index - 1) : box.focus()),
      ArrowRight: () => (row.isOpen ? this.#focus(index + 1) : row.isOpen === false && this.#toggle(row)),
      ArrowLeft: () => (row.isOpen ? this.#toggle(row) : this.#focus(this.#rows.findLastIndex((each, place) => place < index && each.level < row.level))),
      Home: () => this.#focus(0),
      End: () => this.#focus(this.#rows.length - 1),
      Enter: () => this.#choose(row, event),
      " ": () => this.#choose(row, event),
      F2: () => row.entry.saved && this.#listener.manage(row.entry.saved),
    }[event.key];
    if (row && run && !(event.altKey && event.key.startsWith("Arrow"))) event.preventDefault(), run();
  }
}
