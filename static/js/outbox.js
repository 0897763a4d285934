// Answers, accesses, actions and undos wait here until the server has them. Each has its own place in localStorage,
// so they outlive a reload and tabs cannot overwrite each other's. Sending one twice does no harm.
import { api } from "./api.js";

const FRESH_MS = 5000;
const CLOCK_TOLERANCE_MS = 5000;
const RETRY_MS = [1000, 2000, 5000, 15000];

/** `crypto.randomUUID` is missing over plain HTTP. */
export function uuid() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return [...bytes].map((byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** How far this device's clock is behind. A small gap says more about the network than about the clock. */
function clockOffset(serverNowMs) {
  const sincePageArrived = performance.now() - performance.getEntriesByType("navigation")[0].responseStart;
  const offset = serverNowMs - (Date.now() - sincePageArrived);
  return Math.abs(offset) > CLOCK_TOLERANCE_MS ? Math.round(offset) : 0;
}

export const isAnswer = (entry) => Boolean(entry.answeredAt) && !entry.undo;

/**
 * Whether a refused answer should be sent again with its time. It should, unless the card was answered elsewhere.
 * @param {{card: number, reps?: number}} entry
 * @param {{status: number}} error
 */
async function stillCounts({ card, reps }, { status }) {
  return status === 404 || (status === 409 && (await api("GET", `cards/${card}/`)).reps === reps);
}

/**
 * Says why the server refused an entry.
 * @param {object} entry
 * @param {{status: number, message: string}} error
 */
export function refusal(entry, { status, message }) {
  return `${isAnswer(entry) ? "That answer was not counted" : "That did not work"}. ${status === 404 ? "The card has been deleted." : message}`;
}

export class Outbox {
  #prefix;
  #listener;
  #clockOffset;
  #sending = false;
  #failures = 0;
  #timer;
  #added = new Set(); // The places of what this tab added. Any tab may be the one to send it.
  #otherTabs;
  problem = null; // The ApiError that holds things up, if any.

  /** The listener may have delivered(entry, reply), refused(entry, error), changed(), drained() and postLastAnswer(path, body). */
  constructor(userId, listener, serverNowMs) {
    this.#prefix = `srsweb:outbox:${userId}:`;
    this.#clockOffset = clockOffset(serverNowMs);
    this.#listener = listener;
    addEventListener("online", () => this.flush());
    this.#otherTabs = new BroadcastChannel(this.#prefix);
    this.#otherTabs.onmessage = ({ data }) => this.#added.has(data.entry.place) && this.#tell(data);
  }

  get entries() {
    const places = Object.keys(localStorage).filter((key) => key.startsWith(this.#prefix)).sort();
    return places.map((place) => ({ ...JSON.parse(localStorage.getItem(place)), place })).filter((entry) => entry.path);
  }

  /** `unverified` says that the card's version is known to be behind. */
  addAnswer({ id, reps, unverified }, body) {
    const times = { givenAt: Date.now(), answeredAt: new Date(Date.now() + this.#clockOffset) };
    return this.add({ card: id, path: `cards/${id}/answer/`, body: { ...body, key: uuid() }, reps, unverified, ...times });
  }

  addAccess({ id }, details = {}) {
    const access = { ...details, card: id, key: uuid() };
    return this.add({ card: id, path: "accesses/", body: { accesses: [access] }, givenAt: Date.now() });
  }

  addAction({ id }, body) {
    return this.add({ card: id, path: "cards/bulk/", body: { ...body, cards: [id], key: uuid() } });
  }

  /** With `undo`, the request is sent again under its key, which gives the id of what to take back. */
  add(entry) {
    const last = this.entries.at(-1)?.place.slice(this.#prefix.length) ?? "0";
    const order = Math.max(parseInt(last) + 1, Date.now());
    const place = `${this.#prefix}${order}:${uuid()}`;
    localStorage.setItem(place, JSON.stringify(entry));
    this.#added.add(place);
    this.flush();
    return entry;
  }

  async flush() {
    this.#listener.changed?.();
    if (this.#sending) return;
    this.#sending = true;
    clearTimeout(this.#timer);
    let entry;
    while (([entry] = this.entries) && entry && (await this.#deliver(entry))) {
      localStorage.removeItem(entry.place);
      this.#listener.changed?.();
    }
    this.#sending = false;
    if (!entry) [this.problem, this.#failures] = [null, 0];
    this.#listener.changed?.();
    if (!entry) return this.#listener.drained?.();
    this.#timer = setTimeout(() => this.flush(), RETRY_MS[this.#failures - 1] ?? RETRY_MS.at(-1));
  }

  #withItsTime({ body, answeredAt, givenAt }) {
    if (!body?.accesses) return { ...body, answered_at: answeredAt };
    return { accesses: body.accesses.map((access) => ({ ...access, at: new Date(givenAt + this.#clockOffset) })) };
  }

  /** Whether the entry is done with, one way or the other. */
  async #deliver(entry) {
    // A fresh answer goes without its time, so that the server refuses it if another device was first.
    const waited = this.#failures || entry.unverified || Date.now() - entry.givenAt > FRESH_MS;
    try {
      const body = waited ? this.#withItsTime(entry) : entry.body;
      const isLastAnswer = isAnswer(entry) && this.#added.has(entry.place) && this.entries.length === 1;
      const post = isLastAnswer && this.#listener.postLastAnswer;
      let reply = await (post ? post(entry.path, body) : api("POST", entry.path, body)).catch(async (error) => {
        if (waited || !isAnswer(entry) || !(await stillCounts(entry, error))) throw error;
        return api("POST", entry.path, this.#withItsTime(entry));
      });
      if (entry.undo) reply = await api("POST", reply.review ? `reviews/${reply.review.id}/undo/` : `changes/${reply.id}/undo/`);
      this.#settle({ entry, reply });
    } catch (error) {
      if (![400, 404, 409].includes(error.status)) {
        this.problem = error;
        this.#failures += 1;
        return false;
      }
      this.#settle({ entry, error });
    }
    this.problem = null;
    return true;
  }

  #settle(outcome) {
    if (!this.#added.has(outcome.entry.place)) this.#otherTabs.postMessage(outcome);
    this.#tell(outcome);
  }

  #tell({ entry, reply, error }) {
    this.#added.delete(entry.place);
    error ? this.#listener.refused?.(entry, error) : this.#listener.delivered?.(entry, reply);
  }
}
