// Answers, accesses, actions, notes and undos wait here until the server has them. Every page sends them, in
// order. Two tabs may send the same entry, which the server counts once.
import { measureClock, serverTimes, stampNow } from "../clock.js";
import { uuid } from "../ids.js";
import { freeSpace, keepsCards, learner } from "../offline/device.js";
import { FORMAT, isWaiting, nextToSend } from "./entries.js";
import { sendAnswers, sendFreshAnswer, sendOther } from "./requests.js";
import { EntryStorage } from "./storage.js";

/** @import { Entry, Request } from "./entries.js" */
/** @import { Outcome, Post } from "./requests.js" */
/**
 * @typedef {object} Listener
 * @property {() => void} [changed]
 * @property {(outcome: Outcome) => void} [settled] The server has stored or refused an entry of this tab.
 * @property {(hasSent: boolean) => void} [drained] Nothing waits any more.
 */

const FRESH_MS = 5000;
const RETRY_MS = [1000, 2000, 5000, 15000];

class Outbox {
  #storage = new EntryStorage(learner, freeSpace);
  #otherTabs = new BroadcastChannel(`srsweb:outbox:${learner}`);
  /** @type {Listener[]} */
  #listeners = [];
  /** @type {Set<string>} The ids of what this tab added. Any tab may be the one to send it. */
  #added = new Set();
  /** @type {Map<string, Entry>} Sent entries leave no trace on a device that keeps no cards, so they are here. */
  #sent = new Map();
  #isSending = false;
  #failures = 0;
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #retryTimer;
  /** @type {(Error & {status?: number}) | null} What holds things up, if anything. */
  problem = null;
  /** @type {Post | undefined} The study page sends the last waiting answer through this. */
  postLastAnswer;
  ready = this.#storage.open();

  constructor() {
    addEventListener("online", () => this.flush());
    addEventListener("beforeunload", (event) => this.isAtRisk && event.preventDefault());
    document.addEventListener("visibilitychange", () => document.hidden || this.flush());
    this.#otherTabs.onmessage = async (/** @type {MessageEvent<Outcome[]>} */ { data: outcomes }) => {
      const wasWaiting = this.problem || this.#added.size;
      await this.#storage.read();
      this.#report(outcomes);
      if (wasWaiting && !this.waiting.length) this.flush(true);
    };
  }

  /** Everything that the stored cards may not include yet, in order. */
  get log() {
    const entries = new Map([...this.#storage.entries, ...this.#sent.values()].map((entry) => [entry.id, entry]));
    return [...entries.values()].filter((entry) => entry.status !== "refused").sort((a, b) => a.order - b.order);
  }

  get waiting() {
    return this.#storage.entries.filter(isWaiting);
  }

  get refused() {
    return this.#storage.entries.filter((entry) => entry.status === "refused");
  }

  /** Whether the browser has refused to store something that waits. */
  get isAtRisk() {
    return this.#storage.unwritten.some(isWaiting);
  }

  /** @param {Listener} listener */
  listen(listener) {
    this.#listeners.push(listener);
  }

  /**
   * @param {Request} request It gets a key unless it has one.
   * @returns {Entry}
   */
  add(request) {
    const order = Math.max(Date.now(), (this.log.at(-1)?.order ?? 0) + 1);
    const body = { key: uuid(), ...request.body };
    /** @type {Entry} */
    const entry = { ...request, body, format: FORMAT, id: uuid(), user: learner, order, stamp: stampNow(), status: "new" };
    this.#added.add(entry.id);
    this.#storage.add(entry).then(() => this.#announce([]));
    this.flush();
    return entry;
  }

  /** @param {Entry[]} entries Sent or refused entries that are no longer needed. */
  async forget(entries) {
    if (!entries.length) return;
    for (const { id } of entries) this.#sent.delete(id);
    await this.#storage.change(() => new Map(entries.map(({ id }) => [id, null])));
    this.#announce([]);
  }

  /**
   * Sends what waits. If the server cannot take it, this tries again later by itself.
   * @param {boolean} hasSent Whether another tab has just sent what this one was waiting for.
   */
  async flush(hasSent = false) {
    if (this.#isSending) return;
    this.#isSending = true;
    clearTimeout(this.#retryTimer);
    await this.ready;
    this.#report([]);
    try {
      hasSent ||= this.waiting.length > 0;
      while (this.waiting.length) await this.#sendNext();
      [this.problem, this.#failures] = [null, 0];
    } catch (error) {
      this.problem = /** @type {Error} */ (error);
      this.#retryTimer = setTimeout(() => this.flush(), RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1));
    }
    this.#isSending = false;
    this.#report([]);
    if (!this.problem) for (const listener of this.#listeners) listener.drained?.(hasSent);
  }

  async #sendNext() {
    const isFresh = (/** @type {Entry} */ entry) =>
      !this.#failures && !entry.mayBeOutdated && Math.abs(Date.now() - entry.stamp.deviceMs) < FRESH_MS;
    // This also finds out whether the server is there. While it is not, entries stay new, and an undo cancels them.
    if (!isFresh(this.waiting[0])) await measureClock();
    const next = await this.#takeNext(isFresh);
    if (!next.length) return;
    const [first] = next;
    const waiting = this.waiting;
    /** @type {Outcome[]} */
    let outcomes;
    if (first.type === "answer" && next.length === 1 && isFresh(first)) {
      const isLast = waiting.length === 1 && this.#added.has(first.id);
      outcomes = [await sendFreshAnswer(first, isLast ? this.postLastAnswer : undefined)];
    } else {
      await measureClock();
      const later = waiting.filter((entry) => !next.some(({ id }) => id === entry.id));
      const times = serverTimes([...next, ...later].map((entry) => entry.stamp));
      outcomes = first.type === "answer" ? await sendAnswers(next, times) : [await sendOther(first, times[0])];
    }
    this.problem = null;
    await this.#storage.change(() => new Map(outcomes.map((outcome) => [outcome.entry.id, whatIsKept(outcome)])));
    this.#announce(outcomes);
  }

  /**
   * Marks the entries that are next as tried, and returns them.
   * @param {(entry: Entry) => boolean} goesAlone
   */
  async #takeNext(goesAlone) {
    /** @type {Entry[]} */
    let taken = [];
    await this.#storage.change((entries) => {
      const { cancelled, next } = nextToSend(entries, goesAlone);
      taken = next.map((entry) => ({ ...entry, status: "tried" }));
      /** @type {import("./storage.js").Changes} */
      const changes = new Map(taken.map((entry) => [entry.id, entry]));
      for (const { id } of cancelled) changes.set(id, null);
      return changes;
    });
    return taken;
  }

  /** @param {Outcome[]} outcomes */
  #announce(outcomes) {
    this.#otherTabs.postMessage(outcomes);
    this.#report(outcomes);
  }

  /** @param {Outcome[]} outcomes */
  #report(outcomes) {
    for (const outcome of outcomes) {
      const { entry, reason } = outcome;
      if (!reason && !keepsCards()) this.#sent.set(entry.id, { ...entry, status: "sent" });
      if (this.#added.delete(entry.id)) for (const listener of this.#listeners) listener.settled?.(outcome);
    }
    for (const listener of this.#listeners) listener.changed?.();
  }
}

/**
 * @param {Outcome} outcome
 * @returns {Entry | null}
 */
function whatIsKept({ entry, reason }) {
  if (reason) return { ...entry, status: "refused", reason };
  return keepsCards() && entry.type !== "note" && entry.type !== "access" ? { ...entry, status: "sent" } : null;
}

export const outbox = new Outbox();
