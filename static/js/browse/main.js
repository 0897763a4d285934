// The card browser. The search, order and page are kept in the address.
import { api } from "../api.js";
import { showInfo, showMenu } from "../cards/dialogs.js";
import { $, element, pageData, showProblem, toast } from "../dom.js";
import { Draft } from "../drafts.js";
import { counted } from "../format.js";
import { uuid } from "../ids.js";
import { cardActions } from "./actions.js";
import { describeChange, requestChange } from "./changes.js";
import { chooseColumns, chooseOrder, USUAL_ORDER } from "./columns.js";
import { Detail } from "./detail.js";
import { combine } from "./outline.js";
import { saveSearch, showSearchMenu } from "./saved-searches.js";
import { listenForKeys, showKeys } from "./shortcuts.js";
import { Table } from "./table.js";
import { Tree } from "./tree.js";

const PAGE_SIZE = 100;
const decks = pageData("decks");
const isWide = matchMedia("(min-width: 64.01rem)");
const keptUndos = new Draft(`undos:${$("#search").dataset.user}`);
const undoable = keptUndos.read() ?? [];
let isUndoing = false;
let isActing = false;
let shown = { q: "", order: USUAL_ORDER, page: 1, count: 0 }; // Actions apply to this, not to what is being typed.
let asked = shown; // The list will show this once its request has been answered.
let requests = 0;

const sort = (order) => go({ order: shown.order === order ? `-${order}` : order, page: 1 });
const table = new Table({ sort, open: (card) => detail.show(card), ticked: drawSummary });
const detail = new Detail(isWide, {
  chosen: (card) => (table.highlight(card?.id), drawSummary()),
  closed: () => table.moveTo(table.cursor),
  edited: (note) => void changed({ id: note.change, label: "Saved the note" }),
});
const tree = new Tree({
  choose: ({ search, saved }, event) => {
    $("#filters-dialog").close();
    if (search === shown.q) table.tickAll(false), detail.show(null); // The buttons then apply to all of its cards again.
    go({ q: combine(asked.q, search, event), page: 1, ...(saved && { order: saved.order || USUAL_ORDER }) });
  },
  manage: (saved) => showSearchMenu(saved, shown, () => tree.loadSearches()),
});

const addressOf = ({ q, order, page }) => `?${new URLSearchParams({ q, order, page })}`;
const inAddress = () => ({ q: "", order: USUAL_ORDER, page: 1, ...Object.fromEntries(new URLSearchParams(location.search)) });
const isSearching = () => asked.q !== shown.q;

/** Shows other results, or the same ones afresh. Returns whether they are showing. */
async function go(wanted, { remember = true } = {}) {
  const { q, order, page } = (asked = { ...asked, ...wanted });
  const request = ++requests;
  if ("q" in wanted) $("#q").value = q;
  drawSummary();
  try {
    const { results, count } = await api("GET", `cards/${addressOf(asked)}&page_size=${PAGE_SIZE}`);
    if (request !== requests) return false;
    const [isNewSearch, isNewList] = [isSearching(), addressOf(asked) !== addressOf(shown)];
    asked = shown = { q, order, page: Number(page), count };
    if (addressOf(shown) !== addressOf(inAddress())) history[remember ? "pushState" : "replaceState"](null, "", addressOf(shown));
    if (isNewSearch) table.tickAll(false), detail.show(null);
    if (!isNewList) table.untickMissing(results);
    table.draw(results, order);
    if (isNewList) table.moveTo(0, { focus: table.hasFocus }), $("#list").scrollTo(0, 0), scrollTo(0, 0);
    tree.mark(q);
    $("#nothing").hidden = count > 0;
    showProblem($("#search-problem"), null);
    return true;
  } catch (error) {
    if (request !== requests) return false;
    // The page has emptied, or the address names an order that does not exist.
    if (error.status === 404 && Number(page) !== 1) return go({ page: 1 }, { remember: false });
    if (error.reply?.order) return go({ order: USUAL_ORDER }, { remember: false });
    asked = shown;
    drawSummary();
    pointAt(error, q);
    return false;
  }
}

function pointAt(error, q) {
  showProblem($("#search-problem"), error);
  const { start, end } = error.reply ?? {};
  if (start === undefined) return;
  const [before, wrong, after] = [[0, start], [start, end], [end]].map((ends) => [...q].slice(...ends).join(""));
  $("#search-problem").append(element("code", { className: "secret" }, before.slice(-40), element("mark", {}, wrong), after.slice(0, 40)));
  $("#q").focus();
  $("#q").setSelectionRange(before.length, before.length + wrong.length);
}

