// The panel in which the learner chooses to keep cards on this device, and sees what is ready.
import { $, element } from "../dom.js";
import { keepCards, keepsCards, mediaMegabytes, stopKeepingCards } from "./device.js";
import { NO_SERVICE_WORKER, readiness } from "./readiness.js";
import { storedCards } from "./stored-cards.js";

const REDRAW_EVERY_MS = 200;
const panel = $("#offline");
const budget = $("#media-budget");
let isDrawPending = false;

function draw() {
  isDrawPending = false;
  const isKept = keepsCards();
  for (const part of panel.querySelectorAll("[data-if-kept]")) part.hidden = (part.dataset.ifKept === "yes") !== isKept;
  const { summary, details } = isKept || "inPage" in panel.dataset ? readiness() : { summary: "", details: [] };
  if (!navigator.serviceWorker) details.push(NO_SERVICE_WORKER);
  Object.assign($("#offline-summary"), { textContent: summary, hidden: !summary });
  $("#offline-details").replaceChildren(...details.map((line) => element("p", {}, line)));
  $("#offline-details").hidden = !details.length;
  if (budget) budget.value = mediaMegabytes();
}

function drawSoon() {
  if (!isDrawPending) setTimeout(draw, REDRAW_EVERY_MS);
  isDrawPending = true;
}

if (panel) {
  if (!navigator.serviceWorker) $("#keeping-offer").textContent = "If you keep your cards on this device, they need not be downloaded each time.";
  $("#keep-cards").addEventListener("click", () => {
    keepCards(mediaMegabytes());
    $("#offline-summary").focus(); // The button has just been hidden, and a screen reader would lose its place.
  });
  $("#remove-cards")?.addEventListener("click", () => stopKeepingCards().then(() => $("#keep-cards").focus()));
  budget?.addEventListener("change", () => keepCards(Number(budget.value)));
  storedCards.addEventListener("change", drawSoon);
  navigator.serviceWorker?.addEventListener("controllerchange", drawSoon);
  addEventListener("keepchange", draw);
  draw();
}
