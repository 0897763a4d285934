// Studies stored cards with the browser's own modules. It reads a scenario from stdin, and prints each step.
import { readFileSync } from "node:fs";

import { DayQueue } from "../../../static/js/offline/day-queue.js";
import { applyLog } from "../../../static/js/offline/progress.js";

const { plan, records, steps } = JSON.parse(readFileSync(0, "utf8"));
const log = [];
const taken = steps.map(({ atMs, deck, rating, action }, id) => {
  const queue = new DayQueue(applyLog(plan, records, log), atMs);
  const { cards, counts } = queue.of(deck);
  const shown = cards[0] && queue.shown(cards[0]);
  const body = action ?? { rating, duration_ms: 1000 };
  if (shown) log.push({ id: `${id}`, type: action ? "action" : "answer", card: shown.id, reps: shown.reps, body, stamp: { atMs } });
  return { queue: cards.map((card) => card.id), counts, intervals: shown?.intervals, estimates: shown?.estimates, offer: shown?.offer };
});
process.stdout.write(JSON.stringify(taken));
