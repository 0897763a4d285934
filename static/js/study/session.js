// One sitting: which card is up, whether it is revealed, and what can be undone.
import { CardFrame } from "../card-frame.js";
import { $, toast } from "../dom.js";
import { Outbox, uuid } from "./outbox.js";
import { Queue } from "./queue.js";
import { drawConnection, drawScreen } from "./screen.js";

const IDLE_REFRESH_MS = 15000;

export class Session {
  revealed = false;
  answered = 0;
  #undos = [];
  #onScreen = null;
  #shownAt = 0;
  #refreshTimer;
  #refreshProblem = null;

  constructor({ user, now_ms: nowMs, scope }) {
    this.scope = scope;
    this.queue = new Queue(scope);
    this.frame = new CardFrame($("#card"), { onReveal: () => this.reveal() });
    this.outbox = new Outbox(user, nowMs, {
      changed: () => this.#drawConnection(),
      drained: () => this.refresh(),
      delivered: (entry, reply) => entry.undo && this.update(reply.card),
      refused: (entry, error) => {
        this.#undos = this.#undos.filter((undo) => undo.key !== entry.body.key);
        toast(`${entry.undo ? "Not undone" : "That answer was not counted"}. ${error.message}`);
      },
    });
    this.outbox.flush();
  }

  get canUndo() {
    return this.#undos.length > 0;
  }

  reveal() {
    if (!this.queue.current || this.revealed) return;
    this.revealed = true;
    this.frame.show(this.queue.current, "answer");
    drawScreen(this);
  }

  grade(rating) {
    const card = this.queue.current;
    if (!card || !this.revealed) return;
    const { version, offer, unverified } = card;
    const body = { rating, version, offer, key: uuid(), duration_ms: Math.round(performance.now() - this.#shownAt) };
    const answer = this.outbox.addAnswer({ card: card.id, body, unverified });
    this.answered += 1;
    this.queue.remove((other) => other === card);
    this.remember(card, () => {
      this.answered -= 1;
      this.outbox.addUndo(answer);
    }, body.key);
  }

  /** Notes how to take back what was just done to a card, and moves on if the card is gone. */
  remember(card, takeBack, key) {
    this.#undos.push({ card, takeBack, key });
    this.#draw();
  }

  undo() {
    const last = this.#undos.pop();
    if (!last) return;
    this.queue.putFirst({ ...last.card, unverified: true });
    this.#onScreen = null;
    last.takeBack();
    this.#draw();
  }

  /** Takes the server's newer view of the card on the screen. */
  update(card) {
    const current = this.queue.current;
    if (current?.id !== card.id) return;
    const changed = current.content_stamp !== card.content_stamp;
    Object.assign(current, card, { unverified: false });
    if (changed) this.frame.show(current, "question", { interactive: !this.revealed });
    if (changed && this.revealed) this.frame.show(current, "answer", { interactive: false });
    drawScreen(this);
  }

  async refresh() {
    clearTimeout(this.#refreshTimer);
    if (this.outbox.entries.length) return; // The server's queue would still hold those cards.
    try {
      await this.queue.refresh({ keepCurrent: () => this.#onScreen !== null });
      this.#refreshProblem = null;
      this.frame.preload(this.queue.cards);
    } catch (error) {
      this.#refreshProblem = error;
    }
    this.#draw();
    this.#drawConnection();
    if (!this.queue.current || this.#refreshProblem) this.#refreshTimer = setTimeout(() => this.refresh(), IDLE_REFRESH_MS);
  }

  #draw() {
    const card = this.queue.current ?? null;
    if (card !== this.#onScreen) {
      this.#onScreen = card;
      this.revealed = false;
      this.#shownAt = performance.now();
      card ? this.frame.show(card, "question") : this.frame.player("stop");
    }
    drawScreen(this);
  }

  #drawConnection() {
    const waiting = this.outbox.entries.filter((entry) => !entry.undo).length;
    drawConnection(waiting, this.outbox.problem ?? this.#refreshProblem);
  }
}
