// Works out where the stored cards are now, from what has been done on this device since they were stored.
// No interval is computed here: an answer only follows an edge that the server has sent.
import { withoutUndone } from "../outbox/entries.js";

/** @import { Entry } from "../outbox/entries.js" */
/** @import { CardRecord, Edge, Group, Plan } from "./types.js" */
/**
 * @typedef {object} Place
 * @property {number | null} node Null if the card will not be shown again before the next download.
 * @property {boolean} wasAnswered
 * @property {number} [lastNode] The node at which it was last answered.
 */
/** @typedef {CardRecord & Place} Card */
/** @typedef {{card: number, day: number, deck: number, group: Group | null, rating: number, ms: number}} GivenAnswer */
/** @typedef {{plan: Plan, cards: Map<number, Card>, answers: GivenAnswer[]}} Progress */

export const DAY_S = 86_400;
// An answer never buries siblings of a group that is gathered before its own.
/** @type {Record<string, Group[]>} */
const SPARED_BY = { review: ["day_learning"], new: ["day_learning", "review"] };

/**
 * Returns the study day. After the plan's two days, a change to summer time is not known.
 * @param {Plan} plan
 * @param {number} atMs
 */
export function dayOf({ days: [today, tomorrow] }, atMs) {
  if (atMs < today.ends_ms) return today.day - Math.floor((today.ends_ms - 1 - atMs) / (DAY_S * 1000));
  return atMs < tomorrow.ends_ms ? tomorrow.day : tomorrow.day + 1 + Math.floor((atMs - tomorrow.ends_ms) / (DAY_S * 1000));
}

/**
 * Returns the wait of an edge in seconds. A step that ends after the rollover is due for the whole of that day.
 * @param {Plan} plan
 * @param {Edge} edge
 * @param {number} atMs
 */
export function realWait(plan, { wait_s: waitS }, atMs) {
  const days = dayOf(plan, atMs + waitS * 1000) - dayOf(plan, atMs);
  return waitS % DAY_S && days ? days * DAY_S : waitS;
}

/**
 * Returns the group of the queue that the card is in on a day, or null. A learning card may be due later.
 * @param {Card} card
 * @param {number} day
 * @returns {Group | null}
 */
export function groupOf(card, day) {
  if (card.node === null || card.buried_until_day > day) return null;
  const { state } = card.nodes[card.node];
  if (state === "new") return "new";
  if (card.due_ms !== null) return "learning";
  if (card.due_day === null || card.due_day > day) return null;
  return state === "review" ? "review" : "day_learning";
}

/**
 * @param {Plan} plan
 * @param {CardRecord[]} records
 * @param {Entry[]} log
 * @returns {Progress}
 */
export function applyLog(plan, records, log) {
  /** @type {Map<number, Card>} */
  const cards = new Map();
  /** @type {Map<number, Card[]>} */
  const cardsOfNote = new Map();
  const storedReps = new Map(records.map(({ id, reps }) => [id, reps]));
  for (const record of records) {
    const card = { ...record, node: 0, wasAnswered: false };
    cards.set(card.id, card);
    cardsOfNote.set(card.note, [...(cardsOfNote.get(card.note) ?? []), card]);
  }
  const answers = [];
  for (const entry of withoutUndone(log)) {
    const card = cards.get(entry.card ?? 0);
    if (!card) continue;
    const siblings = cardsOfNote.get(card.note) ?? [];
    // A record with more answers than the card had when it was shown already includes this one.
    const isIncluded = (storedReps.get(card.id) ?? 0) > (entry.reps ?? Infinity);
    if (entry.type === "answer" && !entry.keepsSchedule && !isIncluded) answers.push(applyAnswer(plan, card, siblings, entry));
    if (entry.type === "action") applyAction(plan, card, siblings, entry);
  }
  return { plan, cards, answers };
}

/**
 * @param {Plan} plan
 * @param {Card} card
 * @param {Card[]} siblings
 * @param {Entry} entry
 * @returns {GivenAnswer}
 */
function applyAnswer(plan, card, siblings, { body: { rating, duration_ms: ms }, stamp: { atMs } }) {
  const day = dayOf(plan, atMs);
  const group = groupOf(card, day);
  const buried = plan.decks.find(({ id }) => id === card.deck)?.buries.filter((each) => !SPARED_BY[group ?? ""]?.includes(each));
  for (const sibling of siblings) {
    if (sibling !== card && buried?.some((each) => each === groupOf(sibling, day))) sibling.buried_until_day = day + 1;
  }
  // Another tab may still have shown a card that was finished for the day.
  const node = card.node ?? card.lastNode;
  if (node !== undefined) {
    const edge = card.nodes[node].edges[rating - 1];
    const waitS = realWait(plan, edge, atMs);
    [card.lastNode, card.node] = [node, edge.next];
    card.due_ms = waitS < DAY_S ? atMs + waitS * 1000 : null;
    card.due_day = waitS < DAY_S ? null : day + waitS / DAY_S;
  }
  Object.assign(card, { reps: card.reps + 1, last_answer_ms: atMs, wasAnswered: true });
  return { card: card.id, day, deck: card.deck, group, rating, ms };
}

/**
 * @param {Plan} plan
 * @param {Card} card
 * @param {Card[]} siblings
 * @param {Entry} entry
 */
function applyAction(plan, card, siblings, { body, stamp }) {
  const tags = (body.tags ?? []).map((/** @type {string} */ tag) => tag.toLowerCase());
  for (const each of body.siblings || body.tags ? siblings : [card]) {
    const otherTags = each.tags.filter((tag) => !tags.includes(tag.toLowerCase()));
    if (body.action === "flag") each.flag = body.flag;
    else if (body.action === "add_tags") each.tags = [...otherTags, ...body.tags];
    else if (body.action === "remove_tags") each.tags = otherTags;
    else if (body.action === "bury") each.buried_until_day = dayOf(plan, stamp.atMs) + 1;
    else Object.assign(each, { node: null, lastNode: undefined }); // It is gone, or only the server knows its schedule.
  }
}
