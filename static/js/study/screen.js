// Everything that the study page shows, drawn from the session's state.
import { $, $$, element } from "../dom.js";
import { counted, interval } from "../format.js";
import { finishLines } from "./finish.js";
import { countedAs } from "./queue.js";

export function drawScreen({ queue, revealed, answered, canUndo }) {
  const card = queue.current;
  $("#card").hidden = !card;
  $("#finish").hidden = Boolean(card);
  $("#reveal").hidden = !card || revealed;
  $("#undo").disabled = !canUndo;
  for (const button of $$("[data-rating]")) {
    button.hidden = !card || !revealed;
    if (card) $("span", button).textContent = interval(card.intervals[button.dataset.rating - 1]);
  }
  let left = 0;
  for (const count of $$("[data-count]")) {
    left += queue.counts[count.dataset.count];
    count.textContent = `${queue.counts[count.dataset.count]} ${count.dataset.count}`;
    count.classList.toggle("current", Boolean(card) && countedAs(card) === count.dataset.count);
    count.hidden = !card;
  }
  $("#progress").value = answered / (answered + left || 1);
  if (!card) drawFinish(queue.finish);
}

function drawFinish(finish) {
  $("#finish h2").textContent = !finish ? "Fetching cards…" : finish.answers ? "Done for now" : "Nothing to study now";
  $("#finish-lines").replaceChildren(...(finish ? finishLines(finish) : []).map((line) => element("p", {}, line)));
  $("#finish .row").hidden = !finish;
}

/** Silent while answers go through at once. */
export function drawConnection(waiting, problem) {
  const status = $("#waiting");
  const what = waiting ? `${counted(waiting, "answer")} waiting` : "No connection";
  if ([401, 403].includes(problem?.status)) {
    status.replaceChildren(element("a", { href: `/login/?next=${encodeURIComponent(location.pathname + location.search)}` }, "Log in again"));
    if (waiting) status.prepend(`${what}: `);
  } else {
    status.textContent = problem || waiting > 1 ? what : "";
  }
}
