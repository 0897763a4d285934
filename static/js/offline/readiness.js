// Says in words what is ready for studying offline, and what did not fit.
import { now } from "../clock.js";
import { counted } from "../format.js";
import { canOpenOffline, MEGABYTE } from "./device.js";
import { filesWithin } from "./download.js";
import { dayOf } from "./progress.js";
import { storedCards } from "./stored-cards.js";

export const NO_SERVICE_WORKER =
  "This site does not use HTTPS, so it cannot open without a connection. Open the study page before you go offline, and do not close or reload it.";

/** @returns {{summary: string, details: string[]}} */
export function readiness() {
  const { holdings, isRefreshing, problem } = storedCards;
  const { plan, cards } = holdings;
  const reason = problem && stopReason(problem);
  if (!plan) return { summary: reason ? "No cards are ready." : "Getting your cards…", details: reason ? [reason] : [] };

  const fitting = filesWithin(cards, storedCards.mediaBytes);
  const withoutFiles = cards.filter((card) => !holdings.hasFilesOf(card));
  const overBudget = withoutFiles.filter((card) => card.files.some(({ digest }) => !fitting.has(digest))).length;
  const [missing, stillComing] = [plan.cards.length - cards.length, withoutFiles.length - overBudget];
  const ready = cards.length - withoutFiles.length;
  if (isRefreshing && missing + stillComing > 0) {
    return { summary: `Getting your cards: ${ready.toLocaleString("en")} of ${plan.cards.length.toLocaleString("en")}…`, details: [] };
  }
  const needsApp = holdings.isOnDevice && navigator.serviceWorker && !canOpenOffline();
  const details = [
    overBudget && `The pictures or sounds of ${counted(overBudget, "more card")} did not fit into ${storedCards.mediaBytes / MEGABYTE} MB.`,
    stillComing && `The pictures or sounds of ${counted(stillComing, "more card")} are missing.`,
    missing + plan.left_out && `${counted(missing + plan.left_out, "more card")} ${reason ? "could not be stored" : "did not fit"}.`,
    (missing + stillComing > 0 || problem?.status !== 0) && reason,
    needsApp && "srsweb itself is still being stored, so it cannot open without a connection yet.",
  ];
  const daysOld = dayOf(plan, now()) - plan.days[0].day;
  if (daysOld > 1) details.unshift("Cards that have come due since the last connection are missing.");
  const period = ["for today and tomorrow", "for today"][Math.max(0, daysOld)] ?? "from earlier days";
  const summary = `${counted(ready, "card")} ${period} ${ready === 1 ? "is" : "are"} ready.`;
  return { summary: plan.cards.length ? summary : "No cards are due today or tomorrow.", details: details.filter((line) => typeof line === "string") };
}

/** @param {Error} problem */
function stopReason({ name, message }) {
  return name === "QuotaExceededError" ? "This device has no more room." : message;
}
