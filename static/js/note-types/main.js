// The editor for fields, templates and CSS.
import { api } from "../api.js";
import { Preview } from "../cards/preview.js";
import { $, element, latest, toast } from "../dom.js";
import { Draft, showFailure } from "../drafts.js";
import { describeNoteType } from "./descriptions.js";
import { drawParts, unusedName } from "./parts.js";

const preview = new Preview($("#draft"));
const kept = new Draft(`note-type:${$("#design").dataset.user}`);
let noteTypes, saved, draft, template, sortField;
let isSending = false;

const reference = () => saved.id ?? saved.label;
const design = () => ({ name: draft.name, css: draft.css, fields: draft.fields, templates: draft.templates, sort_field: draft.fields.indexOf(sortField) });
const isChanged = () => draft && JSON.stringify({ ...draft, ...design() }) !== JSON.stringify(saved);

const keep = (job) => (isChanged() || job ? kept.write({ saved, draft: { ...draft, ...design() }, job }) : kept.discard());
const refresh = () => (keep(), refreshPreview());

const refreshPreview = latest(
  () => api("POST", "notes/preview/", { note_type: reference(), design: design() }).catch((error) => ({ error })),
  ({ cards, css, error }) => {
    showFailure($("#problem"), error);
    if (cards) preview.show(cards, css, draft.templates.indexOf(template));
  },
);

async function load(id, unsaved) {
  noteTypes = (await api("GET", "note-types/?page_size=1000")).results;
  $("#type").replaceChildren(...noteTypes.map((each, index) => new Option(each.label, index, false, id && (each.id ?? each.label) === id)));
  const chosen = noteTypes[$("#type").value];
  open((chosen.id ?? chosen.label) === id ? unsaved : undefined);
}

function open(unsaved) {
  saved = unsaved?.saved ?? noteTypes[$("#type").value];
  draft = unsaved?.draft ?? structuredClone(saved);
  sortField = draft.fields[draft.sort_field];
  $("#name").value = draft.name;
  $("#css").value = draft.css;
  $("#type-help").textContent = describeNoteType(saved);
  $("#add-template").hidden = draft.kind !== "normal";
  $("#delete").hidden = !saved.id;
  draw();
}

function draw() {
  if (!draft.templates.includes(template)) [template] = draft.templates;
  if (!draft.fields.includes(sortField)) [sortField] = draft.fields;
  const check = (text, properties) => element("label", { className: "check small" }, element("input", properties), text);
  const sticky = (field) => check("Keep text", { type: "checkbox", title: "Keeps its text after a note is added", checked: field.sticky, onchange: ({ target }) => ((field.sticky = target.checked), keep()) });
  const chosen = (each) => check("Edit", { type: "radio", name: "template", checked: each === template, onchange: () => ((template = each), drawTemplate()) });
  drawParts($("#field-list"), draft.fields, "field", { extra: sticky, changed: draw, renamed: drawTemplate });
  drawParts($("#template-list"), draft.templates, "template", { extra: chosen, changed: draw, renamed: drawTemplate });
  drawTemplate();
}

function drawTemplate() {
  $("#sort-field").replaceChildren(...draft.fields.map((field, index) => new Option(field.name, index, false, field === sortField)));
  for (const [side, word] of [["question", "Front"], ["answer", "Back"]]) {
    $(`#${side}`).value = template[side];
    $(`label[for=${side}]`).textContent = `${word} of “${template.name}”`;
  }
  refresh();
}

/** These two cannot be undone, so they are the only things that ask first. */
function acceptsLosses() {
  const lost = (key) => saved[key].filter((old) => !draft[key].some((part) => part.ord === old.ord)).map((part) => `“${part.name}”`);
  const losses = [...lost("fields").map((name) => `the text of ${name} in every note`), ...lost("templates").map((name) => `every card of ${name}`)];
  return !losses.length || confirm(`This deletes ${losses.join(", and ")}. You cannot undo that. Save anyway?`);
}

async function send(method, path, body, done) {
  if (isSending) return;
  isSending = true;
  try {
    const reply = await api(method, path, body, { patient: true });
    if (reply?.status) return keep(reply.id), location.reload();
    await load(reply?.id);
    toast(done(reply));
  } catch (error) {
    showFailure($("#problem"), error);
  }
  isSending = false;
}

const create = (name) => send("POST", "note-types/", { ...design(), name, like: reference() }, (made) => `Saved as “${made.name}”.`);
$("#design").onsubmit = (event) => {
  event.preventDefault();
  if (!saved.id) create(draft.name);
  else if (acceptsLosses()) send("PATCH", `note-types/${saved.id}/`, { ...design(), version: saved.version }, () => "Saved.");
};
$("#copy").onclick = () => create(draft.name === saved.name ? `${draft.name} copy` : draft.name);
$("#discard").onclick = () => open();
$("#delete").onclick = () => send("DELETE", `note-types/${saved.id}/`, undefined, () => "Deleted.");
$("#type").onchange = () => (!isChanged() || confirm("Your changes to this note type are not saved. Throw them away?") ? open() : ($("#type").value = noteTypes.findIndex((each) => (each.id ?? each.label) === reference())));
$("#sort-field").onchange = ({ target }) => ((sortField = draft.fields[target.value]), keep());
$("#add-field").onclick = () => (draft.fields.push({ name: unusedName(draft.fields, "Field") }), draw());
$("#add-template").onclick = () => {
  const [asked, told] = [draft.fields.at(-1).name, draft.fields[0].name];
  draft.templates.push((template = { name: unusedName(draft.templates, "Card"), question: `{{${asked}}}`, answer: `{{FrontSide}}\n<hr id="answer">\n{{${told}}}` }));
  draw();
};
for (const key of ["name", "css"]) $(`#${key}`).oninput = ({ target }) => ((draft[key] = target.value), refresh());
for (const side of ["question", "answer"]) $(`#${side}`).oninput = ({ target }) => ((template[side] = target.value), refresh());
addEventListener("beforeunload", (event) => !isSending && isChanged() && event.preventDefault());
const last = kept.read();
const wasSaved = last?.job && String(last.job) === $("#design").dataset.doneJob;
await load(last && (last.saved.id ?? last.saved.label), wasSaved ? undefined : last);
if (last) toast(wasSaved ? "Saved." : "Your changes are back. They are not saved yet.");
