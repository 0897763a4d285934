// The dialog for find and replace.
import { $, element } from "../dom.js";
import { counted } from "../format.js";
import { loadNoteTypes, showPreviewedAction } from "./previewed-action.js";

/** @param {import("./previewed-action.js").Selection} selection */
export async function findAndReplace(selection) {
  const dialog = $("#replace-dialog");
  const { find, replace, field, mode, matchCase } = $("form", dialog).elements;
  const { chosen } = await loadNoteTypes(selection, "replace");
  const names = new Set(chosen.flatMap(({ fields }) => fields.map((/** @type {{name: string}} */ each) => each.name)));
  field.replaceChildren(new Option("All fields", ""), ...[...names].map((name) => new Option(name, name)));
  const replacement = () => ({ find: find.value, replace: replace.value, field: field.value, mode: mode.value, match_case: matchCase.checked });
  showPreviewedAction(dialog, selection, () => (find.value ? { action: "replace", replacement: replacement() } : null), describe);
  find.select();
}

/** @param {{replacement: {notes: number, notes_left: number, examples: {field: string, before: string, after: string}[]}}} reply */
function describe({ replacement: { notes, notes_left: left, examples } }) {
  const items = examples.map(({ field, before, after }) =>
    element("li", {}, element("span", { className: "help" }, field), element("del", { dir: "auto" }, before), element("ins", { dir: "auto" }, after)),
  );
  const content = [
    element("h3", {}, notes ? `${counted(notes, "note")} will change` : "No note will change"),
    ...(left ? [element("p", { className: "notice" }, `${counted(left, "note")} will be left out, because no card would remain.`)] : []),
    element("ul", { className: "entries" }, ...items),
    ...(notes > items.length ? [element("p", { className: "help" }, `These are the first ${items.length}.`)] : []),
  ];
  return { content, canApply: notes > 0 };
}
