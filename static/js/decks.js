// The deck list: folding subdecks away, and saying what was left waiting.
import { $, $$, stored, store } from "./dom.js";
import { showNotices } from "./outbox/notices.js";
import { outbox } from "./outbox/outbox.js";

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

showNotices($("#waiting"));
outbox.listen({ drained: (hasSent) => hasSent && location.reload() }); // The counts were from before.
addEventListener("pageshow", ({ persisted }) => persisted && location.reload()); // After Back, the counts are old.
