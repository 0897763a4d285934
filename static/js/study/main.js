import { $, $$, pageData } from "../dom.js";
import { keyName } from "../keys.js";
import { isStoredPage } from "../offline/device.js";
import { storedCards } from "../offline/stored-cards.js";
import { commandsFor } from "./commands.js";
import { offerMore } from "./finish.js";
import { mayLeave } from "./leaving.js";
import { Session } from "./session.js";
import { storedOptions, storedPageData } from "./stored-queue.js";

const session = new Session(isStoredPage ? storedPageData() : pageData("study-data"));
if (isStoredPage) {
  await storedCards.ready; // The card frame loads meanwhile.
  const { title, ...options } = storedOptions(session.scope);
  Object.assign(session, options);
  $("h1").textContent = title;
}
const commands = commandsFor(session);
const commandFor = (key) => commands.find((command) => command.keys.includes(key));

addEventListener("keydown", (event) => {
  const key = keyName(event);
  const command = commandFor(key);
  if (session.isUndoingByKey && command !== commandFor("z") && !$("dialog[open]")) {
    // Any other character begins the typed answer, and Escape leaves the keys to the shortcuts.
    const isTyping = ([...key].length === 1 || ["Dead", "Process"].includes(key)) && session.frame.asksForTyping;
    if (isTyping || key === "Escape") session.isUndoingByKey = false;
    if (isTyping) return event.preventDefault(), session.frame.typeKey(event.key);
  }
  const onControl = event.target.matches("a, button") && ["Space", "Enter"].includes(key);
  if (onControl && event.repeat) event.preventDefault(); // A held key must not run through the deck.
  if (!command || onControl || event.defaultPrevented || $("dialog[open]") || !(session.card || command.always)) return;
  event.preventDefault();
  if (!event.repeat) command.run();
});

// After a click, Space must go on showing answers and not press that button again.
const onClick = (button, run) => button.addEventListener("click", (event) => (event.detail && button.blur(), run()));
// Other buttons appear under the finger, so a double tap would grade a card unseen, or show the next one's answer.
let settlingTimer;
function ignoreTapsFor(durationMs) {
  $(".answers").classList.add("settling");
  clearTimeout(settlingTimer);
  settlingTimer = setTimeout(() => $(".answers").classList.remove("settling"), durationMs);
}
onClick($("#reveal"), () => (session.reveal(), ignoreTapsFor(250)));
onClick($("#undo"), () => session.undo());
onClick($("#more"), commandFor("m").run);
for (const button of $$("[data-rating]")) onClick(button, () => (session.grade(Number(button.dataset.rating)), ignoreTapsFor(400)));
offerMore(session);
addEventListener("click", (event) => event.target.closest("a[href]:not([target])") && !mayLeave(session) && event.preventDefault());
