// Everything that the study page shows, drawn from the session's state.
import { FLAGS, isMarked } from "../cards/marks.js";
import { $, $$, element } from "../dom.js";
import { counted, interval } from "../format.js";
import { isAnswer } from "../outbox.js";
import { drawFinish } from "./finish.js";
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
    $("span", button).textContent = card && session.schedules ? interval(card.intervals[rating - 1]) : "";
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
export function drawConnection(entries, problem) {
  const status = $("#waiting");
  const undone = new Set(entries.filter((entry) => entry.undo).map((entry) => entry.body.key));
  const answers = entries.filter((entry) => isAnswer(entry) && !undone.has(entry.body.key)).length;
  const what = entries.length ? `${answers ? counted(answers, "answer") : counted(entries.length, "change")} waiting` : problem?.status ? "" : "No connection";
  if ([401, 403].includes(problem?.status)) {
    status.replaceChildren(element("a", { href: `/login/?next=${encodeURIComponent(location.pathname + location.search)}` }, "Log in again"));
    if (entries.length) status.prepend(`${what}: `);
  } else {
    status.textContent = problem || answers > 1 ? what : "";
  }
}
