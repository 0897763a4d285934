// Turns nested names into a tree, and says which of its rows show. A few hundred show, however many there are.

/**
 * @typedef {object} Entry
 * @property {string} key Stays the same when the tree is loaded again.
 * @property {string} label
 * @property {string} path The full name in lower case, which the filter box searches.
 * @property {Entry[]} children
 * @property {string} [search] A heading has none.
 * @property {string} [help]
 * @property {string} [className]
 * @property {number} [cards]
 * @property {number} [suspended]
 * @property {import("./saved-searches.js").SavedSearch} [saved]
 *
 * @typedef {object} Row
 * @property {Entry} entry
 * @property {number} level
 * @property {number} place Among its `siblings`, from 1.
 * @property {number} siblings
 * @property {boolean} [isOpen]
 * @property {boolean} [isMatch]
 * @property {number} [notShown] This row stands for so many further children of `entry`.
 */

export const ROWS_AT_ONCE = 200;
const byNumbersToo = new Intl.Collator("en", { numeric: true, sensitivity: "base" });

/**
 * @param {string} kind
 * @param {{name: string, search: string, cards: number, suspended: number}[]} counts Parents come first.
 * @returns {Entry[]}
 */
export function nest(kind, counts) {
  /** @type {Entry[]} */
  const top = [];
  /** @type {Map<string, Entry>} */
  const entries = new Map();
  for (const { name, ...rest } of counts) {
    const parts = name.split("::");
    const parent = entries.get(parts.slice(0, -1).join("::").toLowerCase());
    const path = name.toLowerCase();
    const entry = { ...rest, key: `${kind}:${path}`, label: (parent && parts.at(-1)) || name, path, children: [] };
    entries.set(path, entry);
    (parent?.children ?? top).push(entry);
  }
  // "Lecture 2" comes before "Lecture 10".
  for (const list of [top, ...[...entries.values()].map((entry) => entry.children)]) list.sort((a, b) => byNumbersToo.compare(a.label, b.label));
  return top;
}

/**
 * Finds the topmost entries whose full names have all the words, and the entries that lead to them.
 * @param {Entry[]} roots
 * @param {string} text
 */
export function filter(roots, text) {
  const words = text.toLowerCase().split(/\s+/).filter(Boolean);
  const [matches, above] = [new Set(), new Set()];
  let count = 0;
  /** @param {Entry} entry */
  function visit(entry) {
    if (entry.search !== undefined && words.every((word) => entry.path.includes(word))) {
      count += 1;
      return count <= ROWS_AT_ONCE && Boolean(matches.add(entry.key));
    }
    const leadsToMatch = entry.children.filter(visit).length > 0;
    if (leadsToMatch) above.add(entry.key);
    return leadsToMatch;
  }
  roots.forEach(visit);
  return { matches, above, count };
}

/**
 * @param {Entry[]} roots
 * @param {object} view
 * @param {Set<string>} view.open
 * @param {Map<string, number>} view.limits How many children of an entry show, if more than `ROWS_AT_ONCE`.
 * @param {ReturnType<typeof filter> | null} view.found
 */
export function rowsOf(roots, { open, limits, found }) {
  /** @type {Row[]} */
  const rows = [];
  /**
   * @param {Entry[]} entries
   * @param {number} level
   * @param {Entry} [parent]
   */
  function add(entries, level, parent) {
    const isNarrowed = found && (!parent || found.above.has(parent.key));
    const kept = isNarrowed ? entries.filter(({ key }) => found.matches.has(key) || found.above.has(key)) : entries;
    const limit = limits.get(parent?.key ?? "") ?? ROWS_AT_ONCE;
    kept.slice(0, limit).forEach((entry, index) => {
      const isOpen = entry.children.length ? open.has(entry.key) : undefined;
      rows.push({ entry, level, place: index + 1, siblings: kept.length, isOpen, isMatch: found?.matches.has(entry.key) });
      if (isOpen) add(entry.children, level + 1, entry);
    });
    if (parent && kept.length > limit) rows.push({ entry: parent, level, place: limit + 1, siblings: kept.length, notShown: kept.length - limit });
  }
  add(roots, 1);
  return rows;
}

/**
 * Returns the entries from a root down to the first one that has this search, or none.
 * @param {Entry[]} entries
 * @param {string} search In lower case.
 * @returns {Entry[]}
 */
export function pathTo(entries, search) {
  for (const entry of entries) {
    if (entry.search?.toLowerCase() === search) return [entry];
    const below = pathTo(entry.children, search);
    if (below.length) return [entry, ...below];
  }
  return [];
}

/**
 * Joins a term to a search as Anki does: Ctrl narrows the search, Shift widens it, and Alt leaves the term out.
 * @param {string} search
 * @param {string} term
 * @param {{ctrlKey?: boolean, metaKey?: boolean, shiftKey?: boolean, altKey?: boolean}} keys
 */
export function combine(search, term, { ctrlKey, metaKey, shiftKey, altKey }) {
  if (!term.trim() || !(ctrlKey || metaKey || shiftKey || altKey)) return term;
  const isOneTerm = /^("(\\.|[^"\\])*"|[^\s()-][^\s()]*)$/.test(term);
  const added = (altKey ? "-" : "") + (isOneTerm ? term : `(${term})`);
  if (!search.trim()) return added;
  if (shiftKey) return `${search} or ${added}`;
  return `${/\bor\b/i.test(search) ? `(${search})` : search} ${added}`;
}
