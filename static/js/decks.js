// The deck list: folding subdecks away, and sending answers that were left waiting.
import { $, $$, element, stored, store } from "./dom.js";
import { counted } from "./format.js";
import { Outbox, isAnswer, refusal } from "./outbox.js";

const folded = new Set(stored("folded-decks", []));

function draw() {
  let hiddenBelow = Infinity;
  for (const row of $$("[data-deck]")) {
    const depth = Number(row.dataset.depth);
    row.hidden = depth > hiddenBelow;
    if (!row.hidden) hiddenBelow = folded.has(row.dataset.deck) ? depth : Infinity;
    $("button.twisty", row)?.setAttribute("aria-expanded", !folded.has(row.dataset.deck));
  }
}

for (const button of $$("button.twisty")) {
  button.addEventListener("click", () => {
    const { deck } = button.closest("[data-deck]").dataset;
    if (!folded.delete(deck)) folded.add(deck);
    store("folded-decks", [...folded]);
    draw();
  });
}
draw();

// The page is loaded again once the outbox is empty, and then it says what the server refused.
const REFUSALS = "srsweb:refusals";
const refusals = () => JSON.parse(sessionStorage.getItem(REFUSALS) ?? "[]");
$("#waiting").after(...[...new Set(refusals())].map((text) => element("p", { className: "notice error", role: "alert" }, text)));
sessionStorage.removeItem(REFUSALS);

const outbox = new Outbox($("#waiting").dataset.user, {
  changed() {
    const answers = counted(outbox.entries.filter(isAnswer).length, "answer");
    Object.assign($("#waiting"), { hidden: !outbox.problem, textContent: `${answers} waiting to be sent.` });
  },
  refused: (entry, error) => sessionStorage.setItem(REFUSALS, JSON.stringify([...refusals(), refusal(entry, error)])),
  drained: () => location.reload(), // The counts were from before.
});
if (outbox.entries.length) outbox.flush();
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // After Back, the counts are old.
