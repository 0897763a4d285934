// The card that was clicked, beside the table or, on a phone, over it.
import { api } from "../api.js";
import { showInfo } from "../cards/dialogs.js";
import { Preview } from "../cards/preview.js";
import { $, latest, toast } from "../dom.js";
import { editNote } from "../editor/dialog.js";
import { uuid } from "../outbox.js";

const DWELL_MS = 2000;

export class Detail {
  card = null;
  #preview;
  #onChoice;
  #dwell;

  constructor({ onEdited, onChoice }) {
    this.#onChoice = onChoice;
    $("#edit").onclick = () => editNote(this.card, onEdited);
    $("#show-info").onclick = () => showInfo(this.card.id);
    $("#close-detail").onclick = () => this.show(null);
  }

  show(card) {
    this.card = card;
    $("#detail").hidden = !card;
    this.#onChoice(card);
    if (card) this.#load(card.id);
    // A reading card counts as opened once it has stayed up; passing over it with the arrow keys is no access.
    clearTimeout(this.#dwell);
    if (card?.state === "reading") this.#dwell = setTimeout(() => api("POST", "accesses/", { accesses: [{ card: card.id, key: uuid() }] }).catch((error) => toast(error.message)), DWELL_MS);
  }

  #load = latest(
    (id) => api("GET", `cards/${id}/`),
    (card) => (this.#preview ??= new Preview($("#chosen"))).show([{ ...card, name: `${card.template} in ${card.deck_name}` }], card.css),
    0,
  );
}
