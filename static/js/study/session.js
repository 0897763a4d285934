// One sitting: which card is up, whether it is revealed, and what can be undone.
import { api } from "../api.js";
import { CardFrame } from "../card-frame.js";
import { $, toast } from "../dom.js";
import { isStoredPage } from "../offline/device.js";
import { storedCards } from "../offline/stored-cards.js";
import { refusalText } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { announceAnswerShown, announceRating } from "./announcements.js";
import { Queue } from "./queue.js";
import { QueueSource } from "./queue-source.js";
import { drawConnection, drawScreen, drawTimer } from "./screen.js";
import { storedCard } from "./stored-queue.js";
import { Undos } from "./undos.js";

const IDLE_REFRESH_MS = 15000;
const ADVICE_EVERY_MS = 30 * 60000;
const WARNING_STAYS_MS = 4000;

export class Session {
  revealed = false;
  answered = 0;
  isUndoingByKey = false; // Meanwhile the box for a typed answer does not take the keys.
  #onScreen = null;
  #shownAt = 0;
  #advisedAt = 0;
  #warnedAt = -Infinity;
  #refreshTimer;
  #source;
  #cardsToFetch = new Set(); // Undos have brought these back, but the page does not have them.

  constructor({ scope, search, schedules, two_buttons: twoButtons }) {
    Object.assign(this, { scope, search, schedules, twoButtons });
    this.queue = new Queue(scope);
    this.#source = new QueueSource(this.queue, scope, () => this.#draw());
    this.undos = new Undos();
    this.frame = new CardFrame($("#card"), {
      onReady: () => ($("#reveal").ariaDisabled = null),
      onReveal: () => this.reveal(),
      loadStored: (card) => storedCards.load(card.id),
    });
    outbox.postLastAnswer = (path, body) => this.queue.postAnswer(path, body);
    outbox.listen({ drained: (hasSent) => hasSent && this.refresh(), settled: (outcome) => this.#settled(outcome) });
    Promise.all([outbox.ready, isStoredPage && storedCards.ready]).then(() => this.refresh());
    addEventListener("online", () => this.refresh());
    setInterval(() => drawTimer(this.card, performance.now() - this.#shownAt), 1000);
    // Meanwhile the card may have been answered elsewhere, or a new day begun.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh({ doubtCurrent: true }));
  }

  get card() {
    return this.queue.current;
  }

  get problem() {
    return this.#source.problem;
  }

  get isCutOff() {
    return this.#source.isCutOff;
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
    this.#source.useStored({ keepsCurrent: false });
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
    this.#source.useStored({ keepsCurrent: Boolean(becomes) });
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
    this.#source.useStored({ keepsCurrent: true });
    toast("Undone.");
    this.#draw();
  }

  async refresh({ doubtCurrent = false } = {}) {
    clearTimeout(this.#refreshTimer);
    doubtCurrent &&= !$("dialog[open]");
    this.#source.expectServer();
    this.#source.useStored({ keepsCurrent: !doubtCurrent || this.revealed });
    this.#draw();
    const isFromServer = await this.#source.fetch({ doubtCurrent, isRevealed: () => this.revealed });
    this.#source.catchUp();
    if (isFromServer) this.frame.preload(this.queue.cards.filter((card) => !card.isStored && !storedCards.hasWhole(card.id)));
    if (isFromServer && this.card?.lacksFiles) (this.card.lacksFiles = false), this.#showAgain();
    clearTimeout(this.#refreshTimer);
    if (!this.card || this.problem) this.#refreshTimer = setTimeout(() => this.refresh(), IDLE_REFRESH_MS);
  }

  #send(request) {
    this.#source.expectServer();
    return outbox.add(request);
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
    this.frame.isOffline = this.isCutOff;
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
