// Everything that the study page shows, drawn from the session's state.
import { FLAGS, isMarked } from "../cards/marks.js";
import { $, $$, element } from "../dom.js";
import { interval } from "../format.js";
import { loginLink, needsLogin, STORAGE_IS_FULL, whatWaits } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { drawFinish } from "./finish.js";
import { cannotReopen } from "./leaving.js";
import { countedAs } from "./queue.js";

export function drawScreen(session) {
  const { card, queue, revealed, answered } = session;
  const pressed = document.activeElement?.closest(".answers button");
  const hadFinishFocus = document.activeElement === $("#finish h2");
  $("#card").hidden = !card;
  $("#finish").hidden = Boolean(card);
  $("#reveal").hidden = !card || revealed;
  $("#undo").disabled = !session.undos.length;
  $("#more").disabled = !card;
  for (const button of $$("[data-rating]")) {
    const rating = Number(button.dataset.rating);
    button.hidden = !card || !revealed || (session.twoButtons && rating % 2 === 0);
    $("span", button).textContent = card && session.schedules ? (card.estimates?.[rating - 1] ? "≈ " : "") + interval(card.intervals[rating - 1]) : "";
  }
  // The pressed button has just been hidden, and a screen reader would lose its place.
  if (pressed && card && pressed.hidden) $(revealed ? '[data-rating="3"]' : "#reveal").focus();

  let left = 0;
  for (const count of $$("[data-count]")) {
    left += queue.counts[count.dataset.count];
    count.textContent = `${queue.counts[count.dataset.count]} ${count.dataset.count === "review" ? "to review" : count.dataset.count}`;
    count.classList.toggle("current", Boolean(card) && countedAs(card) === count.dataset.count);
    count.hidden = !card;
  }
  $("#progress").value = answered / (answered + left || 1);
  $("#marks").replaceChildren(
    card?.flag ? element("span", { className: `flag flag${card.flag}` }, FLAGS[card.flag]) : "",
    card && isMarked(card) ? " ★ Marked" : "",
  );
  if (!card) drawFinish(session);
  if (pressed && !card) $("#finish h2").focus();
  else if (card && hadFinishFocus) $("#reveal").focus();
}

export function drawTimer(card, elapsedMs) {
  const seconds = Math.round(elapsedMs / 1000);
  $("#timer").textContent = card?.show_timer ? `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}` : "";
}

/** Silent while answers go through at once. */
export function drawConnection({ card, problem, isCutOff }) {
  const status = $("#waiting");
  const waiting = whatWaits();
  const what = waiting ? `${waiting} waiting` : problem?.status ? "" : "No connection";
  if (needsLogin(problem)) {
    if (status.dataset.what !== what) status.replaceChildren(waiting ? `${what}: ` : "", loginLink());
    status.dataset.what = what;
  } else {
    delete status.dataset.what;
    status.textContent = problem || (isCutOff && waiting) ? what : "";
  }
  const notes = [
    outbox.isAtRisk && STORAGE_IS_FULL,
    isCutOff && card?.lacksFiles && "A picture or sound of this card is not on this device.",
    cannotReopen({ problem }) && "You are offline. Keep this page open, because it cannot be opened again until you are connected.",
    problem?.status === 0 && waiting && "You are offline. Everything is saved on this device.",
  ];
  $("#offline-note").textContent = notes.find(Boolean) ?? "";
}