function drawSummary() {
  const ticked = table.allTicked ? shown.count - table.unticked.size : table.ticked.size;
  const pages = Math.ceil(shown.count / PAGE_SIZE);
  const summary = counted(shown.count, "card") + (ticked ? `, ${ticked.toLocaleString("en")} selected` : "");
  if (asked === shown && $("#summary").textContent !== summary) $("#summary").textContent = summary;
  $("#list").ariaBusy = asked !== shown;
  $("#scope").textContent = target().what;
  $("#action-bar").hidden = !shown.count;
  // While another search loads, a click meant for its results would change the cards of the last one.
  for (const button of $("#action-bar").querySelectorAll("button")) button.disabled = isSearching() || (table.allTicked && ticked <= 0);
  const { rows, isEverything } = target();
  $("#suspend").disabled ||= Boolean(isEverything) && !shown.q.trim(); // One stray tap must not hide the whole collection.
  $("#unsuspend").classList.toggle("primary", 2 * rows.filter((card) => card.suspended).length > rows.length);
  const matches = table.unticked.size ? `${shown.q.trim() && `(${shown.q})`} -cid:${[...table.unticked]}` : shown.q;
  $("#practise").href = `/practice/?${new URLSearchParams({ q: table.ticked.size ? `cid:${[...table.ticked]}` : matches })}`;
  $("#plan-exam").href = `/plans/?${new URLSearchParams({ q: shown.q })}#exam`;
  $("#paging").hidden = pages < 2;
  $("#paging span").textContent = `Page ${shown.page} of ${pages}`;
  $("#previous").disabled = shown.page === 1;
  $("#next").disabled = shown.page >= pages;
}

/** The ticked cards; without any, the one that is open; without that, all matches. `rows` are those on this page. */
function target(open = detail.card) {
  const rows = table.cards.filter((card) => table.isTicked(card));
  if (table.unticked.size) return { what: counted(shown.count - table.unticked.size, "selected card"), cards: { q: shown.q, except_cards: [...table.unticked] }, rows };
  if (table.ticked.size) return { what: counted(table.ticked.size, "selected card"), cards: { cards: [...table.ticked] }, rows };
  if (open && !table.allTicked) return { what: "This card", cards: { cards: [open.id] }, rows: table.cards.filter(({ id }) => id === open.id) };
  return { what: shown.count === 1 ? "This card" : `All ${counted(shown.count, "card")}`, cards: { q: shown.q }, rows: table.cards, isEverything: !table.allTicked };
}

const say = (text) => Object.assign($("#outcome"), { hidden: !text, textContent: text });

function keepUndos() {
  keptUndos.write(undoable);
  $("#undo").disabled = !undoable.length;
}

async function changed(change) {
  const canUndo = !change.undone && change.count !== 0;
  if (canUndo) undoable.push(change.id);
  keepUndos();
  await go({});
  tree.load();
  say(change.left ? describeChange(change) : "");
  change.left ? toast() : toast(describeChange(change), ...(canUndo ? [element("button", { className: "link", onclick: undo }, "Undo")] : []));
}

/** Loads the open note again, since an action may have changed it. If its card has left the list, the next one opens. */
async function reopen(wasListed) {
  if (!detail.card) return;
  const listed = table.cards.find(({ id }) => id === detail.card.id);
  await detail.show(listed ?? ((wasListed && table.cards[table.cursor]) || null));
}

const isOpenCardListed = () => table.cards.some(({ id }) => id === detail.card?.id);

async function undo() {
  if (isUndoing || !(await detail.save()) || !undoable.length || isUndoing) return;
  const [id, wasListed] = [undoable.at(-1), isOpenCardListed()];
  const forget = () => (undoable.splice(undoable.indexOf(id), 1), keepUndos());
  isUndoing = true;
  const change = await requestChange(`changes/${id}/undo/`, undefined, say).catch((error) => {
    if ([404, 409].includes(error.status)) forget();
    say(error.message);
  });
  isUndoing = false;
  if (change) forget(), await changed(change), await reopen(wasListed);
}

