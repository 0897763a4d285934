// What every page of a logged-in learner does by itself: it sends what waits, and updates the stored cards.
import { outbox } from "../outbox/outbox.js";
import { isStoredPage, keepsCards, learner } from "./device.js";
import { guardLoggingOut } from "./logging-out.js";
import { storedCards } from "./stored-cards.js";

const REFRESH_AFTER_MS = 500; // The page's own requests go first.

let wasHeldUp = false;
outbox.listen({
  changed: () => (wasHeldUp ||= outbox.problem !== null),
  drained() {
    if (wasHeldUp) storedCards.refresh();
    wasHeldUp = false;
  },
});
if (learner) {
  outbox.flush();
  setTimeout(() => storedCards.refresh(), REFRESH_AFTER_MS);
}
guardLoggingOut();
// The learner has logged out in another tab, or has removed the cards that this page shows.
addEventListener("keepchange", () => isStoredPage && !keepsCards() && location.reload());
