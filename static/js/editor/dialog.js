// Editing a stored note, over the page. Only what was changed is sent.
import { api } from "../api.js";
import { $, toast } from "../dom.js";
import { Draft } from "../drafts.js";
import { Editor } from "./editor.js";

const dialog = $("#edit-dialog");
let editor, note, onSaved, kept;

async function save() {
  const byName = (value) => Object.fromEntries(editor.changedFields.map((field) => [field.name, value(field)]));
  const tags = editor.tagsChanged ? { tags: editor.tags, tags_were: note.tags } : {};
  const edit = { fields: byName((field) => field.html), fields_were: byName((field) => field.original), ...tags };
  if (editor.isChanged) await onSaved(await api("PATCH", `notes/${note.id}/`, edit));
  kept.discard();
  dialog.close();
}

dialog.addEventListener("input", () => {
  const changed = editor.changedFields.map(({ name, html, rich, original }) => ({ name, html, rich, original }));
  if (editor.isChanged) kept.write({ changed, tags: editor.tagsChanged ? { now: editor.tags, before: note.tags } : null });
  else kept.discard();
});
$("[data-close]", dialog).addEventListener("click", () => kept.discard());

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
    kept = new Draft(`note:${note.id}:${note.guid}`);
    const unsaved = kept.read();
    const [values, originals] = [{ ...note.fields }, { ...note.fields }];
    for (const field of unsaved?.changed ?? []) [values[field.name], rich[field.name], originals[field.name]] = [field.html, field.rich, field.original];
    note.tags = unsaved?.tags?.before ?? note.tags;
    editor.open({ noteType, note: note.id, values, rich, originals, tags: unsaved?.tags?.now ?? note.tags, originalTags: note.tags, ord: card.ord });
    dialog.showModal();
    if (unsaved) toast("Your changes are back. They are not saved yet.");
    editor.fields[0].focus();
  } catch (error) {
    toast(`The note cannot be edited now. ${error.message}`);
  }
}
