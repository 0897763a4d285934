// Completes the last word of an input from the learner's tags.
import { api } from "../api.js";
import { element, latest } from "../dom.js";

export function completeTags(input) {
  const list = element("div", { id: `${input.id}-choices`, className: "choices", role: "listbox", ariaLabel: "Matching tags" });
  const lastWord = () => input.value.split(" ").at(-1);
  let active = -1;

  function draw(names) {
    const option = (name, index) => element("div", { id: `${list.id}-${index}`, role: "option", onclick: () => accept(name) }, name);
    list.replaceChildren(...names.map(option));
    list.hidden = !names.length;
    input.ariaExpanded = !list.hidden;
    highlight(-1);
    if (names.length) list.firstChild.scrollIntoView({ block: "nearest" });
  }

  function highlight(index) {
    active = index;
    [...list.children].forEach((option, place) => (option.ariaSelected = place === index));
    input.setAttribute("aria-activedescendant", list.children[index]?.id ?? "");
  }

  function accept(name) {
    input.value = `${input.value.slice(0, input.value.length - lastWord().length)}${name} `;
    draw([]);
    input.dispatchEvent(new Event("input", { bubbles: true }));
  }

  const suggest = latest(
    async () => (lastWord() ? (await api("GET", `tags/?${new URLSearchParams({ containing: lastWord(), page_size: 8 })}`)).results : []),
    (tags) => draw(document.activeElement === input ? tags.map((tag) => tag.name).filter((name) => name !== lastWord()) : []),
  );
  Object.assign(input, { role: "combobox", ariaAutoComplete: "list", autocomplete: "off", autocapitalize: "off" });
  input.setAttribute("aria-controls", list.id);
  input.after(list);
  input.addEventListener("input", suggest);
  input.addEventListener("blur", () => draw([]));
  list.addEventListener("mousedown", (event) => event.preventDefault());
  input.addEventListener("keydown", (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden) return;
    if (step) highlight((Math.max(active, -(step > 0)) + step + list.children.length) % list.children.length);
    else if (event.key === "Escape") draw([]);
    else if (["Enter", "Tab"].includes(event.key) && active >= 0) accept(list.children[active].textContent);
    else return;
    event.preventDefault();
  });
  draw([]);
}
