// An editable list of a note type's fields, or of its templates.
import { element } from "../dom.js";

/** Changes `parts` in place. `extra(part)` gives a row's own control; `changed()` must draw again. */
export function drawParts(list, parts, noun, { extra, changed, renamed }) {
  const row = (part, index) => {
    const button = (text, label, disabled, change) =>
      element("button", { type: "button", className: "quiet", ariaLabel: `${label} ${part.name}`, title: label, disabled, onclick: () => (change(), changed()) }, text);
    const name = element("input", { className: "grow", value: part.name, required: true, ariaLabel: `Name of ${noun} ${index + 1}` });
    name.addEventListener("input", () => ((part.name = name.value), renamed()));
    return element(
      "div",
      { className: "row part" },
      name,
      extra(part),
      button("↑", "Move up", index === 0, () => parts.splice(index - 1, 0, ...parts.splice(index, 1))),
      button("✕", "Remove", parts.length === 1, () => parts.splice(index, 1)),
    );
  };
  list.replaceChildren(...parts.map(row));
}

export function unusedName(parts, stem) {
  let number = parts.length + 1;
  while (parts.some((part) => part.name === `${stem} ${number}`)) number += 1;
  return `${stem} ${number}`;
}
