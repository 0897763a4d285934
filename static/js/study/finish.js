// What the screen says when no card is left.
import { counted, day } from "../format.js";

export function finishLines(finish) {
  const lines = [];
  if (finish.answers) {
    const minutes = counted(Math.max(1, Math.round(finish.duration_ms / 60000)), "minute");
    const share = Math.round((100 * finish.passed) / finish.answers);
    lines.push(`Today you gave ${counted(finish.answers, "answer")} in ${minutes}, ${share}% of them right.`);
  }
  if (finish.next_due_at) {
    const time = new Date(finish.next_due_at).toLocaleTimeString(undefined, { timeStyle: "short" });
    lines.push(`The next card is due at ${time}.`);
  } else if (finish.next_due_day) {
    const isTomorrow = Date.parse(finish.next_due_day) - Date.parse(finish.today) === 86400000;
    lines.push(`The next card is due ${isTomorrow ? "tomorrow" : `on ${day(finish.next_due_day, { dateStyle: "full" })}`}.`);
  }
  const held = [[finish.reviews_over_limit, "review"], [finish.new_over_limit, "new card"]].filter(([count]) => count);
  if (held.length) lines.push(`Today’s limit holds back ${held.map((pair) => counted(...pair)).join(" and ")}.`);
  return lines.length ? lines : ["There are no cards to study here yet."];
}
