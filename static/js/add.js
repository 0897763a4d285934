import { api } from "./api.js";
import { $, pageData, store, stored, toast } from "./dom.js";
import { Draft } from "./drafts.js";
import { Editor } from "./editor/editor.js";
import { describeNoteType } from "./note-types/descriptions.js";
import { counted } from "./format.js";
import { uuid } from "./ids.js";
import { NOTE_WAITS } from "./outbox/notices.js";
import { outbox } from "./outbox/outbox.js";
import { sendNote } from "./outbox/requests.js";

const decks = pageData("decks");
const { type, deck } = $("#note").elements;
const place = `last-added:${$("#note").dataset.user}`;
const last = stored(place, {});
const noteTypes = (await api("GET", "note-types/?page_size=1000")).results;
const kept = new Draft(`new-note:${$("#note").dataset.user}`);
const unsaved = kept.read();
let noteType;
let leftOver = [];
let sent = unsaved?.sent;

const texts = () => [...editor.fields.map(({ name, html, rich }) => ({ name, html, rich })), ...leftOver];
const keep = () => kept.write({ texts: texts(), tags: editor.tags, type: noteType.label, deck: deck.value, sent });

/** Shows the chosen note type. `carried` is the text of the fields, by their place. */
function open(carried, tags) {
  noteType = noteTypes[type.value];
  $("#type-help").textContent = describeNoteType(noteType);
  leftOver = carried.slice(noteType.fields.length);
  const byName = (key) => Object.fromEntries(noteType.fields.map(({ name }, index) => [name, carried[index]?.[key]]));
  editor.open({ noteType, values: byName("html"), rich: byName("rich"), tags });
  const names = leftOver.filter((text) => text.html).map((text) => `“${text.name}”`);
  const textContent = `This note type has no field for the text of ${names.join(" and ")}. To get that text back, choose a note type with more fields before you add the note.`;
  Object.assign($("#left-over"), { hidden: !names.length, textContent });
}

const editor = new Editor(async () => {
  const body = { note_type: noteType.id ?? noteType.label, fields: editor.values, tags: editor.tags };
  const content = JSON.stringify([noteType.label, deck.value.trim(), body.fields, body.tags]);
  if (sent?.content !== content) sent = { content, key: uuid() };
  keep();
  const request = { ...body, deck_name: deck.value.trim(), key: sent.key };
  const note = await sendNote(request, decks).catch((error) => {
    if (error.status !== 0) throw error;
    outbox.add({ type: "note", body: request });
  });
  sent = undefined;
  kept.discard();
  store(place, { deck: deck.value, type: noteType.label });
  open(noteType.fields.map(({ sticky }, index) => (sticky ? texts()[index] : {})));
  editor.focus();
  toast(note ? `Added ${counted(note.cards.length, "card")}.` : NOTE_WAITS);
});

const indexOf = (name) => noteTypes.findIndex((each) => each.label === name);
type.append(...noteTypes.map((each, index) => new Option(each.label, index)));
const isResumed = unsaved?.texts.some((text) => text.html);
type.value = [isResumed ? indexOf(unsaved.type) : -1, indexOf(last.type), indexOf("Basic"), 0].find((index) => index >= 0);
type.addEventListener("change", () => (open(texts()), keep()));
$("#deck-names").append(...decks.map((each) => new Option(each.name)));
const asked = Number(new URLSearchParams(location.search).get("deck"));
if (isResumed && !asked) deck.value = unsaved.deck;
if (!deck.value) {
  deck.value = (decks.find((each) => each.id === asked) ?? decks.find((each) => each.name === last.deck) ?? decks[0])?.name ?? "Default";
  if (document.activeElement === deck) deck.select(); // Someone is about to type another name.
}
isResumed ? open(unsaved.texts, unsaved.tags) : open([]);
if (isResumed) toast("Here is the note that you began earlier. It is not added yet.");
$("#note").addEventListener("input", keep);
if (document.activeElement === document.body) editor.focus();
