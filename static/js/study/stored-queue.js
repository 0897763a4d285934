// Gives the study page its queue from the stored cards, while the server's queue cannot be had.
import { now } from "../clock.js";
import { DayQueue } from "../offline/day-queue.js";
import { storedCards } from "../offline/stored-cards.js";
import { outbox } from "../outbox/outbox.js";

const PREPARED_CARDS = 3;

/**
 * Returns the start of the queue with the keys of the API's reply, or null if no cards are stored.
 * @param {{deck?: number, practice?: number}} scope
 */
export function storedQueue({ deck, practice }) {
  const progress = !practice && storedCards.isUsable && storedCards.progress;
  if (!progress) return null;
  const queue = new DayQueue(progress, now());
  const { cards, counts } = queue.of(deck ?? null);
  // Cards whose pictures or sounds are missing wait until last, because the connection may be back by then.
  const comesLast = (/** @type {typeof cards[0]} */ card) => Number(!storedCards.hasWhole(card.id) && !card.wasAnswered);
  const first = cards.sort((a, b) => comesLast(a) - comesLast(b)).slice(0, PREPARED_CARDS);
  for (const { id } of first) storedCards.load(id);
  const finish = cards.length ? null : finishOf(queue, progress, deck);
  return { cards: first.map((card) => ({ ...queue.shown(card), lacksFiles: !storedCards.hasWhole(card.id) })), counts, finish };
}

/**
 * @param {DayQueue} queue
 * @param {import("../offline/progress.js").Progress} progress
 * @param {number} [deck]
 */
function finishOf(queue, { plan, cards }, deck) {
  const makesCardsDue = outbox.waiting.some(({ type, body }) => type === "note" || ["reset", "set_due"].includes(body.action));
  const mayLackCards = queue.isOutdated || makesCardsDue || cards.size < plan.cards.length + plan.left_out;
  return { ...queue.summary(deck ?? null), isStored: true, mayLackCards, inOtherDecks: queue.of(null).cards.length };
}

/**
 * Returns one stored card as it is now, or undefined.
 * @param {number} id
 */
export function storedCard(id) {
  const { progress } = storedCards;
  const card = progress?.cards.get(id);
  return progress && card && card.node !== null ? new DayQueue(progress, now()).shown(card) : undefined;
}

/** Returns what the server would have put into the page, for a page that has opened offline. */
export function storedPageData() {
  const query = new URLSearchParams(location.search);
  const scope = Object.fromEntries(["deck", "practice"].flatMap((name) => (Number(query.get(name)) ? [[name, Number(query.get(name))]] : [])));
  return { scope, schedules: !scope.practice };
}

/**
 * Returns the rest of it, once the stored cards have been read.
 * @param {{deck?: number, practice?: number}} scope
 */
export function storedOptions(scope) {
  const { plan } = storedCards.holdings;
  const deck = plan?.decks.find(({ id }) => id === scope.deck);
  const title = scope.practice ? "Practice" : (deck?.name.replaceAll("::", " › ") ?? "All decks");
  return { title, search: deck?.search ?? "", twoButtons: plan?.two_buttons ?? false };
}
