// A card frame with a choice of card and of side.
import { CardFrame } from "../card-frame.js";
import { $ } from "../dom.js";

export class Preview {
  #frame;
  #choice;
  #withAnswer;
  #cards = [];
  #drawn;

  constructor(root) {
    this.#frame = new CardFrame($("iframe", root));
    this.#choice = $("select", root);
    this.#withAnswer = $("input", root);
    root.addEventListener("change", () => this.#draw());
  }

  /** Each card has ord, name, question and answer. */
  show(cards, css, ord = this.#choice.value) {
    this.#cards = cards.map((card) => ({ ...card, css }));
    this.#choice.replaceChildren(...cards.map((card) => new Option(card.name, card.ord, false, card.ord === Number(ord))));
    if (!cards.length) this.#choice.append(new Option("No card yet"));
    this.#choice.disabled = cards.length < 2;
    this.#draw();
  }

  #draw() {
    const card = this.#cards[this.#choice.selectedIndex] ?? { ord: 0, css: "", question: "", answer: "" };
    const sides = this.#withAnswer.checked ? ["question", "answer"] : ["question"];
    if (this.#drawn === (this.#drawn = JSON.stringify([card, sides]))) return;
    for (const side of sides) this.#frame.show(card, side, { interactive: false });
  }
}
