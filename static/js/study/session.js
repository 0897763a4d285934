// One sitting: which card is up, whether it is revealed, and what can be undone.
import { api } from "../api.js";
import { CardFrame } from "../card-frame.js";
import { $, toast } from "../dom.js";
import { Outbox, isAnswer, refusal } from "../outbox.js";
import { announceAnswerShown, announceRating } from "./announcements.js";
import { Queue } from "./queue.js";
import { drawConnection, drawScreen, drawTimer } from "./screen.js";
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
  #refreshProblem = null;

  constructor({ user, now_ms: nowMs, scope, search, schedules, two_buttons: twoButtons }) {
    Object.assign(this, { scope, search, schedules, twoButtons });
    this.queue = new Queue(scope);
    this.undos = new Undos(`${user}:${location.search}`);
    this.frame = new CardFrame($("#card"), { onReady: () => ($("#reveal").ariaDisabled = null), onReveal: () => this.reveal() });
    const listener = {
      changed: () => this.#drawConnection(),
      postLastAnswer: (path, body) => this.queue.postAnswer(path, body),
      drained: () => this.refresh(),
      delivered: (entry, reply) => this.#delivered(entry, reply),
      refused: (entry, error) => {
        this.undos.forget(entry.body?.key);
        if (entry.undo) this.queue.remove((card) => card.id === entry.card), this.#draw();
        this.#warn(refusal(entry, error));
      },
    };
    this.outbox = new Outbox(user, listener, nowMs);
    this.outbox.flush();
    setInterval(() => drawTimer(this.card, performance.now() - this.#shownAt), 1000);
    // Meanwhile the card may have been answered elsewhere, or a new day begun.
    document.addEventListener("visibilitychange", () => document.hidden || this.refresh({ doubtCurrent: true }));
  }

  get card() {
    return this.queue.current;
  }

  get problem() {
    return this.outbox.problem ?? this.#refreshProblem;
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
    const entry = this.outbox.addAnswer(card, {
      rating,
      version: card.version,
      offer: card.offer,
      practice: this.scope.practice,
      duration_ms: Math.round(performance.now() - this.#shownAt),
    });
    if (performance.now() - this.#warnedAt > WARNING_STAYS_MS) toast(); // What it said was about an earlier card.
    this.answered += 1;
    this.undos.push({ ...entry, undo: true }, card);
    this.queue.remove((other) => other === card);
    announceRating(rating, this.schedules ? card.intervals[rating - 1] : null, this.queue.counts);
    this.#draw();
  }

  /** A bulk action on the card. It leaves the queue, unless `becomes` says how it changes. */
  act(body, becomes) {
    this.isUndoingByKey = false;
    const { card } = this;
    this.undos.push({ ...this.outbox.addAction(card, body), undo: true }, { ...card });
    if (becomes) Object.assign(card, becomes);
    else this.queue.remove((other) => other === card || (body.siblings && other.note === card.note));
    this.#draw();
  }

  async edited(changeId) {
    const { card } = this;
    if (!card) return;
    this.undos.push({ card: card.id, path: `changes/${changeId}/undo/`, undoesEdit: true }, { ...card });
    await this.#reload(card.id);
    this.refresh();
  }

  undo({ byKey = false } = {}) {
    const last = this.undos.pop();
    if (!last) return;
    this.isUndoingByKey = byKey;
    if (last.entry.answeredAt) this.answered = Math.max(0, this.answered - 1);
    if (last.card) this.queue.putFirst({ ...last.card, unverified: true });
    this.outbox.add({ ...last.entry, fetchCard: !last.card });
    toast("Undone.");
    this.#draw();
  }

  async refresh({ doubtCurrent = false } = {}) {
    clearTimeout(this.#refreshTimer);
    if (this.outbox.entries.length) return; // The server's queue would still hold those cards.
    try {
      await this.queue.refresh({ doubtCurrent: doubtCurrent && !$("dialog[open]") });
      this.#refreshProblem = null;
      this.frame.preload(this.queue.cards);
    } catch (error) {
      this.#refreshProblem = error;
      if (error.status === 404) this.queue.remove(() => true); // The deck or the practice has been deleted.
    }
    this.#draw();
    this.#drawConnection();
    if (!this.card || this.#refreshProblem) this.#refreshTimer = setTimeout(() => this.refresh(), IDLE_REFRESH_MS);
  }

  #delivered(entry, reply) {
    if (isAnswer(entry) && reply.card === null) {
      this.undos.forget(entry.body.key);
      this.#warn("That card has been deleted. Your answer is kept in its history.");
    } else if (reply.leech) toast(`You keep forgetting that card${reply.card?.suspended ? ", so it is now suspended" : ""}. Rewriting it may help.`);
    else if (reply.break_may_help && Date.now() - this.#advisedAt > ADVICE_EVERY_MS) {
      this.#advisedAt = Date.now();
      toast("You are forgetting more than you usually do. A break may help.");
    }
    if (entry.undo || entry.undoesEdit) this.#reload(entry.card, entry.fetchCard);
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
      Object.assign(card, fresh, { unverified: false });
      if (changed) this.frame.show(card, "question", { interactive: !this.revealed, takesFocus: !this.isUndoingByKey, keepsTyped: true });
      if (changed && this.revealed) this.frame.show(card, "answer", { interactive: false });
    }
    this.#draw();
  }

  #draw() {
    const card = this.card ?? null;
    if (card === this.#onScreen) return drawScreen(this);
    this.#onScreen = card;
    this.revealed = false;
    this.#shownAt = performance.now();
    drawScreen(this); // First, because a hidden frame cannot take the focus for a typed answer.
    card ? this.frame.show(card, "question", { takesFocus: !this.isUndoingByKey }) : this.frame.player("stop");
    drawTimer(card, 0);
  }

  #drawConnection() {
    drawConnection(this.outbox.entries, this.problem);
    if (!this.card) drawScreen(this);
  }
}
