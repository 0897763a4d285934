// Editing a stored note, over the page. Only what was changed is sent.
import { api } from "../api.js";
import { $, toast } from "../dom.js";
import { Editor } from "./editor.js";

const dialog = $("#edit-dialog");
let editor, note, onSaved;

async function save() {
  const byName = (value) => Object.fromEntries(editor.changedFields.map((field) => [field.name, value(field)]));
  const tags = editor.tagsChanged ? { tags: editor.tags, tags_were: note.tags } : {};
  const edit = { fields: byName((field) => field.html), fields_were: byName((field) => field.original), ...tags };
  if (editor.isChanged) await onSaved(await api("PATCH", `notes/${note.id}/`, edit));
  dialog.close();
}

dialog.addEventListener("cancel", (event) => {
  if (event.target !== dialog || !editor.isChanged) return;
  event.preventDefault();
  $("form", dialog).requestSubmit(); // As in Anki, Escape keeps the edit, and Undo takes it back.
});

export async function editNote(card, saved) {
  try {
    const [stored, { rich }] = await Promise.all([api("GET", `notes/${card.note}/`), api("POST", "notes/preview/", { note: card.note })]);
    const noteType = await api("GET", `note-types/${stored.note_type_id}/`);
    if (dialog.open) return;
    [note, onSaved] = [stored, saved];
    editor ??= new Editor(save);
    editor.open({ noteType, note: note.id, values: note.fields, rich, tags: note.tags, ord: card.ord });
    dialog.showModal();
    editor.fields[0].focus();
  } catch (error) {
    toast(`The note cannot be edited now. ${error.message}`);
  }
}
