// One sitting: which card is up, whether it is revealed, and what can be undone.
import { api } from "../api.js";
import { CardFrame } from "../card-frame.js";
import { librarySource } from "../card-libraries.js";
import { $, toast } from "../dom.js";
import { isStoredPage } from "../offline/device.js";
import { storedCards } from "../offline/stored-cards.js";
import { refusalText } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { announceAnswerShown, announceRating } from "./announcements.js";
import { Queue } from "./queue.js";
import { drawConnection, drawScreen, drawTimer } from "./screen.js";
import { storedCard, storedQueue } from "./stored-queue.js";
import { Undos } from "./undos.js";

const IDLE_REFRESH_MS = 15000;
const ADVICE_EVERY_MS = 30 * 60000;
const WARNING_STAYS_MS = 4000;
const PATIENCE_MS = 1500; // After this long without the server's queue, the stored cards are used.

export class Session {
  revealed = false;
  answered = 0;
  isUndoingByKey = false; // Meanwhile the box for a typed answer does not take the keys.
  #onScreen = null;
  #shownAt = 0;
  #advisedAt = 0;
  #warnedAt = -Infinity;
  #refreshTimer;
  #refreshProblem = null;
  #patienceTimer = null;
  #cardsToFetch = new Set(); // Undos have brought these back, but the page does not have them.
  isCutOff = isStoredPage; // The server's queue is not to be had, so the stored cards are used.