/** Returns the menu's items for these cards. Trying an action again after a lost reply applies it once. */
function actionsOn({ what, cards }) {
  const keys = {};
  return cardActions(decks, async (body) => {
    if (isActing) throw new Error("The last action is still running. Try again when it has finished.");
    const key = (keys[JSON.stringify(body)] ??= uuid());
    const showProgress = (text) => ($("dialog[open]:not(#detail)") ? toast(text) : say(text));
    isActing = true;
    try {
      if (!(await detail.save())) throw new Error("Your changes to the open note are not saved yet. Save them or discard them first.");
      toast("Working…");
      const wasListed = isOpenCardListed();
      const change = await requestChange("cards/bulk/", { ...body, ...cards, key }, showProgress).finally(() => say(""));
      if (body.action === "delete") table.tickAll(false);
      await changed(change);
      reopen(wasListed);
    } finally {
      isActing = false;
    }
  }, { what, cards });
}

const runAction = (label, chosen) => actionsOn(chosen).find((action) => action.label === label).run();
const showActions = (chosen) => showMenu(chosen.what, actionsOn(chosen));
const cardAtCursor = () => (table.hasFocus ? table.cards[table.cursor] : detail.card);

/** A stray key must not change a whole collection, so a key needs cards that were chosen. */
const withChosen = (run) => () => {
  const chosen = target(cardAtCursor());
  if (isSearching() || !shown.count) return;
  chosen.isEverything ? toast("Choose a card first, or press Ctrl+A to select all of them.") : run(chosen);
};

/** Moves to another row, on the next or previous page if need be. */
async function step(distance, { selecting = false, editing = false } = {}) {
  let index = table.hasFocus || detail.card ? table.cursor + distance : table.cursor;
  if (!table.cards.length) return;
  if (selecting) table.tick(table.cursor, true);
  if (!table.cards[index]) {
    if (asked !== shown || $(distance > 0 ? "#next" : "#previous").disabled || !(await go({ page: shown.page + distance }))) return;
    index = distance > 0 ? 0 : table.cards.length - 1;
  }
  if (selecting) table.tick(index, true);
  await goToRow(index, editing);
}

async function goToRow(index, editing = false) {
  table.moveTo(index);
  const card = table.cards[table.cursor];
  if (!card || !(isWide.matches || detail.card || editing)) return;
  if (!editing) return detail.show(card);
  if (detail.hasLoaded(card)) return detail.focus();
  // Letters that are typed before the editor is ready must not run as keys, such as S for Suspend.
  const ignore = (event) => event.preventDefault();
  addEventListener("keydown", ignore, true);
  const isOpen = await detail.show(card);
  removeEventListener("keydown", ignore, true);
  if (isOpen) detail.focus();
}

async function leave({ target }) {
  if (target.closest("#detail")) return isWide.matches ? (await detail.save()) && table.moveTo(table.cursor) : detail.close();
  if (target.matches("#tree-filter") && target.value) return (target.value = ""), target.dispatchEvent(new Event("input"));
  if (target.closest("#search, #filters")) return table.moveTo(table.cursor);
  table.allTicked || table.ticked.size ? table.tickAll(false) : detail.close();
}

function findInTree() {
  if (!isWide.matches) $("#filters-dialog").showModal();
  $("#tree-filter").focus();
  $("#tree-filter").select();
}

