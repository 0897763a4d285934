// Says what waits in the outbox, and what the server has refused.
import { element } from "../dom.js";
import { counted } from "../format.js";
import { withoutUndone } from "./entries.js";
import { outbox } from "./outbox.js";

/** @import { Entry } from "./entries.js" */

export const NOTE_WAITS = "The note is saved on this device, and will be added when you are connected.";
export const STORAGE_IS_FULL = "This device has no room to store your answers. Keep this page open until they are sent.";

/** Returns words such as "1 note and 3 answers", or "" if nothing waits. */
export function whatWaits() {
  const entries = outbox.waiting;
  const kept = withoutUndone(entries);
  const count = (/** @type {string} */ type) => kept.filter((entry) => entry.type === type).length;
  // An undo is a change of its own only if what it takes back has been sent.
  const undos = entries.filter(({ type, target }) => type === "undo" && !entries.some(({ id }) => id === target?.id));
  const counts = { change: count("action") + count("access") + undos.length, note: count("note"), answer: count("answer") };
  const named = Object.entries(counts).flatMap(([noun, number]) => (number ? [counted(number, noun)] : []));
  return new Intl.ListFormat("en-GB").format(named);
}

/**
 * @param {Entry} entry
 * @param {string} reason
 */
export function refusalText({ type }, reason) {
  return `${type === "answer" ? "That answer was not counted" : "That did not work"}. ${reason}`;
}

/** @param {{status?: number} | null} problem */
export const needsLogin = (problem) => problem?.status === 401 || problem?.status === 403;

export function loginLink() {
  const next = encodeURIComponent(location.pathname + location.search);
  return element("a", { href: `/login/?next=${next}` }, "Log in again");
}

/**
 * Keeps a page's notices up to date. A refusal stays until the learner dismisses it.
 * @param {HTMLElement} status It says what waits. The refusals come after it.
 */
export function showNotices(status) {
  const refusals = element("div", { className: "stack tight", hidden: true });
  status.after(refusals);
  let drawnIds = "";
  const changed = () => {
    const waiting = whatWaits();
    status.hidden = !outbox.problem || !waiting;
    status.replaceChildren(`${waiting} waiting to be sent. `, needsLogin(outbox.problem) ? loginLink() : "", outbox.isAtRisk ? STORAGE_IS_FULL : "");
    const { refused } = outbox;
    if (drawnIds === (drawnIds = refused.map(({ id }) => id).join())) return;
    refusals.replaceChildren(...groupedByNotice(refused).map(refusalNotice));
    refusals.hidden = !refused.length;
  };
  outbox.listen({ changed });
  outbox.ready.then(changed);
}

/** @param {Entry[]} entries */
function groupedByNotice(entries) {
  /** @type {Map<string, Entry[]>} */
  const groups = new Map();
  for (const entry of entries) {
    const name = entry.type === "note" ? entry.id : `${entry.type} ${entry.reason}`;
    groups.set(name, [...(groups.get(name) ?? []), entry]);
  }
  return [...groups.values()];
}

/** @param {Entry[]} entries They were refused for the same reason. */
function refusalNotice(entries) {
  const [{ type, reason, body }] = entries;
  const were = entries.length === 1 ? "was" : "were";
  const lines = [`${counted(entries.length, "change")} ${were} not saved. ${reason}`];
  if (type === "answer") lines[0] = `${counted(entries.length, "answer")} ${were} not counted. ${reason}`;
  if (type === "note") {
    lines[0] = `A note was not added. ${reason} Copy the note’s text below if you still need it.`;
    lines.push(...Object.entries(body.fields).filter(([, html]) => html).map(([name, html]) => `${name}: ${asText(html)}`));
  }
  const text = element("div", { className: "grow name" }, ...lines.map((line) => element("p", {}, line)));
  const dismiss = element("button", { onclick: () => outbox.forget(entries) }, "Dismiss");
  return element("div", { className: "notice error row", role: "alert" }, text, dismiss);
}

/** @param {string} html */
const asText = (html) => new DOMParser().parseFromString(html.replaceAll("<br>", " "), "text/html").body.textContent;
