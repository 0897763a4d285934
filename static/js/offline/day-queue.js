// Builds the queue from the stored cards, by the rules of `scheduling/queue/gathering.py`. The server has sent
// the orders and the limits. tests/scheduling/offline/test_same_queue.py holds the two queues equal.
import { DAY_S, dayOf, groupOf, realWait } from "./progress.js";

/** @import { Card, Progress } from "./progress.js" */
/** @import { Deck, Group, Limits, Mix } from "./types.js" */
/** @typedef {{new: number, learning: number, review: number}} Counts */

export class DayQueue {
  #progress;
  #nowMs;
  #today;
  #planDay;
  /** @type {Map<number | null, Deck>} */
  #decks;
  /** @type {Record<Group, Card[]>} */
  #groups = { new: [], learning: [], day_learning: [], review: [] };

  /**
   * @param {Progress} progress
   * @param {number} nowMs
   */
  constructor(progress, nowMs) {
    const { plan } = (this.#progress = progress);
    this.#nowMs = nowMs;
    this.#today = dayOf(plan, nowMs);
    this.#planDay = plan.days[this.#today > plan.days[0].day ? 1 : 0];
    this.#decks = new Map(plan.decks.map((deck) => [deck.id, deck]));
    for (const card of progress.cards.values()) {
      const group = groupOf(card, this.#today);
      if (group && this.#decks.has(card.deck)) this.#groups[group].push(card);
    }
  }

  /** Whether the stored cards are too old to include all that are due. */
  get isOutdated() {
    return this.#today > this.#planDay.day;
  }

  /**
   * @param {number | null} deckId Null means all decks.
   * @returns {{cards: Card[], counts: Counts}}
   */
  of(deckId) {
    const { plan } = this.#progress;
    const top = this.#decks.get(deckId);
    const options = top ?? plan.all_decks;
    const order = this.#planDay.orders[options.order];
    const isInScope = this.#scopeTest(deckId);
    const limits = this.#limitsNow();
    const roots = top ? [top] : plan.decks.filter((deck) => deck.parent === null);
    const studied = (/** @type {"reviews_today" | "new_today"} */ name) => sum(roots.map(({ id }) => limits.get(id)?.[name] ?? 0));
    const done = [studied("reviews_today"), studied("new_today")];

    /** @type {Set<string>} Each is a note's id and a group. */
    const buried = new Set();
    const bury = (/** @type {Card} */ card) => this.#decks.get(card.deck)?.buries.forEach((group) => buried.add(`${card.note} ${group}`));
    const forExams = this.#cardsOfExams(order.due_for_exams);
    const examCards = new Set(forExams.map(({ id }) => id));
    const reserve = (/** @type {Group} */ group) => {
      const cards = forExams.filter((card) => groupOf(card, this.#today) === group);
      for (const card of cards) countIn(limits, this.#path(card.deck), group);
      return cards.filter(isInScope);
    };
    const take = (/** @type {Group} */ group, /** @type {number[]} */ ids) =>
      inOrder(this.#groups[group].filter((card) => isInScope(card) && !examCards.has(card.id)), ids).filter((card) => {
        const path = this.#path(card.deck, plan.parent_limits_apply ? null : deckId);
        if (buried.has(`${card.note} ${group}`) || !path.every((id) => this.#left(limits.get(id), group) > 0)) return false;
        bury(card);
        countIn(limits, path, group);
        return true;
      });

    const reserved = { dayLearning: reserve("day_learning"), reviews: reserve("review"), unseen: reserve("new") };
    const [dueNow, dueSoon] = this.#learning(isInScope);
    [...Object.values(reserved).flat(), ...dueNow, ...dueSoon].forEach(bury);
    const dayLearning = [...reserved.dayLearning, ...take("day_learning", order.due)];
    const reviews = [...reserved.reviews, ...take("review", order.due)];
    const unseen = [...inOrder(reserved.unseen, order.new_shown), ...inOrder(take("new", order.new_gathered), order.new_shown)];
    const main = mixed(options.new_mix, mixed(options.day_learning_mix, reviews, dayLearning), unseen, done);
    const counts = { new: unseen.length, learning: dueNow.length + dueSoon.length + dayLearning.length, review: reviews.length };
    return { cards: [...dueNow, ...main, ...dueSoon], counts };
  }

  /**
   * Returns the card as the study page shows it, without its HTML and CSS.
   * @param {Card} card
   */
  shown(card) {
    const { state, edges } = card.nodes[card.node ?? 0];
    const offer = !card.wasAnswered && card.offer?.day === this.#today ? card.offer.signed : undefined;
    const intervals = edges.map((edge) => realWait(this.#progress.plan, edge, this.#nowMs));
    const estimates = edges.map((edge) => edge.is_estimate && !offer);
    return { ...card, state, offer, intervals, estimates, isStored: true, unverified: true };
  }

  /**
   * Returns today's totals, with the keys of the API's `finish`.
   * @param {number | null} deckId
   */
  summary(deckId) {
    const isInScope = this.#scopeTest(deckId);
    const stored = this.isOutdated ? [] : Object.entries(this.#planDay.totals).filter(([deck]) => isInScope({ deck: Number(deck) }));
    const given = this.#progress.answers.filter((answer) => answer.day === this.#today && isInScope(answer));
    const totals = [...stored.map(([, total]) => total), ...given.map(({ rating, ms }) => ({ answers: 1, passed: Number(rating > 1), ms }))];
    const nextMs = Math.min(...this.#groups.learning.filter(isInScope).map((card) => card.due_ms ?? Infinity));
    return {
      answers: sum(totals.map((total) => total.answers)),
      passed: sum(totals.map((total) => total.passed)),
      duration_ms: sum(totals.map((total) => total.ms)),
      next_due_at: nextMs < Infinity ? new Date(nextMs).toISOString() : null,
      today: new Date(this.#today * DAY_S * 1000).toISOString().slice(0, 10),
    };
  }

  /**
   * Returns the cards that exams claim today, in all decks.
   * @param {number[]} dueIds
   */
  #cardsOfExams(dueIds) {
    const { plan, cards, answers } = this.#progress;
    const waiting = (/** @type {number[]} */ ids, /** @type {Group[]} */ groups) =>
      ids.flatMap((id) => cards.get(id) ?? []).filter((card) => groups.some((group) => group === groupOf(card, this.#today)));
    const picked = waiting(dueIds, ["day_learning", "review"]);
    const learned = answers.filter(({ card, day, group }) => day === this.#today && group === "new" && plan.new_for_exams.includes(card));
    let room = this.#planDay.new_limit_for_exams - learned.length;
    const buriesNew = (/** @type {Card} */ card) => this.#decks.get(card.deck)?.buries.includes("new");
    const buryingNotes = new Set(picked.filter(buriesNew).map(({ note }) => note));
    for (const card of waiting(plan.new_for_exams, ["new"])) {
      if (room <= 0 || buryingNotes.has(card.note)) continue;
      picked.push(card);
      room -= 1;
      if (buriesNew(card)) buryingNotes.add(card.note);
    }
    return picked;
  }

  /**
   * Returns the learning cards that are due, and those to show early if nothing else is left.
   * @param {(card: Card) => boolean} isInScope
   */
  #learning(isInScope) {
    const dueMs = (/** @type {Card} */ card) => card.due_ms ?? 0;
    const latestMs = this.#nowMs + this.#progress.plan.learn_ahead_ms;
    const cards = this.#groups.learning.filter((card) => isInScope(card) && dueMs(card) <= latestMs);
    cards.sort((a, b) => dueMs(a) - dueMs(b) || a.id - b.id);
    const soon = cards.filter((card) => dueMs(card) > this.#nowMs);
    // The swap avoids showing the same card twice in a row.
    const wasLast = soon.every((card) => (card.last_answer_ms ?? 0) <= (soon[0].last_answer_ms ?? 0));
    if (soon.length > 1 && wasLast) [soon[0], soon[1]] = [soon[1], soon[0]];
    return [cards.slice(0, cards.length - soon.length), soon];
  }

  /** @returns {Map<number, Limits>} A copy of each deck's limits, with the answers of this device counted. */
  #limitsNow() {
    const limits = new Map(Object.entries(this.#planDay.limits).map(([id, each]) => [Number(id), { ...each }]));
    for (const { day, deck, group } of this.#progress.answers) {
      if (day === this.#today && group && group !== "learning") countIn(limits, this.#path(deck), group);
    }
    return limits;
  }

  /**
   * @param {Limits | undefined} limits
   * @param {Group} group
   */
  #left(limits, group) {
    if (!limits) return 0;
    const { new_today: newToday, reviews_today: reviewsToday } = limits;
    const newCounts = this.#progress.plan.new_counts_as_review;
    const reviewsLeft = limits.review_limit - reviewsToday - (newCounts ? newToday : 0);
    if (group !== "new") return Math.max(reviewsLeft, limits.raised_review_limit - reviewsToday);
    return Math.max(Math.min(limits.new_limit - newToday, newCounts ? reviewsLeft : Infinity), limits.raised_new_limit - newToday);
  }

  /** @param {number | null} deckId */
  #scopeTest(deckId) {
    const below = this.#progress.plan.decks.filter(({ id }) => deckId === null || this.#path(id).includes(deckId));
    const ids = new Set(below.map(({ id }) => id));
    return (/** @type {{deck: number}} */ { deck }) => ids.has(deck);
  }

  /**
   * Returns the ids of a deck and of its parents, up to `highestId`.
   * @param {number} deckId
   * @param {number | null} [highestId]
   */
  #path(deckId, highestId) {
    const path = [];
    for (let deck = this.#decks.get(deckId); deck; deck = deck.id === highestId ? undefined : this.#decks.get(deck.parent)) path.push(deck.id);
    return path;
  }
}

const sum = (/** @type {number[]} */ numbers) => numbers.reduce((total, each) => total + each, 0);

/**
 * @param {Map<number, Limits>} limits
 * @param {number[]} deckIds
 * @param {Group} group
 */
function countIn(limits, deckIds, group) {
  for (const id of deckIds) {
    const own = limits.get(id);
    if (own) own[group === "new" ? "new_today" : "reviews_today"] += 1;
  }
}

/** @type {WeakMap<number[], Map<number, number>>} */
const placesInOrder = new WeakMap();

/**
 * Sorts cards as `ids` lists them. Cards that have come due through answers on this device are last.
 * @param {Card[]} cards
 * @param {number[]} ids
 */
function inOrder(cards, ids) {
  const places = placesInOrder.get(ids) ?? new Map(ids.map((id, place) => [id, place]));
  placesInOrder.set(ids, places);
  return cards.sort((a, b) => (places.get(a.id) ?? ids.length) - (places.get(b.id) ?? ids.length));
}

/**
 * Puts `others` before, after or evenly among `reviews`.
 * @param {Mix} mix
 * @param {Card[]} reviews
 * @param {Card[]} others
 * @param {number[]} done How many of each were studied today, which keeps an even mix the same after each answer.
 */
function mixed(mix, reviews, others, done = [0, 0]) {
  if (mix !== "mixed") return mix === "after" ? [...reviews, ...others] : [...others, ...reviews];
  const placed = [reviews, others].flatMap((cards, kind) =>
    cards.map((card, index) => ({ card, share: (done[kind] + index + 1) / (done[kind] + cards.length + 1) })),
  );
  return placed.sort((a, b) => a.share - b.share).map(({ card }) => card);
}
