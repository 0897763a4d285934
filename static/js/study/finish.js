// What the screen says when no card is left.
import { api } from "../api.js";
import { $, element, toast } from "../dom.js";
import { counted, day } from "../format.js";

const MORE = { new: 10, reviews: 50 };

export function drawFinish({ queue: { finish }, scope, problem }) {
  const waiting = problem ? problemLines(problem, scope) : ["Fetching cards…"];
  const done = scope.practice ? ["Practice finished"] : finish && [finish.answers ? `Done for ${finish.next_due_at ? "now" : "today"}` : "Nothing to study now", ...finishLines(finish)];
  const [heading, ...lines] = finish ? done : waiting;
  $("#finish h2").textContent = heading;
  const figures = finish?.answers && !scope.practice ? figuresOf(finish) : [];
  $("#finish .badge").hidden = !figures.length && !(finish && scope.practice);
  $("#finish .figures").hidden = !figures.length;
  $("#finish .figures").replaceChildren(...figures.map(([name, value]) => element("div", {}, element("dt", {}, name), element("dd", {}, value))));
  $("#finish-lines").replaceChildren(...lines.map((line) => element("p", {}, line)));
  $("#finish .row").hidden = !finish && problem?.status !== 404;
  $("#practise").hidden = !finish || finish.isStored;
  const offer = (id, count, label) => Object.assign($(id), { hidden: !count, textContent: count ? label(count) : "" });
  offer("#more-new", Math.min(finish?.new_over_limit, MORE.new), (count) => `Learn ${counted(count, "more card")}`);
  offer("#more-reviews", Math.min(finish?.reviews_over_limit, MORE.reviews), (count) => `Review ${counted(count, "more card")}`);
  offer("#other-decks", finish?.inOtherDecks, (count) => `Study ${counted(count, "card")} of other decks`);
  offer("#unbury", finish?.buried, (count) => `Bring back ${counted(count, "buried card")}`);
}

export function offerMore(session) {
  const send = (path, body) => async ({ currentTarget: button }) => {
    button.disabled = true; // A double click must count once.
    await api("POST", path, body).then(() => session.refresh(), (error) => toast(error.message));
    button.disabled = false;
  };
  $("#more-new").onclick = send("study/more/", { ...session.scope, new: MORE.new });
  $("#more-reviews").onclick = send("study/more/", { ...session.scope, reviews: MORE.reviews });
  $("#other-decks").onclick = () => {
    delete session.scope.deck; // The page is not left, because without a service worker it could not come back.
    history.replaceState(null, "", location.pathname);
    $("h1").textContent = "All decks";
    session.search = "";
    session.refresh();
  };
  $("#unbury").onclick = send("cards/bulk/", { action: "unbury", q: `${session.search} is:buried` });
}

/**
 * @param {{status: number, message: string}} problem
 * @param {{practice?: number}} scope
 */
function problemLines({ status, message }, scope) {
  if (status === 404 && scope.practice) return ["This practice has ended", "A practice is kept for 30 days."];
  if (status === 404) return ["This deck has been deleted", "You can restore it under More › Recent changes."];
  if ([401, 403].includes(status)) return ["You are logged out", "Your answers are kept on this device until you log in again."];
  return [status ? message : "No connection", "Your answers are kept on this device. More cards come when the server is back."];
}

const figuresOf = ({ answers, passed, duration_ms: durationMs }) => [
  ["Answers", answers.toLocaleString("en")],
  ["Minutes", `${Math.max(1, Math.round(durationMs / 60000))}`],
  ["Right", `${Math.round((100 * passed) / answers)}%`],
];

function finishLines(finish) {
  const lines = [];
  if (finish.next_due_at) {
    const time = new Date(finish.next_due_at).toLocaleTimeString(undefined, { timeStyle: "short" });
    lines.push(`Come back at ${time}, for a card that you are still learning.`);
  } else if (finish.next_study_day) {
    const isTomorrow = Date.parse(finish.next_study_day) - Date.parse(finish.today) === 86400000;
    lines.push(`Come back ${isTomorrow ? "tomorrow" : `on ${day(finish.next_study_day, { dateStyle: "full" })}`}.`);
  }
  const held = [[finish.reviews_over_limit, "review"], [finish.new_over_limit, "new card"]].filter(([count]) => count);
  if (held.length) lines.push(`Your daily limit keeps ${held.map((pair) => counted(...pair)).join(" and ")} for later days.`);
  if (finish.mayLackCards) lines.push("More cards may come when you are connected.");
  else if (finish.isStored && !lines.length) lines.push("Nothing more is due today.");
  return lines.length || finish.answers ? lines : ["There are no cards to study here yet."];
}
