// Shows one of the page's cards in the card frame, as the pupils see it. Buttons choose a card, or edit it.
import { CardFrame } from "../card-frame.js";
import { $, $$, pageData } from "../dom.js";

const frame = new CardFrame($("#card"));
const cards = pageData("shown-cards");
/** @type {HTMLElement[]} */
const buttons = $$("[data-shows]");

/** @param {HTMLElement} button */
function show(button) {
  for (const each of buttons) each.ariaPressed = String(each === button);
  for (const side of ["question", "answer"]) frame.show(cards[button.dataset.shows ?? ""], side, { interactive: false });
}

for (const button of buttons) {
  button.addEventListener("click", () => {
    show(button);
    $("#card").scrollIntoView({ block: "nearest" });
  });
}
show(buttons[0]);

// After an edit, the page is loaded again, and then offers to publish it.
const reloadAfterClosing = () => $("#edit-dialog").addEventListener("close", () => location.reload(), { once: true });
for (const button of $$("[data-edits]")) {
  button.addEventListener("click", async () => {
    const { editNote } = await import("../editor/dialog.js");
    editNote({ note: Number(button.dataset.edits), ord: Number(button.dataset.ord) }, reloadAfterClosing);
  });
}
