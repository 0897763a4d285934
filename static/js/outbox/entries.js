// The entries of the outbox, and the rules for the order in which they are sent.

/** Raise this when an entry's layout changes, and convert the earlier entries in `storage.js`. */
export const FORMAT = 1;
const MAX_ANSWERS_PER_REQUEST = 1000;

/**
 * @typedef {object} Request What the learner did.
 * @property {"answer" | "access" | "action" | "note" | "undo"} type
 * @property {number} [card]
 * @property {Record<string, any>} body What is sent. Its `key` makes it count once, however often it is sent.
 * @property {number} [reps] Of an answer: how many answers the card had before.
 * @property {boolean} [mayBeOutdated] Of an answer: the card's version is not known to be the server's.
 * @property {boolean} [keepsSchedule] Of an answer: it is practice that changes no due date.
 * @property {Entry} [target] Of an undo: what it takes back. Without one, the body names a `change`.
 */
/**
 * @typedef {object} Bookkeeping
 * @property {number} format
 * @property {string} id
 * @property {string} user
 * @property {number} order
 * @property {import("../clock.js").Stamp} stamp
 * @property {"new" | "tried" | "sent" | "refused"} status The server may have a tried entry. A sent one is kept
 *   until the stored cards include it, and a refused one until the learner has read its `reason`.
 * @property {string} [reason]
 */
/** @typedef {Request & Bookkeeping} Entry */

/** @param {Entry} entry */
export const isWaiting = (entry) => entry.status === "new" || entry.status === "tried";

/**
 * Leaves out the undos, and what they take back.
 * @param {Entry[]} entries
 */
export function withoutUndone(entries) {
  const undone = new Set(entries.filter((entry) => entry.status !== "refused").map((entry) => entry.target?.id));
  return entries.filter((entry) => entry.type !== "undo" && !undone.has(entry.id));
}

/**
 * Decides what is sent next. An undo and its target cancel each other if the server cannot have the target.
 * @param {Entry[]} entries In order.
 * @param {(entry: Entry) => boolean} goesAlone
 * @returns {{cancelled: Entry[], next: Entry[]}} `next` is one entry, or answers that follow each other.
 */
export function nextToSend(entries, goesAlone) {
  const byId = new Map(entries.map((entry) => [entry.id, entry]));
  const cancelled = new Set();
  for (const undo of entries.filter(isWaiting)) {
    const target = undo.target && byId.get(undo.target.id);
    if (target?.status === "new" || target?.status === "refused") cancelled.add(undo).add(target);
  }
  const waiting = entries.filter((entry) => isWaiting(entry) && !cancelled.has(entry));
  const firstOther = waiting.findIndex((entry) => entry.type !== "answer");
  const answers = Math.min(firstOther < 0 ? waiting.length : firstOther, MAX_ANSWERS_PER_REQUEST);
  return { cancelled: [...cancelled], next: waiting.slice(0, answers && !goesAlone(waiting[0]) ? answers : 1) };
}