  constructor({ scope, search, schedules, two_buttons: twoButtons }) {
    Object.assign(this, { scope, search, schedules, twoButtons });
    this.queue = new Queue(scope);
    this.undos = new Undos();
    this.frame = new CardFrame($("#card"), {
      onReady: () => ($("#reveal").ariaDisabled = null),
      onReveal: () => this.reveal(),
      loadStored: (card) => storedCards.load(card.id),
    });
    outbox.postLastAnswer = (path, body) => this.queue.postAnswer(path, body);
    outbox.listen({ changed: () => this.#catchUp(), drained: (hasSent) => hasSent && this.refresh(), settled: (outcome) => this.#settled(outcome) });
    if (!scope.practice) storedCards.holdInPage(scope);
    storedCards.addEventListener("change", () => {
      // Without a service worker, the libraries can only be fetched while there is a connection.
      if (!storedCards.isRefreshing && !storedCards.problem) new Set(storedCards.holdings.cards.flatMap((card) => card.libraries)).forEach(librarySource);
      if (!storedCards.isRefreshing || !this.card) this.#catchUp();
    });
    outbox.ready.then(() => this.refresh());
    addEventListener("online", () => this.refresh());
    setInterval(() => drawTimer(this.card, performance.now() - this.#shownAt), 1000);
    // Meanwhile the card may have been answered elsewhere, or a new day begun.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh({ doubtCurrent: true }));
  }

  get card() {
    return this.queue.current;
  }

  get problem() {
    return outbox.problem ?? this.#refreshProblem;
  }

  reveal() {
    if (!this.card || this.revealed) return;
    if (!this.frame.isReady) return toast("The card is still loading.");
    this.revealed = true;
    this.isUndoingByKey = false;
    this.frame.show(this.card, "answer");
    announceAnswerShown(this.twoButtons);
    drawScreen(this);
  }

  grade(rating) {
    const { card } = this;
    if (!card || !this.revealed) return;
    if (this.twoButtons && rating > 1) rating = 3;
    const body = { rating, version: card.version, offer: card.offer, practice: this.scope.practice, duration_ms: Math.round(performance.now() - this.#shownAt) };
    const entry = this.#send({ type: "answer", card: card.id, body, reps: card.reps, mayBeOutdated: card.unverified, keepsSchedule: !this.schedules });
    if (performance.now() - this.#warnedAt > WARNING_STAYS_MS) toast(); // What it said was about an earlier card.
    this.answered += 1;
    this.undos.push(undoOf(entry), card);
    this.queue.remove((other) => other === card);
    this.#useStoredCards({ keepsCurrent: false });
    announceRating(rating, this.schedules ? card.intervals[rating - 1] : null, this.queue.counts, card.estimates?.[rating - 1]);
    this.#draw();
  }

  /** A bulk action on the card. It leaves the queue, unless `becomes` says how it changes. */
  act(body, becomes) {
    this.isUndoingByKey = false;
    const { card } = this;
    this.undos.push(undoOf(this.#send({ type: "action", card: card.id, body: { ...body, cards: [card.id] } })), { ...card });
    if (becomes) Object.assign(card, becomes);
    else this.queue.remove((other) => other === card || (body.siblings && other.note === card.note));
    this.#useStoredCards({ keepsCurrent: Boolean(becomes) });
    this.#draw();
  }

  async edited(changeId) {
    const { card } = this;
    if (!card) return;
    this.undos.push({ type: "undo", card: card.id, body: { change: changeId } }, { ...card });
    await this.#reload(card.id);
    this.refresh();
    storedCards.refresh();
  }

  undo({ byKey = false } = {}) {
    const last = this.undos.pop();
    if (!last) return;
    this.isUndoingByKey = byKey;
    if (last.entry.target?.type === "answer") this.answered = Math.max(0, this.answered - 1);
    this.#send(last.entry);
    const card = last.card ?? (this.isCutOff ? storedCard(last.entry.card) : undefined);
    if (card) this.queue.putFirst({ ...card, unverified: true });
    else this.#cardsToFetch.add(last.entry.card);
    this.#useStoredCards();
    toast("Undone.");
    this.#draw();
  }

  async refresh({ doubtCurrent = false } = {}) {
    clearTimeout(this.#refreshTimer);
    this.#expectQueue();
    this.#useStoredCards({ keepsCurrent: !doubtCurrent || this.revealed || Boolean($("dialog[open]")) });
    this.#draw();
    // While anything waits, the server's queue would still hold those cards.
    if (!outbox.waiting.length) await this.#fetchQueue(doubtCurrent && !$("dialog[open]"));
    this.#catchUp();
    clearTimeout(this.#refreshTimer);
    if (!this.card || this.#refreshProblem) this.#refreshTimer = setTimeout(() => this.refresh(), IDLE_REFRESH_MS);
  }

  async #fetchQueue(doubtCurrent) {
    try {
      const isCurrent = await this.queue.refresh({ doubtCurrent, isRevealed: () => this.revealed });
      this.#refreshProblem = null;
      if (!isCurrent) return;
      this.#patienceTimer = clearTimeout(this.#patienceTimer);
      this.isCutOff = this.frame.isOffline = false;
      this.frame.preload(this.queue.cards.filter((card) => !card.isStored && !storedCards.hasWhole(card.id)));
      if (this.card?.lacksFiles) (this.card.lacksFiles = false), this.#showAgain();
    } catch (error) {
      this.#refreshProblem = error;
      if (error.status === 404) this.queue.remove(() => true); // The deck or the practice has been deleted.
    }
  }

  #send(request) {
    this.#expectQueue();
    return outbox.add(request);
  }

  /** The server's queue is due to arrive. If it does not do so soon, the stored cards are used. */
  #expectQueue() {
    this.#patienceTimer ??= setTimeout(() => ((this.isCutOff = true), this.#catchUp()), PATIENCE_MS);
  }

  #useStoredCards({ keepsCurrent = true } = {}) {
    this.isCutOff = this.frame.isOffline = (this.isCutOff || Boolean(this.problem)) && this.problem?.status !== 404;
    const stored = this.isCutOff && storedQueue(this.scope);
    if (stored) this.queue.useStored(stored, keepsCurrent);
  }

  /** Draws what has changed in the outbox, the stored cards or the connection. */
  #catchUp() {
    if (!this.isCutOff || !this.card) this.#useStoredCards();
    this.#draw();
  }

  #settled({ entry, reply, reason }) {
    if (reason) {
      this.undos.forget(entry.body.key);
      if (entry.type === "undo") this.queue.remove((card) => card.id === entry.card);
      this.#warn(refusalText(entry, reason));
      // The refusal of something that waited stays for Today to show, because the learner may not be looking.
      if (Date.now() - entry.stamp.deviceMs < WARNING_STAYS_MS) outbox.forget([entry]);
    } else if (entry.type === "undo") {
      this.#reload(entry.card, this.#cardsToFetch.delete(entry.card));
      if (!outbox.log.some(({ id }) => id === entry.target?.id)) storedCards.refresh(); // They include what was undone.
    } else if (entry.type === "answer") this.#answerStored(entry, reply);
  }

  #answerStored(entry, reply) {
    if (reply.card === null) {
      this.undos.forget(entry.body.key);
      this.#warn("That card has been deleted. Your answer is kept in its history.");
    } else if (reply.leech) toast(`You keep forgetting that card${reply.card?.suspended ? ", so it is now suspended" : ""}. Rewriting it may help.`);
    else if (reply.break_may_help && Date.now() - this.#advisedAt > ADVICE_EVERY_MS) {
      this.#advisedAt = Date.now();
      toast("You are forgetting more than you usually do. A break may help.");
    }
  }

  /** @param {string} text */
  #warn(text) {
    this.#warnedAt = performance.now();
    toast(text);
  }

  /** Takes the server's newer view of a card, if it is on the screen or is to be `putFirst`. */
  async #reload(id, putFirst = false) {
    const fresh = await api("GET", `cards/${id}/`).catch((error) => (error.status === 404 ? null : undefined));
    const { card } = this;
    if (fresh === null) this.queue.remove((other) => other.id === id);
    else if (fresh && putFirst) this.queue.putFirst(fresh), this.refresh();
    else if (fresh && card?.id === id) {
      const changed = ["question", "answer", "css"].some((part) => card[part] !== fresh[part]);
      Object.assign(card, fresh, { isStored: false, unverified: false, estimates: undefined });
      if (changed) this.#showAgain();
    }
    this.#draw();
  }

  #showAgain() {
    this.frame.show(this.card, "question", { interactive: !this.revealed, takesFocus: !this.isUndoingByKey, keepsTyped: true });
    if (this.revealed) this.frame.show(this.card, "answer", { interactive: false });
  }

  #draw() {
    const card = this.card ?? null;
    drawConnection(this);
    if (card === this.#onScreen) return drawScreen(this);
    this.#onScreen = card;
    this.revealed = false;
    this.#shownAt = performance.now();
    drawScreen(this); // First, because a hidden frame cannot take the focus for a typed answer.
    card ? this.frame.show(card, "question", { takesFocus: !this.isUndoingByKey }) : this.frame.player("stop");
    drawTimer(card, 0);
  }
}

const undoOf = (target) => ({ type: "undo", card: target.card, body: {}, target });
