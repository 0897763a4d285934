// What the tree lists: saved searches, decks, tags and the other things to search by.
import { FLAGS } from "../cards/marks.js";
import { nest } from "./outline.js";

/** @typedef {import("./outline.js").Entry} Entry */

const STATES = [
  ["Due", "is:due", "It is time to review these cards."],
  ["New", "is:new", "You have never studied these cards."],
  ["Learning", "is:learn", "These cards come back within minutes, until you get them right."],
  ["Suspended", "is:suspended", "These cards are hidden until you unsuspend them."],
  ["Buried", "is:buried", "These cards are hidden until tomorrow."],
  ["Studied today", "rated:1"],
  ["Forgotten today", "rated:1:1"],
  ["Added today", "added:1"],
  ["Edited today", "edited:1"],
  ["Often forgotten", "tag:leech", "Anki calls these cards leeches."],
  ["Marked", "tag:marked"],
  ["Without tags", "tag:none"],
];
export const OPEN_AT_FIRST = ["Saved searches", "Decks", "Tags"];

/**
 * @param {string} label
 * @param {string} search
 * @param {Partial<Entry>} more
 * @returns {Entry}
 */
const leaf = (label, search, more) => ({ key: `search:${search}`, label, search, path: label.toLowerCase(), children: [], ...more });

/**
 * @param {Record<"decks" | "tags" | "note_types", Parameters<typeof nest>[1]>} counts
 * @param {import("./saved-searches.js").SavedSearch[]} searches
 * @returns {Entry[]}
 */
export function sections(counts, searches) {
  const decks = nest("deck", counts.decks);
  /** @param {"cards" | "suspended"} key */
  const total = (key) => decks.reduce((sum, deck) => sum + (deck[key] ?? 0), 0);
  const groups = {
    "Saved searches": searches.map((saved) => leaf(saved.name, saved.q, { key: `saved:${saved.id}`, help: saved.q, saved })),
    Decks: decks,
    Tags: nest("tag", counts.tags),
    Status: STATES.map(([label, search, help]) => leaf(label, search, { help })),
    Flags: FLAGS.slice(1).map((name, index) => leaf(`${name} flag`, `flag:${index + 1}`, { className: `flag flag${index + 1}` })),
    "Note types": counts.note_types.map(({ name, search, cards, suspended }) => leaf(name, search, { cards, suspended })),
  };
  const headings = Object.entries(groups).map(([label, children]) => ({ key: label, label, path: "", children }));
  return [leaf("All cards", "", { cards: total("cards"), suspended: total("suspended") }), ...headings.filter(({ children }) => children.length)];
}
