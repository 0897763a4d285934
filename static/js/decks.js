// The deck list: folding subdecks away, and sending answers that were left waiting.
import { $, $$, stored, store } from "./dom.js";
import { counted } from "./format.js";
import { Outbox, isAnswer } from "./outbox.js";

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
    const { deck } = button.closest("tr").dataset;
    if (!folded.delete(deck)) folded.add(deck);
    store("folded-decks", [...folded]);
    draw();
  });
}
draw();

const outbox = new Outbox($("#waiting").dataset.user, {
  changed() {
    const answers = counted(outbox.entries.filter(isAnswer).length, "answer");
    Object.assign($("#waiting"), { hidden: !outbox.problem, textContent: `${answers} waiting to be sent.` });
  },
  drained: () => location.reload(), // The counts were from before.
});
if (outbox.entries.length) outbox.flush();
