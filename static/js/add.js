import { api } from "./api.js";
import { $, pageData, store, stored, toast } from "./dom.js";
import { Editor } from "./editor/editor.js";
import { counted } from "./format.js";

const decks = pageData("decks");
const { type, deck } = $("#note").elements;
const place = `last-added:${$("#note").dataset.user}`;
const last = stored(place, {});
const noteTypes = (await api("GET", "note-types/?page_size=1000")).results;
let noteType;

async function deckId(name) {
  const same = (each) => each.name.toLowerCase() === name.replace(/\s*::\s*/g, "::").toLowerCase();
  if (!decks.some(same)) decks.push(...(await api("GET", "decks/?page_size=1000")).results);
  return (decks.find(same) ?? (await api("POST", "decks/", { name }))).id;
}

/** Shows the chosen note type. `keep` says which of the fields now shown carry over, by their place. */
async function open(keep) {
  const kept = editor.fields.map((field, index) => (keep(index) ? field.html : ""));
  const cleaned = kept.some(Boolean) ? (await editor.draft()).rich : {};
  const rich = editor.fields.map((field) => cleaned[field.name]);
  noteType = noteTypes[type.value];
  const byName = (list) => Object.fromEntries(noteType.fields.map(({ name }, index) => [name, list[index]]));
  editor.open({ noteType, values: byName(kept), rich: byName(rich) });
}

const editor = new Editor(async () => {
  const body = { deck: await deckId(deck.value.trim()), note_type: noteType.id ?? noteType.name, fields: editor.values, tags: editor.tags };
  const note = await api("POST", "notes/", body);
  store(place, { deck: deck.value, type: noteType.name });
  await open((index) => noteType.fields[index].sticky).catch(() => open(() => false));
  editor.fields[0].focus();
  toast(`Added ${counted(note.cards.length, "card")}.`);
});

const indexOf = (name) => noteTypes.findIndex((each) => each.name === name);
type.append(...noteTypes.map((each, index) => new Option(each.name, index)));
type.value = [indexOf(last.type), indexOf("Basic"), 0].find((index) => index >= 0);
type.addEventListener("change", () => open(() => true).catch((error) => toast(error.message)));
$("#deck-names").append(...decks.map((each) => new Option(each.name)));
const asked = Number(new URLSearchParams(location.search).get("deck"));
if (!deck.value) {
  deck.value = (decks.find((each) => each.id === asked) ?? decks.find((each) => each.name === last.deck) ?? decks[0])?.name ?? "Default";
  if (document.activeElement === deck) deck.select(); // Someone is about to type another name.
}
await open(() => false);
if (document.activeElement === document.body) editor.fields[0].focus();
