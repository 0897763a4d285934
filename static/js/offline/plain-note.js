// The dialog for adding a note as plain text while the server cannot be reached. The note waits in the outbox.
import { $, element, showProblem, store, stored } from "../dom.js";
import { Draft } from "../drafts.js";
import { NOTE_WAITS } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { learner } from "./device.js";
import { storedCards } from "./stored-cards.js";

const dialog = $("#plain-note");
const form = $("form", dialog);
const { type, deck, tags } = form.elements;
const lastChoice = `last-added:${learner}`;
const draft = new Draft(`plain-note:${learner}`);

const noteTypes = () => storedCards.holdings.plan?.note_types ?? [];
const chosenType = () => noteTypes().find(({ id }) => id === Number(type.value)) ?? noteTypes()[0];
/** @returns {HTMLTextAreaElement[]} */
const boxes = () => [...form.querySelectorAll("textarea")];
const asHtml = (/** @type {string} */ text) => element("p", {}, text.trim()).innerHTML.replace(/\r?\n/g, "<br>");

export const canAddPlainNote = () => noteTypes().length > 0;

/** @param {number} [deckId] */
export function addPlainNote(deckId) {
  const decks = storedCards.holdings.plan?.decks ?? [];
  const last = stored(lastChoice, {});
  const typeNamed = (/** @type {string} */ name) => noteTypes().find((each) => each.name === name);
  type.replaceChildren(...noteTypes().map(({ id, name }) => new Option(name, `${id}`)));
  type.value = (typeNamed(last.type) ?? typeNamed("Basic") ?? noteTypes()[0]).id;
  deck.list.replaceChildren(...decks.map(({ name }) => new Option(name)));
  deck.value = decks.find(({ id }) => id === deckId)?.name ?? last.deck ?? decks[0]?.name ?? "Default";
  drawFields();
  $("#plain-saved").textContent = "";
  dialog.showModal();
  boxes()[0].focus();
}

/** The draft holds the text by each field's place, so it outlasts a change of note type. */
function drawFields() {
  /** @type {string[]} */
  const texts = draft.read() ?? [];
  const fields = chosenType().fields.map((name, place) => {
    const box = element("textarea", { id: `plain-field-${place}`, rows: 2, value: texts[place] ?? "", required: place === 0 });
    return element("div", { className: "field" }, element("label", { htmlFor: box.id }, name), box);
  });
  $("#plain-fields").replaceChildren(...fields);
  $("#plain-cloze-help").hidden = !chosenType().is_cloze;
  showProblem($(".error", dialog), null);
}

/** @param {SubmitEvent} event */
function add(event) {
  event.preventDefault();
  const { id, name, fields, is_cloze: isCloze } = chosenType();
  const texts = boxes().map((box) => asHtml(box.value));
  let problem = texts[0] ? "" : `Type something in “${fields[0]}”.`;
  if (isCloze && !/\{\{c[1-9]\d*::/.test(texts.join())) problem = "Mark at least one gap, such as {{c1::Canberra}}.";
  showProblem($(".error", dialog), problem ? new Error(problem) : null);
  if (problem) return;
  const note = { note_type: id, fields: Object.fromEntries(fields.map((field, place) => [field, texts[place]])) };
  outbox.add({ type: "note", body: { ...note, deck_name: deck.value.trim(), tags: tags.value.split(/\s+/).filter(Boolean) } });
  store(lastChoice, { deck: deck.value, type: name });
  draft.discard();
  drawFields();
  $("#plain-saved").textContent = NOTE_WAITS;
  boxes()[0].focus();
}

type.addEventListener("change", drawFields);
$("#plain-fields").addEventListener("input", () => {
  draft.write(Object.assign(draft.read() ?? [], boxes().map((box) => box.value)));
  $("#plain-saved").textContent = "";
});
form.addEventListener("submit", add);
