// The dialog that gives notes another note type.
import { $, $$, element } from "../dom.js";
import { find } from "../elements.js";
import { counted } from "../format.js";
import { pairByName } from "./pairing.js";
import { loadNoteTypes, showPreviewedAction } from "./previewed-action.js";

/** @param {{name: string}[]} parts */
const namesOf = (parts) => parts.map(({ name }) => name);

/** @param {import("./previewed-action.js").Selection} selection */
export async function changeNoteType(selection) {
  const dialog = $("#type-dialog");
  const { source: sourceChoice, target: targetChoice } = find(dialog, "form").elements;
  const { all, chosen } = await loadNoteTypes(selection, "change_type");
  if (!chosen.length) throw new Error("The note type of these cards is being changed. Try again when that has finished.");
  sourceChoice.replaceChildren(...chosen.map(({ label, notes }, index) => new Option(`${label} (${counted(notes, "note")})`, String(index))));
  targetChoice.replaceChildren(new Option("Choose a note type", ""), ...all.map(({ label }, index) => new Option(label, String(index))));
  const types = () => [chosen[sourceChoice.value], all[targetChoice.value]];

  function drawChoices() {
    const [source, target] = types();
    const cards = source.kind === "normal" ? namesOf(source.templates) : Array.from({ length: source.highest_ord + 1 }, (_, ord) => `Gap ${ord + 1}`);
    drawMapping($("#field-mapping"), namesOf(source.fields), target ? namesOf(target.fields) : [], "Leave it empty");
    drawMapping($("#card-mapping"), cards, target?.kind === "normal" ? namesOf(target.templates) : [], "Start as new");
  }

  function readBody() {
    const [source, target] = types();
    const [fields, templates] = ["#field-mapping", "#card-mapping"].map((id) => $$(`${id} select`).map(({ value }) => (value ? Number(value) : null)));
    return target ? { action: "change_type", mapping: { source: source.id, target: target.id ?? target.label, fields, templates } } : null;
  }

  sourceChoice.oninput = targetChoice.oninput = drawChoices;
  drawChoices();
  showPreviewedAction(dialog, selection, readBody, describe);
  targetChoice.focus();
}

/**
 * @param {HTMLElement} box
 * @param {string[]} oldNames
 * @param {string[]} newNames
 * @param {string} noneLabel
 */
function drawMapping(box, oldNames, newNames, noneLabel) {
  const suggested = pairByName(oldNames, newNames);
  const row = (/** @type {string} */ name, /** @type {number} */ index) => {
    const select = element("select", { id: `${box.id}-${index}` }, ...oldNames.map((old, position) => new Option(old, String(position))), new Option(noneLabel, ""));
    select.value = suggested[index] ?? "";
    return element("div", { className: "field" }, element("label", { htmlFor: select.id }, name), select);
  };
  box.hidden = !newNames.length;
  find(box, ".options").replaceChildren(...newNames.map(row));
}

/** @param {any} reply */
function describe({ mapping }) {
  const { notes, other_notes: others, cards_removed: removed, studied_cards_removed: studied, cards_added: added, notes_without_question: empty } = mapping;
  const facts = [
    removed ? "" : "Every card keeps its progress.",
    added ? `${counted(added, "new card")} will be added.` : "",
    others ? `${counted(others, "note")} of another type will not change.` : "",
  ];
  const warnings = [
    removed ? `${counted(removed, "card")} will be removed.` : "",
    studied ? `You will lose your progress on ${counted(studied, "card")}.` : "",
    ...Object.entries(mapping.lost_text).map(([name, count]) => `The text in “${name}” will be removed from ${counted(count, "note")}.`),
    empty ? `${counted(empty, "note")} will have an empty question. Edit ${empty === 1 ? "it" : "them"} before you study, for example to make a gap.` : "",
  ].filter(Boolean);
  const example = Object.entries(mapping.example).map(([name, text]) => element("li", {}, element("span", { className: "help" }, name), element("bdi", {}, text || "(empty)")));
  const content = [
    element("h3", {}, `${counted(notes, "note")} will change`),
    element("p", {}, facts.filter(Boolean).join(" ")),
    ...(warnings.length ? [element("p", { className: "notice" }, `${warnings.join(" ")} You can undo this.`)] : []),
    element("details", {}, element("summary", {}, "See how the first note will look"), element("ul", { className: "entries" }, ...example)),
  ];
  return { content, canApply: notes > 0 };
}
