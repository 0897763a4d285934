// Answers and undos wait here until the server has them. Each has its own place in localStorage, so
// they outlive a reload and tabs cannot overwrite each other's. Sending one twice does no harm.
import { api } from "../api.js";

const FRESH_MS = 5000;
const RETRY_MS = [1000, 2000, 5000, 15000];

/** `crypto.randomUUID` is missing over plain HTTP. */
export function uuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

export class Outbox {
  #prefix;
  #listener;
  #clockOffset;
  #sending = false;
  #failures = 0;
  #timer;
  #lastOrder = 0;
  problem = null; // The ApiError that holds things up, if any.

  /** The listener gets delivered(entry, reply), refused(entry, error), changed() and drained(). */
  constructor(userId, serverNowMs, listener) {
    this.#prefix = `srsweb:outbox:${userId}:`;
    this.#clockOffset = serverNowMs - Date.now();
    this.#listener = listener;
    addEventListener("online", () => this.flush());
  }

  get entries() {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix)).sort();
    return keys.map((place) => ({ ...JSON.parse(localStorage.getItem(place)), place }));
  }

  /** `answer` is { card, body }. With `unverified`, its version is known to be behind. */
  addAnswer(answer) {
    return this.#add({ ...answer, givenAt: Date.now(), answeredAt: new Date(Date.now() + this.#clockOffset) });
  }

  /** The answer travels along: sent again under its key, it gives the id of the review to undo. */
  addUndo(answer) {
    this.#add({ ...answer, undo: true });
  }

  #add(entry) {
    this.#lastOrder = Math.max(this.#lastOrder + 1, Date.now());
    localStorage.setItem(`${this.#prefix}${this.#lastOrder}:${entry.body.key}`, JSON.stringify(entry));
    this.flush();
    return entry;
  }

  async flush() {
    this.#listener.changed();
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    let entry;
    while (([entry] = this.entries) && entry && (await this.#deliver(entry))) {
      localStorage.removeItem(entry.place);
      this.#listener.changed();
    }
    this.#sending = false;
    this.#listener.changed();
    if (!entry) return this.#listener.drained();
    this.#timer = setTimeout(() => this.flush(), RETRY_MS[this.#failures - 1] ?? RETRY_MS.at(-1));
  }

  /** Whether the entry is done with, one way or the other. */
  async #deliver(entry) {
    // A fresh answer goes without its time, so that the server refuses it if another device was first.
    const waited = this.#failures || entry.unverified || Date.now() - entry.givenAt > FRESH_MS;
    try {
      const body = waited ? { ...entry.body, answered_at: entry.answeredAt } : entry.body;
      let reply = await api("POST", `cards/${entry.card}/answer/`, body);
      if (entry.undo) reply = await api("POST", `reviews/${reply.review.id}/undo/`);
      this.#listener.delivered(entry, reply);
    } catch (error) {
      if (![400, 404, 409].includes(error.status)) {
        this.problem = error;
        this.#failures += 1;
        return false;
      }
      this.#listener.refused(entry, error);
    }
    this.problem = null;
    this.#failures = 0;
    return true;
  }
}
