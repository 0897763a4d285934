// Turns entries into API requests. A function here throws if its entries must be sent again later.
import { api } from "../api.js";
import { measureClock, serverTimes } from "../clock.js";

/** @import { Entry } from "./entries.js" */
/** @typedef {{entry: Entry, reply?: any, reason?: string}} Outcome `reason` says why the server refused the entry. */
/** @typedef {(path: string, body: object) => Promise<any>} Post */

/** @type {Post} */
const post = (path, body) => api("POST", path, body);
const iso = (/** @type {number} */ ms) => new Date(ms).toISOString();

/**
 * Sends an answer that was given a moment ago. It goes without its time, so that the server refuses it if
 * another device was first.
 * @param {Entry} entry
 * @param {Post} [postFirst]
 */
export function sendFreshAnswer(entry, postFirst = post) {
  const path = `cards/${entry.card}/answer/`;
  const reply = postFirst(path, entry.body).catch(async (error) => {
    // A card that was only moved, suspended or deleted keeps the answer, which the server then needs the time of.
    const wasAnswered = error.status === 409 && (await api("GET", `cards/${entry.card}/`)).reps !== entry.reps;
    if (wasAnswered || ![404, 409].includes(error.status)) throw error;
    await measureClock();
    return post(path, { ...entry.body, answered_at: iso(serverTimes([entry.stamp])[0]) });
  });
  return outcomeOf(entry, reply);
}

/**
 * @param {Entry[]} entries
 * @param {number[]} times
 * @returns {Promise<Outcome[]>}
 */
export async function sendAnswers(entries, times) {
  const answers = entries.map(({ card, body }, index) => ({ ...body, card, answered_at: iso(times[index]) }));
  const { results } = await post("answers/", { answers });
  return entries.map((entry, index) => ({ entry, reply: results[index], reason: results[index].reason }));
}

/**
 * @param {Entry} entry It is not an answer.
 * @param {number} atMs
 * @returns {Promise<Outcome>}
 */
export async function sendOther(entry, atMs) {
  const { type, body, target } = entry;
  if (type === "access") return outcomeOf(entry, post("accesses/", { accesses: [{ ...body, at: iso(atMs) }] }));
  if (type === "action") return outcomeOf(entry, post("cards/bulk/", { ...body, at: iso(atMs) }));
  if (type === "note") return outcomeOf(entry, sendNote(body));
  if (!target) return outcomeOf(entry, post(`changes/${body.change}/undo/`, {}));

  // The target is sent again under its key, which changes nothing and gives the id of what to take back.
  const [{ reply, reason }] = target.type === "answer" ? await sendAnswers([target], [atMs]) : [await sendOther(target, atMs)];
  if (reason) return { entry, reason };
  return outcomeOf(entry, post(target.type === "answer" ? `reviews/${reply.review}/undo/` : `changes/${reply.id}/undo/`, {}));
}

/**
 * Adds a note to the deck with the name `deck_name`, which is created if there is none.
 * @param {Record<string, any>} note
 * @param {{id: number, name: string}[]} [knownDecks] The deck is looked for here first.
 */
export async function sendNote({ deck_name: name, ...note }, knownDecks = []) {
  const wanted = name.replace(/\s*::\s*/g, "::").toLowerCase();
  const isWanted = (/** @type {{name: string}} */ deck) => deck.name.toLowerCase() === wanted;
  let deck = knownDecks.find(isWanted);
  for (let page = 1, hasMore = true; hasMore && !deck; page += 1) {
    const { results, next } = await api("GET", `decks/?page_size=1000&page=${page}`);
    [deck, hasMore] = [results.find(isWanted), next !== null];
  }
  const { id } = deck ?? (await post("decks/", { name }));
  return post("notes/", { ...note, deck: id });
}

/**
 * @param {Entry} entry
 * @param {Promise<any>} request
 * @returns {Promise<Outcome>}
 */
function outcomeOf(entry, request) {
  return request.then(
    (reply) => ({ entry, reply }),
    (error) => {
      if (!error.reply || ![400, 404, 409].includes(error.status)) throw error;
      const gone = entry.type === "note" ? "Its note type has been deleted." : "The card has been deleted.";
      return { entry, reason: error.status === 404 ? gone : error.message };
    },
  );
}
