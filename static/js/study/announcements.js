// Tells a screen reader what a sighted learner sees happen. The card's own text is announced by its frame.
import { counted, interval } from "../format.js";

const RATINGS = ["Again", "Hard", "Good", "Easy"];

/** @param {string} text */
function announce(text) {
  /** @type {HTMLElement} */ (document.getElementById("announcement")).textContent = text;
}

/** @param {boolean} hasTwoButtons */
export function announceAnswerShown(hasTwoButtons) {
  announce(`The answer is shown. Choose ${hasTwoButtons ? "Again or Good" : "Again, Hard, Good or Easy"}.`);
}

/**
 * @param {number} rating From 1 to 4.
 * @param {number | null} waitSeconds Null if the answer does not change the schedule.
 * @param {Record<string, number>} counts The cards that are left, of each kind.
 * @param {boolean} [isEstimate]
 */
export function announceRating(rating, waitSeconds, counts, isEstimate) {
  const wait = waitSeconds === null ? "" : ` That card comes back in ${isEstimate ? "about " : ""}${interval(waitSeconds)}.`;
  const left = Object.values(counts).reduce((sum, count) => sum + count, 0);
  announce(`${RATINGS[rating - 1]}.${wait}${left ? ` ${counted(left, "card")} left.` : ""}`);
}
