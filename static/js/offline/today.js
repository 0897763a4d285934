// Today, drawn from the stored cards, for when the server cannot be reached.
import { now } from "../clock.js";
import { $, element } from "../dom.js";
import { counted } from "../format.js";
import { needsLogin, showNotices } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { DayQueue } from "./day-queue.js";
import { storedCards } from "./stored-cards.js";

/** @import { Counts } from "./day-queue.js" */
/** @import { Deck } from "./types.js" */

const REDRAW_EVERY_MS = 30_000;
const MAX_INDENTS = 3;

const total = (/** @type {Counts} */ counts) => counts.new + counts.learning + counts.review;

/** @param {Counts} counts */
function countsText(counts) {
  const parts = Object.entries({ "to review": counts.review, learning: counts.learning, new: counts.new });
  return parts.flatMap(([words, count]) => (count ? [`${count.toLocaleString("en")} ${words}`] : [])).join(", ");
}

/**
 * @param {Deck} deck
 * @param {DayQueue} queue
 */
function deckRow({ id, name, is_reading: isReading }, queue) {
  const path = name.split("::");
  const { counts } = queue.of(id);
  const indents = path.slice(1, MAX_INDENTS + 1).map(() => element("span", { className: "indent" }));
  const link = isReading ? element("p", {}, path.at(-1)) : element("a", { href: `/study/?deck=${id}` }, path.at(-1));
  const text = isReading ? "For reading, which needs a connection" : countsText(counts) || "Nothing due";
  const status = element("p", { className: total(counts) ? "small due" : "small muted" }, text);
  const row = element("li", {}, ...indents, element("div", { className: "deck" }, link, status));
  row.dataset.depth = path.length - 1;
  return row;
}

function draw() {
  const { progress } = storedCards;
  $("#no-cards").hidden = storedCards.isUsable;
  $("#stored-today").hidden = !storedCards.isUsable;
  if (!progress) return;
  const queue = new DayQueue(progress, now());
  const [{ counts }, { answers, next_due_at: nextDueAt, today }] = [queue.of(null), queue.summary(null)];
  $("#date").textContent = new Date(today).toLocaleDateString("en-GB", { weekday: "long", day: "numeric", month: "long", timeZone: "UTC" });
  $("#username").textContent = `You are logged in as ${progress.plan.username}.`;
  $("#log-out").hidden = false;
  $("#work").hidden = !total(counts);
  $("#work h2").textContent = `${counted(total(counts), "card")} ${answers ? "left" : "to study"}`;
  $("#work p").textContent = countsText(counts) + (answers ? `. You have given ${counted(answers, "answer")} so far.` : "");
  $("#work a").textContent = answers ? "Keep studying" : "Start studying";
  $("#done").hidden = total(counts) > 0;
  $("#done h2").textContent = answers ? `Done for ${nextDueAt ? "now" : "today"}` : "Nothing to study now";
  const time = nextDueAt && new Date(nextDueAt).toLocaleTimeString(undefined, { timeStyle: "short" });
  $("#done p").textContent = time ? `Come back at ${time}, for a card that you are still learning.` : `You have given ${counted(answers, "answer")} today.`;
  $(".decks").replaceChildren(...progress.plan.decks.map((deck) => deckRow(deck, queue)));
  $("#add-note").hidden = !progress.plan.note_types.length;
}

/** The page is not reloaded by itself, because a slow server would bring this page back again and again. */
function drawConnection() {
  const isBack = storedCards.problem ? needsLogin(storedCards.problem) : storedCards.hasRefreshed;
  $("#is-offline").hidden = isBack;
  $("#is-back").hidden = !isBack;
}

await Promise.all([outbox.ready, storedCards.ready]);
draw();
showNotices($("#waiting"));
storedCards.addEventListener("change", () => {
  drawConnection();
  if (!storedCards.isRefreshing) draw();
});
setInterval(draw, REDRAW_EVERY_MS);
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // After Back, the counts are old.
const { addPlainNote, canAddPlainNote } = await import("./plain-note.js"); // The page is drawn without waiting for this.
$("#add-note").addEventListener("click", () => addPlainNote());
if (location.pathname === "/add/" && canAddPlainNote()) addPlainNote(Number(new URLSearchParams(location.search).get("deck")));
