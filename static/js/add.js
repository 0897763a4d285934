import { api } from "./api.js";
import { $, $$, element, pageData, toast } from "./dom.js";
import { counted } from "./format.js";

const { note_types: noteTypes, decks } = pageData("choices");
const form = $("#note");
const { type, deck, tags } = form.elements;
const fields = () => $$("#fields textarea");

function showFields() {
  const typed = fields().map((field) => field.value);
  const noteType = noteTypes[type.value];
  $("#fields").replaceChildren(
    ...noteType.fields.map((name, index) =>
      element(
        "div",
        { className: "field" },
        element("label", { htmlFor: `field-${index}` }, name),
        element("textarea", { id: `field-${index}`, name, rows: 3, dir: "auto", value: typed[index] ?? "" }),
      ),
    ),
  );
  $("#cloze-help").hidden = !noteType.cloze;
}

const asHtml = (text) => element("div", {}, text).innerHTML.replaceAll("\n", "<br>");

async function deckId(name) {
  let found = decks.find((each) => each.name.toLowerCase() === name.toLowerCase());
  if (!found) decks.push((found = await api("POST", "decks/", { name })));
  return found.id;
}

form.addEventListener("submit", async (event) => {
  event.preventDefault();
  $("#problem").hidden = true;
  try {
    const note = await api("POST", "notes/", {
      deck: await deckId(deck.value.trim()),
      note_type: noteTypes[type.value].name,
      fields: Object.fromEntries(fields().map((field) => [field.name, asHtml(field.value)])),
      tags: [tags.value],
    });
    toast(`Added ${counted(note.cards.length, "card")}.`);
    for (const field of fields()) field.value = "";
    fields()[0].focus();
  } catch (error) {
    Object.assign($("#problem"), { hidden: false, textContent: error.message });
  }
});

type.append(...noteTypes.map((each, index) => new Option(each.name, index)));
type.value = Math.max(0, noteTypes.findIndex((each) => each.name === "Basic"));
type.addEventListener("change", showFields);
$("#deck-names").append(...decks.map((each) => new Option(each.name)));
deck.value = decks[0]?.name ?? "Default";
showFields();
