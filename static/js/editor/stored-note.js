// The editor for a note that is already stored. It sends only what was changed, and keeps a draft until then.
import { api } from "../api.js";
import { toast } from "../dom.js";
import { Draft } from "../drafts.js";
import { Editor } from "./editor.js";

/**
 * @typedef {{id: number, guid: string, note_type_id: number, fields: Record<string, string>, tags: string[]}} Note
 * @typedef {{note: Note, noteType: object, preview: {rich: Record<string, string | null>}}} LoadedNote
 * @typedef {{name: string, html: string, rich: string | null}} FieldText
 */

/**
 * @param {number} id
 * @returns {Promise<LoadedNote>}
 */
export async function loadNote(id) {
  const [note, preview] = await Promise.all([api("GET", `notes/${id}/`), api("POST", "notes/preview/", { note: id })]);
  return { note, preview, noteType: await api("GET", `note-types/${note.note_type_id}/`) };
}

export class NoteEditor {
  /** @type {any} */
  editor;
  /** @type {Note} The note as it was before the edit. The server refuses the edit if it has changed since. */
  #note = { id: 0, guid: "", note_type_id: 0, fields: {}, tags: [] };

  /**
   * @param {HTMLFormElement} form
   * @param {(note: (Note & {change: number}) | null) => unknown} onSaved Gets null if there was nothing to save.
   */
  constructor(form, onSaved) {
    this.editor = new Editor(async () => onSaved(this.editor.isChanged ? await this.#send() : null));
    form.addEventListener("input", () => this.#keepDraft());
  }

  /**
   * @param {LoadedNote} loaded
   * @param {number} ord The card to preview.
   */
  open({ note, noteType, preview }, ord) {
    const { rich } = preview;
    this.#note = note;
    const unsaved = this.#draft.read();
    const values = { ...note.fields };
    for (const field of unsaved?.changed ?? []) {
      [values[field.name], rich[field.name], note.fields[field.name]] = [field.html, field.rich, field.original];
    }
    note.tags = unsaved?.tags?.before ?? note.tags;
    const tags = unsaved?.tags?.now ?? note.tags;
    this.editor.open({ noteType, note: note.id, values, rich, originals: note.fields, tags, originalTags: note.tags, ord, preview: unsaved ? null : preview });
    if (unsaved) toast("Your changes are back. They are not saved yet.");
  }

  /** Forgets the edit, so that it is neither saved nor brought back. */
  discardDraft() {
    this.editor.markSaved(this.editor.values, this.editor.tags);
    this.#draft.discard();
  }

  get #draft() {
    return new Draft(`note:${this.#note.id}:${this.#note.guid}`);
  }

  /** @returns {FieldText[]} */
  get #changedFields() {
    return this.editor.changedFields;
  }

  #keepDraft() {
    if (!this.editor.isChanged) return this.#draft.discard();
    const changed = this.#changedFields.map(({ name, html, rich }) => ({ name, html, rich, original: this.#note.fields[name] }));
    this.#draft.write({ changed, tags: this.editor.tagsChanged ? { now: this.editor.tags, before: this.#note.tags } : null });
  }

  async #send() {
    const { tags, tagsChanged } = this.editor;
    const fields = Object.fromEntries(this.#changedFields.map(({ name, html }) => [name, html]));
    const were = Object.fromEntries(Object.keys(fields).map((name) => [name, this.#note.fields[name]]));
    const edit = { fields, fields_were: were, ...(tagsChanged && { tags, tags_were: this.#note.tags }) };
    const saved = await api("PATCH", `notes/${this.#note.id}/`, edit);
    // The other fields still show what was loaded, so a change to them from elsewhere must stay a conflict.
    for (const name of Object.keys(fields)) this.#note.fields[name] = saved.fields[name];
    if (tagsChanged) this.#note.tags = saved.tags;
    this.editor.markSaved(fields, tags);
    this.#keepDraft();
    return saved;
  }
}
