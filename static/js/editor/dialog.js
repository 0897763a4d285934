// Editing a stored note, over the page.
import { api } from "../api.js";
import { $, toast } from "../dom.js";
import { loadNote, NoteEditor } from "./stored-note.js";

const dialog = $("#edit-dialog");
let notes, onSaved;

$("[data-close]", dialog).addEventListener("click", () => notes.discardDraft());

dialog.addEventListener("cancel", (event) => {
  if (event.target !== dialog || !notes.editor.isChanged) return;
  event.preventDefault();
  $("form", dialog).requestSubmit(); // As in Anki, Escape keeps the edit, and Undo takes it back.
});

async function close(savedNote) {
  if (savedNote) await onSaved(savedNote);
  if (!notes.editor.isChanged) dialog.close();
}

export async function editNote(card, saved) {
  try {
    const loaded = await loadNote(card.note);
    $("#editor").dataset.media ||= (await api("GET", "offline/status/")).media_path; // A page that opened offline has none.
    if (dialog.open) return;
    onSaved = saved;
    notes ??= new NoteEditor($("form", dialog), close);
    dialog.showModal();
    notes.open(loaded, card.ord);
    notes.editor.focus();
  } catch (error) {
    toast(`The note cannot be edited now. ${error.message}`);
  }
}
