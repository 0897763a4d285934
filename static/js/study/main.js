import { $, $$, pageData } from "../dom.js";
import { Session } from "./session.js";

const session = new Session(pageData("study-data"));
const revealOrPass = () => (session.revealed ? session.grade(3) : session.reveal());
const KEYS = {
  " ": revealOrPass,
  Enter: revealOrPass,
  ...Object.fromEntries([1, 2, 3, 4].map((rating) => [rating, () => session.grade(rating)])),
  z: () => session.undo(),
  u: () => session.undo(),
  r: () => session.frame.player("replay", { withQuestion: true }),
};

addEventListener("keydown", (event) => {
  const onControl = event.target.matches("a, button") && [" ", "Enter"].includes(event.key);
  if (!KEYS[event.key] || onControl || event.altKey || ((event.ctrlKey || event.metaKey) && event.key !== "z")) return;
  event.preventDefault();
  if (!event.repeat) KEYS[event.key]();
});
$("#reveal").addEventListener("click", () => session.reveal());
$("#undo").addEventListener("click", (event) => (session.undo(), event.target.blur()));
for (const button of $$("[data-rating]")) button.addEventListener("click", () => session.grade(Number(button.dataset.rating)));
