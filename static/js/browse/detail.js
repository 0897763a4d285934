// The editor and preview of the open card: beside the table or, on a phone, over it.
import { api } from "../api.js";
import { showInfo } from "../cards/dialogs.js";
import { $, toast } from "../dom.js";
import { loadNote, NoteEditor } from "../editor/stored-note.js";
import { uuid } from "../ids.js";

const DWELL_MS = 2000;
const KEY_REPEAT_MS = 120;
const pane = $("#detail");

export class Detail {
  card = null;
  #loadedCard = null; // The editor has this card's note. It follows `card` once that has loaded.
  #notes;
  #listener;
  #isWide;
  #dwell;
  #turns = 0;
  #lastTurnAt = 0;

  /** The listener has edited(note), chosen(card) and closed(). */
  constructor(isWide, listener) {
    this.#isWide = isWide;
    this.#listener = listener;
    $("#show-info").onclick = () => showInfo(this.card.id);
    $("#close-detail").onclick = () => this.close();
    $("#discard").onclick = () => (this.#notes.discardDraft(), this.show(this.card));
    pane.addEventListener("cancel", (event) => event.target === pane && (event.preventDefault(), this.close()));
    // A second Escape or Back closes a sheet even if that was prevented. It reopens if the note cannot be saved.
    pane.addEventListener("close", () => !pane.open && this.#loadedCard && this.close().then(() => this.#place()));
    isWide.addEventListener("change", () => pane.open && (pane.close(), this.#place()));
  }

  /** Stores what was typed, and returns whether all of it is stored. If not, the editor says why. */
  async save() {
    const editor = this.#notes?.editor;
    await editor?.uploaded;
    while (editor?.isChanged) if (!(await editor.submit())) return false;
    return true;
  }

  /** Returns whether the card is now open. The note before it is saved first, and stays if that fails. */
  async show(card) {
    const turn = ++this.#turns;
    const isOvertaken = () => turn !== this.#turns;
    const isHurried = -this.#lastTurnAt + (this.#lastTurnAt = performance.now()) < KEY_REPEAT_MS;
    this.#choose(card);
    try {
      let loaded;
      if (card && isHurried) await new Promise((resolve) => setTimeout(resolve, KEY_REPEAT_MS));
      do {
        if (!(await this.save())) throw new Error("Your changes to this note are not saved yet. Save them or discard them first.");
        if (!isOvertaken()) loaded = card && (await loadNote(card.note));
        await this.#notes?.editor.uploaded;
        if (isOvertaken()) return false;
      } while (this.#notes?.editor.isChanged); // The learner typed on while the next note was loading.
      this.#draw(card, loaded);
      return true;
    } catch (error) {
      if (!isOvertaken()) this.#choose(this.#loadedCard), toast(error.message);
      return false;
    }
  }

  async close() {
    if (await this.show(null)) this.#listener.closed();
  }

  hasLoaded({ id }) {
    return this.card?.id === id && this.#loadedCard?.id === id;
  }

  focus() {
    this.#notes.editor.focus();
  }

  #choose(card) {
    this.card = card;
    this.#listener.chosen(card);
  }

  #draw(card, loaded) {
    const isAnother = card?.id !== this.#loadedCard?.id;
    this.#loadedCard = card;
    this.#place();
    if (card) {
      if (!this.#notes) {
        this.#notes = new NoteEditor($("form", pane), (note) => (this.#drawState(), note && this.#listener.edited(note)));
        pane.addEventListener("input", () => this.#drawState());
      }
      const { editor } = this.#notes;
      const focused = editor.fields.findIndex((field) => field.element.contains(document.activeElement));
      this.#notes.open(loaded, card.ord);
      if (focused >= 0) (editor.fields[focused] ?? editor.fields[0]).focus();
      $("#detail-deck").textContent = card.deck_name.replaceAll("::", " › ");
      this.#drawState();
    }
    if (!isAnother) return;
    $("form", pane).scrollTop = 0;
    // A reading card counts as opened once it has stayed up; passing over it with the arrow keys is no access.
    clearTimeout(this.#dwell);
    if (card?.state === "reading") this.#dwell = setTimeout(() => api("POST", "accesses/", { accesses: [{ card: card.id, key: uuid() }] }).catch((error) => toast(error.message)), DWELL_MS);
  }

  #drawState() {
    $("#discard").hidden = !this.#notes.editor.isChanged;
    $("#detail-deck").hidden = this.#notes.editor.isChanged;
  }

  #place() {
    if (!this.#loadedCard) pane.close();
    else if (this.#isWide.matches) pane.open = true; // Unlike `show()`, this leaves the focus in the list.
    else if (!pane.open) pane.showModal();
  }
}
