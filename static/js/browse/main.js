// The card browser. The search, order and page are kept in the address.
import { api } from "../api.js";
import { $, element, pageData, showProblem, toast } from "../dom.js";
import { Draft } from "../drafts.js";
import { counted } from "../format.js";
import { keyName } from "../keys.js";
import { uuid } from "../outbox.js";
import { showActions } from "./actions.js";
import { describeChange, requestChange } from "./changes.js";
import { Detail } from "./detail.js";
import { Table } from "./table.js";
import { drawTree } from "./tree.js";

const PAGE_SIZE = 100;
const decks = pageData("decks");
const isWide = matchMedia("(min-width: 64rem)");
const keptUndos = new Draft(`undos:${$("#search").dataset.user}`);
const undoable = keptUndos.read() ?? [];
let isUndoing = false;
let shown = { q: "", order: "-created", page: 1, count: 0 }; // Actions apply to this, not to what is being typed.
let requests = 0;

const table = new Table({
  sort: (order) => go({ order: shown.order === order ? `-${order}` : order, page: 1 }),
  open: (card) => detail.show(card),
  ticked: drawSummary,
});
const detail = new Detail({ onChoice: (card) => table.highlight(card?.id), onEdited: (note) => changed({ id: note.change, label: "Saved the note" }) });
const drawTags = drawTree(decks, (term, adding) => {
  $("#filters").open = isWide.matches;
  go({ q: adding && shown.q ? `${/\sor\s/i.test(shown.q) ? `(${shown.q})` : shown.q} ${term}` : term, page: 1 });
});

async function go(wanted, { remember = true } = {}) {
  const { q, order, page } = { ...shown, ...wanted };
  const request = ++requests;
  if ("q" in wanted) $("#q").value = q;
  try {
    const { results, count } = await api("GET", `cards/?${new URLSearchParams({ q, order, page, page_size: PAGE_SIZE })}`);
    if (request !== requests) return;
    const isNewSearch = q !== shown.q;
    shown = { q, order, page: Number(page), count };
    if (remember) history.pushState(null, "", `?${new URLSearchParams({ q, order, page })}`);
    if (isNewSearch) table.tickAll(false);
    table.draw(results, order);
    detail.show(results.find((card) => card.id === detail.card?.id) ?? null);
    showProblem($("#search-problem"), null);
  } catch (error) {
    if (error.status === 404 && Number(page) !== 1) return go({ ...wanted, page: 1 }, { remember }); // The page has emptied.
    if (request === requests) pointAt(error, q);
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
  $("#summary").textContent = counted(shown.count, "card") + (ticked ? `, ${ticked.toLocaleString("en")} selected` : "");
  $("#nothing").hidden = shown.count > 0;
  $("#actions").disabled = !shown.count || (table.allTicked && ticked <= 0);
  const matches = table.unticked.size ? `${shown.q.trim() && `(${shown.q})`} -cid:${[...table.unticked]}` : shown.q;
  $("#practise").href = `/practice/?${new URLSearchParams({ q: table.ticked.size ? `cid:${[...table.ticked]}` : matches })}`;
  $("#paging").hidden = pages < 2;
  $("#paging span").textContent = `Page ${shown.page} of ${pages}`;
  $("#previous").disabled = shown.page === 1;
  $("#next").disabled = shown.page >= pages;
}

/** The ticked cards; without any, the one that is open; without that, all matches. */
function target() {
  if (table.unticked.size) return [counted(shown.count - table.unticked.size, "card"), { q: shown.q, except_cards: [...table.unticked] }];
  const cards = table.allTicked ? [] : table.ticked.size ? [...table.ticked] : detail.card ? [detail.card.id] : [];
  return cards.length ? [counted(cards.length, "card"), { cards }] : [`All ${counted(shown.count, "matching card")}`, { q: shown.q }];
}

const say = (text) => Object.assign($("#outcome"), { hidden: !text, textContent: text });

function keepUndos() {
  keptUndos.write(undoable);
  $("#undo").disabled = !undoable.length;
}

async function changed(change, { tags = true } = {}) {
  if (!change.undone && change.count !== 0) undoable.push(change.id);
  keepUndos();
  await go({}, { remember: false });
  say(change.left ? describeChange(change) : "");
  change.left ? toast() : toast(describeChange(change));
  if (tags) drawTags();
}

async function undo() {
  if (!undoable.length || isUndoing) return;
  const id = undoable.at(-1);
  const forget = () => (undoable.splice(undoable.indexOf(id), 1), keepUndos());
  isUndoing = true;
  const change = await requestChange(`changes/${id}/undo/`, undefined, say).catch((error) => {
    if ([404, 409].includes(error.status)) forget();
    say(error.message);
  });
  isUndoing = false;
  if (change) forget(), await changed(change);
}

$("#actions").onclick = () => {
  const [what, cards] = target();
  const keys = {};
  showActions(what, decks, async (body) => {
    const key = (keys[JSON.stringify(body)] ??= uuid());
    const showProgress = (text) => ($("#ask-dialog").open ? toast(text) : say(text));
    toast("Working…");
    const change = await requestChange("cards/bulk/", { ...body, ...cards, key }, showProgress).finally(() => say(""));
    table.tickAll(false);
    await changed(change, { tags: /tags|delete/.test(body.action) });
  });
};
$("#undo").onclick = undo;
$("#previous").onclick = () => go({ page: shown.page - 1 });
$("#next").onclick = () => go({ page: shown.page + 1 });
$("#search").onsubmit = (event) => (event.preventDefault(), go({ q: $("#q").value, page: 1 }));
addEventListener("keydown", (event) => {
  if ($("dialog[open]") || event.target.matches("input[type=search], select")) return;
  const run = { "Ctrl+Z": undo, "/": () => $("#q").focus(), Escape: () => detail.show(null), e: () => detail.card && $("#edit").click() }[keyName(event)];
  if (run) event.preventDefault(), run();
});

const fromAddress = () => go({ q: "", order: "-created", page: 1, ...Object.fromEntries(new URLSearchParams(location.search)) }, { remember: false });
addEventListener("popstate", fromAddress);
(isWide.onchange = () => ($("#filters").open = isWide.matches))();
keepUndos();
fromAddress();
