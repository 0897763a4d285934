// The columns that the table can show, and the learner's choice of them, which this browser remembers.
import { showMenu } from "../cards/dialogs.js";
import { $, element, store, stored } from "../dom.js";
import { interval } from "../format.js";
import { dateWriter } from "./dates.js";

/**
 * @typedef {object} Column
 * @property {string} title
 * @property {string} [shortTitle] For a phone.
 * @property {string} order Its name for the API.
 * @property {string} help
 * @property {string} className
 * @property {[string, string]} directions What comes first in ascending and in descending order.
 * @property {(card: any) => string | Node} show
 */

export const USUAL_ORDER = "-created";
const DAY_S = 86400;
const { user, zone } = $("#search").dataset;
const date = dateWriter(zone);

/** @param {any} card */
function due(card) {
  if (card.suspended || card.buried) return element("span", { className: "pill plain" }, card.suspended ? "Suspended" : "Buried");
  if (card.state === "reading") return "Reading";
  if (card.due) return date(card.due, { withTime: true });
  const title = card.new_position === null ? "" : `Number ${card.new_position} in the order of new cards`;
  return element("span", { className: "pill", title }, "New");
}

/** @param {number | null} share */
function chance(share) {
  if (share === null) return "";
  return element("span", { className: "chance" }, element("progress", { value: share, ariaHidden: "true" }), `${Math.round(100 * share)}%`);
}

/** @param {number | null} days */
const lasting = (days) => (days ? interval(days * DAY_S) : "");
/** @type {Record<string, Pick<Column, "className" | "directions">>} */
const KIND = {
  text: { className: "name", directions: ["A to Z", "Z to A"] },
  date: { className: "", directions: ["earliest first", "latest first"] },
  number: { className: "number", directions: ["lowest first", "highest first"] },
  time: { className: "number", directions: ["shortest first", "longest first"] },
};

/** @type {Column} */
export const CARD_COLUMN = { ...KIND.text, className: "", title: "Card", order: "text", help: "", show: (card) => card.text };
/** @type {Column[]} */
const COLUMNS = [
  { ...KIND.date, title: "Due", order: "due", help: "When it is time to review the card.", show: due },
  { ...KIND.number, title: "Chance of remembering", shortTitle: "Chance", order: "retrievability", help: "How likely you are to get the card right now.", show: (card) => chance(card.retrievability) },
  { ...KIND.time, title: "Memory lasts", order: "stability", help: "How long after a review that chance is down to 90%.", show: (card) => lasting(card.stability) },
  { ...KIND.number, title: "Difficulty", order: "difficulty", help: "How hard the card is for you, from 1 to 10.", show: (card) => card.difficulty?.toFixed(1) ?? "" },
  { ...KIND.time, title: "Interval", order: "interval", help: "The time from the last review to the next one.", show: (card) => lasting(card.interval_days) },
  { ...KIND.number, title: "Times forgotten", order: "lapses", help: "How often you pressed Again in a review.", show: (card) => String(card.lapses) },
  { ...KIND.number, title: "Reviews", order: "reps", help: "How often you have answered the card.", show: (card) => String(card.reps) },
  { ...KIND.text, title: "Deck", order: "deck", help: "The group that the card is in.", show: (card) => element("span", { title: card.deck_name }, card.deck_name.split("::").at(-1)) },
  { ...KIND.text, title: "Tags", order: "tags", help: "The card’s labels.", show: ({ tags }) => (tags.length ? element("span", { title: tags.join(" ") }, tags.join(" ")) : "") },
  { ...KIND.text, title: "Note type", order: "note_type", help: "The kind of card, such as Basic.", show: (card) => card.note_type },
  { ...KIND.date, title: "Added", order: "created", help: "When the card was made.", show: (card) => date(card.created) },
  { ...KIND.date, title: "Edited", order: "edited", help: "When its text or tags last changed.", show: (card) => date(card.edited) },
];

/** @type {Set<string>} */
const chosen = new Set(stored(`columns:${user}`, ["due", "retrievability", "deck"]));

/**
 * The column that the list is sorted by shows too, so that a link from a chart explains itself.
 * @param {string} order
 */
export function shownColumns(order) {
  const sortedBy = order === USUAL_ORDER ? null : order.replace("-", "");
  return COLUMNS.filter((column) => chosen.has(column.order) || column.order === sortedBy);
}

/** @param {() => void} onChange */
export function chooseColumns(onChange) {
  /** @param {Column} column */
  function choice({ title, order, help }) {
    const onchange = () => {
      if (!chosen.delete(order)) chosen.add(order);
      store(`columns:${user}`, [...chosen]);
      onChange();
    };
    const box = element("input", { type: "checkbox", checked: chosen.has(order), onchange });
    return element("label", { className: "check" }, box, element("span", {}, title, element("span", { className: "help" }, help)));
  }
  $("#column-choices").replaceChildren(...COLUMNS.map(choice));
  $("#columns-dialog").showModal();
  $("#column-choices input").focus();
}

/**
 * @param {string} current
 * @param {(order: string) => void} sort Reverses the order if it is the current one.
 */
export function chooseOrder(current, sort) {
  /** @param {Column} column */
  function item({ title, order, directions }) {
    const now = [order, `-${order}`].indexOf(current);
    const help = now < 0 ? "" : `Now ${directions[now]}. Choose it again for ${directions[1 - now]}.`;
    return { label: title, help, className: now < 0 ? "" : "current", run: () => sort(order) };
  }
  showMenu("Sort by", [CARD_COLUMN, ...COLUMNS].map(item));
}
