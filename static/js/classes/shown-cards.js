// Shows one of the page's cards in the card frame, as the pupils see it. A button beside each card chooses it.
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
