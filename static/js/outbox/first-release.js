// Converts what release 0.1.0 left in the browser: waiting requests, and the steps that a tab can undo.
import { FORMAT } from "./entries.js";

/** @import { Entry, Request } from "./entries.js" */

const PLACE = /^srsweb:outbox:(\d+):(\d+):/;

/** @returns {Map<string, Entry>} The converted entries of all users, by their keys in localStorage. */
export function entriesOfFirstRelease() {
  const entries = new Map();
  for (const place of Object.keys(localStorage)) {
    const [, user, order] = PLACE.exec(place) ?? [];
    const old = user && JSON.parse(localStorage.getItem(place) ?? "null");
    if (old?.path) entries.set(place, { ...asEntry(old, requestOfFirstRelease(old, user), user), id: place, order: Number(order) });
  }
  return entries;
}

/**
 * @param {Record<string, any>} old
 * @param {string} user
 * @returns {Request}
 */
export function requestOfFirstRelease(old, user) {
  const { card, path, body, reps } = old;
  if (old.undoesEdit) return { type: "undo", card, body: { change: Number(path.split("/")[1]) } };
  if (old.undo) {
    const target = asEntry(old, requestOfFirstRelease({ ...old, undo: false }, user), user);
    return { type: "undo", card, body: {}, target };
  }
  if (path === "accesses/") return { type: "access", card, body: body.accesses[0] };
  if (path === "cards/bulk/") return { type: "action", card, body };
  return { type: "answer", card, body, reps, mayBeOutdated: true };
}

/**
 * @param {Record<string, any>} old
 * @param {Request} request
 * @param {string} user
 * @returns {Entry}
 */
function asEntry({ givenAt = Date.now(), answeredAt }, request, user) {
  const atMs = answeredAt ? Date.parse(answeredAt) : givenAt;
  const stamp = { atMs, deviceMs: givenAt, notBeforeMs: 0, isTrusted: Boolean(answeredAt) };
  return { ...request, format: FORMAT, id: request.body.key, user, order: 0, stamp, status: "tried" };
}
