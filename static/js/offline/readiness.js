// Says in words what is ready for studying offline, and what did not fit.
import { now } from "../clock.js";
import { counted } from "../format.js";
import { canOpenOffline, MEGABYTE } from "./device.js";
import { filesWithin } from "./download.js";
import { dayOf } from "./progress.js";
import { storedCards } from "./stored-cards.js";

export const NO_SERVICE_WORKER =
  "This site does not use HTTPS, so it cannot open without a connection. Press “Start studying” before you go offline, and do not close or reload that page.";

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
  const wasCutOff = problem?.status === 0;
  const budget = storedCards.mediaBytes / MEGABYTE;
  const notHere = wasCutOff ? plan.left_out : missing + plan.left_out;
  const details = [
    dayOf(plan, now()) > plan.days[1].day && "Cards that have come due since the last connection are missing.",
    wasCutOff && missing + stillComing > 0 && `The download has stopped, and lacks ${counted(missing + stillComing, "card")}. It goes on when you are connected.`,
    overBudget && `The pictures or sounds of ${counted(overBudget, "more card")} ${budget ? `did not fit into ${budget} MB` : "are not kept"}.`,
    !wasCutOff && stillComing && `The pictures or sounds of ${counted(stillComing, "more card")} are missing.`,
    notHere && `${counted(notHere, "more card")} did not fit.`,
    !wasCutOff && reason,
    needsApp && "srsweb itself is still being stored, so it cannot open without a connection yet.",
  ];
  const period = ["for today and tomorrow ", "for today "][Math.max(0, dayOf(plan, now()) - plan.days[0].day)] ?? "";
  const summary = `${counted(ready, "card")} ${period}${ready === 1 ? "is" : "are"} ready.`;
  return { summary: plan.cards.length ? summary : "No cards are due today or tomorrow.", details: details.filter((line) => typeof line === "string") };
}

/** @param {Error} problem */
function stopReason({ name, message }) {
  return name === "QuotaExceededError" ? "This device has no more room." : message;
}
