// In the reader, offers to make a cloze card of the words that are selected.
import { api } from "../api.js";
import { $, element, toast } from "../dom.js";
import { find } from "../elements.js";

// Pressing the button may end the selection first, so the offer stays for a moment.
const LINGER_MS = 500;
const MAX_LENGTH = 1000;

export class GapOffer {
  /** @type {HTMLButtonElement} */
  #button = $("#make-gap");
  /** @type {number | undefined} */
  #timer;

  /**
   * @param {number | undefined} cardId
   * @param {string} selected
   * @param {string} preceding
   */
  update(cardId, selected, preceding) {
    clearTimeout(this.#timer);
    const text = selected.trim();
    if (!cardId || !text || text.length > MAX_LENGTH) {
      this.#timer = window.setTimeout(() => this.hide(), LINGER_MS);
      return;
    }
    this.#show(true);
    find(this.#button, "bdi").textContent = text;
    // A cut may have split a character in two.
    this.#button.onclick = () => this.#add(cardId, { text, preceding: preceding.replace(/\p{Surrogate}/gu, "") });
  }

  hide() {
    this.#show(false);
  }

  /** @param {boolean} isOffered */
  #show(isOffered) {
    this.#button.hidden = !isOffered;
    $("#gap-hint").hidden = isOffered;
  }

  /**
   * @param {number} cardId
   * @param {{text: string, preceding: string}} body
   */
  async #add(cardId, body) {
    const report = (/** @type {Error} */ error) => toast(error.message);
    this.hide();
    $("#next").focus();
    const change = await api("POST", `cards/${cardId}/gap/`, body).catch(report);
    if (!change) return;
    const onclick = () => api("POST", `changes/${change.id}/undo/`).then(() => toast("Undone."), report);
    toast("Added a card to study. It is in the subdeck “Graded”.", element("button", { className: "link", onclick }, "Undo"));
  }
}