const click = (selector) => () => $(selector).click();
const SHORTCUTS = {
  Finding: [
    { label: "Search", keys: ["/"], run: () => ($("#q").focus(), $("#q").select()) },
    { label: "Find a deck or tag", keys: ["g"], run: findInTree },
    { label: "Close or open a branch", keys: ["ArrowLeft", "ArrowRight"] },
    { label: "Show its cards", keys: ["Enter"] },
    { label: "Show its cards as well", keys: ["Shift+Enter"] },
    { label: "Keep only its cards", keys: ["Ctrl+Enter"] },
    { label: "Leave out its cards", keys: ["Alt+Enter"] },
    { label: "Save the search", keys: ["Ctrl+S"], whileTyping: true, run: ({ target }) => (target.closest("#detail") ? detail.save() : $("#save-search").click()) },
    { label: "Change a saved search", keys: ["F2"] },
  ],
  "The list": [
    { label: "Next card", keys: ["ArrowDown", "j"], run: (event) => step(1, { selecting: event.shiftKey }) },
    { label: "Previous card", keys: ["ArrowUp", "k"], run: (event) => step(-1, { selecting: event.shiftKey }) },
    { label: "First or last card of the page", keys: ["Home", "End"], run: ({ key }) => goToRow(key === "Home" ? 0 : Infinity) },
    { label: "Previous or next page", keys: ["[", "]"], run: ({ key }) => $(key === "[" ? "#previous" : "#next").click() },
    { label: "Select the card", keys: ["Space", "x"], run: () => table.cards.length && (table.tick(table.cursor, !table.isTicked(table.cards[table.cursor])), table.moveTo(table.cursor)) },
    { label: "Select several cards", keys: ["Shift+ArrowDown", "Shift+ArrowUp"] },
    { label: "Select all matches", keys: ["Ctrl+A"], run: () => table.tickAll(true) },
    { label: "Sort", keys: ["o"], run: click("#sort") },
    { label: "Choose columns", keys: ["c"], run: click("#choose-columns") },
    { label: "Go back, unselect or close", keys: ["Escape"], whileTyping: true, run: leave },
  ],
  "The chosen cards": [
    ...cardActions(decks).map(({ label, keys }) => ({ label, keys, run: withChosen((chosen) => runAction(label, chosen)) })),
    { label: "Suspend or unsuspend", keys: ["Ctrl+J"], run: withChosen((chosen) => runAction(chosen.rows[0]?.suspended ? "Unsuspend" : "Suspend", chosen)) },
    { label: "All actions", keys: ["m"], run: () => !isSearching() && shown.count && showActions(target(cardAtCursor())) },
    { label: "Card info", keys: ["i"], run: () => cardAtCursor() && showInfo(cardAtCursor().id) },
    { label: "Undo", keys: ["z", "Ctrl+Z"], run: undo },
  ],
  Editing: [
    { label: "Edit the card", keys: ["Enter", "e"], run: () => goToRow(table.cursor, true) },
    { label: "Save", keys: ["Ctrl+Enter"] },
    { label: "Save, and edit the next card", keys: ["Alt+ArrowDown"], whileTyping: true, run: () => step(1, { editing: true }) },
    { label: "Save, and edit the one before", keys: ["Alt+ArrowUp"], whileTyping: true, run: () => step(-1, { editing: true }) },
    { label: "Make a gap", keys: ["Ctrl+Shift+C"] },
    { label: "Record sound", keys: ["Alt+R"] },
    { label: "Show a field as HTML code", keys: ["Ctrl+Shift+X"] },
    { label: "Show these keys", keys: ["?"], run: () => showKeys(SHORTCUTS) },
  ],
};
listenForKeys(SHORTCUTS);

// The first click of a double click may change which cards the button applies to.
$("#suspend").onclick = (event) => event.detail < 2 && runAction("Suspend", target());
$("#unsuspend").onclick = (event) => event.detail < 2 && runAction("Unsuspend", target());
$("#actions").onclick = () => showActions(target());
$("#card-actions").onclick = () => showActions({ what: "This card", cards: { cards: [detail.card.id] } });
$("#previous-card").onclick = () => step(-1);
$("#next-card").onclick = () => step(1);
$("#undo").onclick = undo;
$("#sort").onclick = () => chooseOrder(shown.order, sort);
$("#choose-columns").onclick = () => chooseColumns(() => table.draw(table.cards, shown.order));
$("#show-keys").onclick = () => showKeys(SHORTCUTS);
$("#save-search").onclick = async () => ($("#q").value === shown.q || (await go({ q: $("#q").value, page: 1 }))) && saveSearch(shown, () => tree.loadSearches());
$("#previous").onclick = () => go({ page: shown.page - 1 });
$("#next").onclick = () => go({ page: shown.page + 1 });
$("#search").onsubmit = (event) => (event.preventDefault(), go({ q: $("#q").value, page: 1 }));
$("#q").addEventListener("keydown", (event) => event.key === "ArrowDown" && !event.altKey && (event.preventDefault(), goToRow(table.cursor)));

function placeTree() {
  $("#filters-dialog").close();
  $(isWide.matches ? "#sidebar" : "#filters-dialog").append($("#filters"));
}

addEventListener("popstate", () => go(inAddress(), { remember: false }));
isWide.addEventListener("change", placeTree);
placeTree();
keepUndos();
go(inAddress(), { remember: false });
tree.load();
