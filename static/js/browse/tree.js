// Decks, tags and states to search by. Branches are built when they are opened, since there may be thousands.
import { api } from "../api.js";
import { FLAGS } from "../cards/marks.js";
import { $, element, latest, toast } from "../dom.js";

const STATES = [
  ["All cards", ""], ["Due", "is:due"], ["New", "is:new"], ["Suspended", "is:suspended"], ["Buried", "is:buried"],
  ["Studied today", "rated:1"], ["Forgotten today", "rated:1:1"], ["Added today", "added:1"], ["Leeches", "tag:leech"],
  ["Marked", "tag:marked"], ...FLAGS.slice(1).map((name, index) => [`${name} flag`, `flag:${index + 1}`]),
];
const lastPart = (name) => name.split("::").at(-1);

/** `choose(search, adding)` is called for a click. Returns a function that draws the tags afresh. */
export function drawTree(decks, choose) {
  function item({ label, search, count, children }) {
    const name = element("button", { onclick: (event) => choose(search, event.shiftKey) }, label);
    const below = element("ul", { hidden: true });
    const twisty = element(children ? "button" : "span", { className: "twisty" });
    async function toggle() {
      if (below.hidden) below.replaceChildren(...(await children()));
      below.hidden = !below.hidden;
      twisty.ariaExpanded = !below.hidden;
    }
    if (children) Object.assign(twisty, { ariaExpanded: false, ariaLabel: `Below ${label}`, onclick: () => toggle().catch((error) => toast(error.message)) });
    return element("li", {}, element("div", {}, twisty, name, element("span", { className: "muted" }, count?.toLocaleString("en") ?? "")), below);
  }

  const parentOf = (deck) => deck.name.split("::").slice(0, -1).join("::");
  const parents = new Set(decks.map(parentOf));
  const decksIn = (parent) =>
    decks.filter((deck) => parentOf(deck) === parent).map(({ name, search }) => item({ label: lastPart(name), search, children: parents.has(name) && (() => decksIn(name)) }));

  async function tags(query) {
    const { results, count } = await api("GET", `tags/?${new URLSearchParams({ ...query, page_size: 1000 })}`);
    const items = results.map(({ name, search, notes, has_children: hasChildren }) =>
      item({ label: query.containing ? name : lastPart(name), search, count: notes, children: hasChildren && (() => tags({ parent: name })) }),
    );
    const remark = count > results.length ? "Type above to find the others." : count ? null : "None.";
    return remark ? [...items, element("li", { className: "muted" }, remark)] : items;
  }

  const drawTags = latest(
    () => tags($("#tag-filter").value.trim() ? { containing: $("#tag-filter").value.trim() } : { parent: "" }),
    (items) => $("#tag-tree").replaceChildren(...items),
  );
  $("#tag-filter").addEventListener("input", drawTags);
  $("#deck-tree").append(...decksIn(""));
  $("#state-tree").append(...STATES.map(([label, search]) => item({ label, search })));
  drawTags();
  return drawTags;
}
