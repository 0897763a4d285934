// Dialogs that the study screen and the browser share.
import { $, element, showProblem, toast } from "../dom.js";
import { keyName } from "../keys.js";

/** Each item has `label` and `run`, and perhaps `help`, `keys` and `className`. */
export function showMenu(title, items) {
  const menu = $("#menu");
  const choose = (item) => (menu.close(), item.run());
  const button = (item) =>
    element("button", { onclick: () => choose(item) }, element("span", { className: item.className ?? "" }, item.label, item.help ? element("span", { className: "help" }, item.help) : ""), item.keys ? element("kbd", { ariaHidden: true }, item.keys[0]) : "");
  $("h2", menu).textContent = title;
  $(".menu", menu).replaceChildren(...items.map(button));
  menu.onkeydown = (event) => {
    const item = items.find((each) => each.keys?.includes(keyName(event)));
    const next = { ArrowDown: event.target.nextElementSibling, ArrowUp: event.target.previousElementSibling }[event.key];
    if (item || next) event.preventDefault(), item ? choose(item) : next.focus();
  };
  menu.showModal();
  $(".menu button", menu).focus();
}

/** Asks for one value. If `apply` throws, the dialog stays open and says why. */
export function ask({ title, label, control, help = "", button = "Apply" }, apply) {
  const dialog = $("#ask-dialog");
  const problem = $(".error", dialog);
  $("#ask-title").textContent = title;
  $(".primary", dialog).textContent = button;
  Object.assign(control, { id: "ask-value", required: true, autocomplete: "off" });
  $("#ask-field").replaceChildren(element("label", { htmlFor: control.id }, label), control, element("p", { className: "help" }, help));
  showProblem(problem, null);
  $("form", dialog).onsubmit = async (event) => {
    event.preventDefault();
    try {
      await apply(control.value);
      dialog.close();
    } catch (error) {
      showProblem(problem, error);
    }
  };
  dialog.showModal();
}

export function askDueDays(apply) {
  const control = element("input", { pattern: "\\s*\\d{1,5}\\s*([\\-–]\\s*\\d{1,5})?\\s*!?\\s*", title: "For example 0, 3-7 or 5!" });
  const help = "Type 0 for today or 1 for tomorrow. 3-7 picks a day from 3 to 7 days away. With an exclamation mark, as in 5!, the card’s interval becomes 5 days too.";
  ask({ title: "Set due date", label: "Days from now", control, help }, (days) => {
    if (days.match(/\d+/g).some((number) => number > 36500)) throw new Error("A card can be due in 36,500 days at most.");
    return apply(days);
  });
}

export async function showInfo(cardId) {
  const response = await fetch(`/cards/${cardId}/info/`, { redirect: "error" }).catch(() => null);
  if (!response?.ok) return toast("The card’s info could not be loaded. Try again in a moment.");
  $("#info").innerHTML = await response.text(); // Our own template, which escapes what users wrote.
  $("#info-dialog").showModal();
}
