// Opens the page's reading cards one after another. Each opening is reported as an access.
import { api } from "./api.js";
import { CardFrame } from "./card-frame.js";
import { $, $$, element, toast } from "./dom.js";
import { outbox } from "./outbox/outbox.js";
import { GapOffer } from "./reading/gaps.js";

const dialog = $("#reader");
const gapOffer = new GapOffer();
const frame = new CardFrame($("#card"), { onSelect: (text, preceding) => gapOffer.update(current?.card.id, text, preceding) });
const buttons = $$("[data-card]");
outbox.listen({
  changed: () => Object.assign($("#waiting"), { hidden: !outbox.problem, textContent: "No connection. What you read is kept on this device, and sent later." }),
  settled: ({ entry, reason }) => reason && (toast(reason), outbox.forget([entry])),
  drained: () => wasClosed && !dialog.open && location.reload(), // For the list as it is now.
});
let current, wasClosed;

async function open(button) {
  const card = await api("GET", `cards/${button.dataset.card}/`).catch((error) => void toast(error.message));
  if (!card) return;
  current = { card, following: buttons[buttons.indexOf(button) + 1] };
  if (current.following?.closest("table") !== button.closest("table")) current.following = null;
  $("#reader-title").textContent = card.deck_name.replaceAll("::", " › ");
  $("#next").textContent = current.following ? "Next" : "Done";
  gapOffer.hide();
  frame.show(card, "question", { interactive: false });
  frame.show(card, "answer");
  if (!dialog.open) dialog.showModal();
  outbox.add({ type: "access", card: card.id, body: { card: card.id, from_fading: "fading" in button.dataset } });
}

const moveOn = () => (current.following ? open(current.following) : dialog.close());

for (const button of buttons) button.onclick = () => open(button);
$("#next").onclick = moveOn;
$("#close").onclick = () => dialog.close();
$("#graded").onclick = async () => {
  const entry = outbox.add({ type: "action", card: current.card.id, body: { action: "make_graded", cards: [current.card.id] } });
  const undo = element("button", { className: "link", onclick: () => (outbox.add({ type: "undo", card: entry.card, body: {}, target: entry }), toast("Undone.")) }, "Undo");
  $("#next").focus();
  if (current.following) await moveOn();
  toast("You will be tested on this card. It has moved to the subdeck “Graded”.", undo);
};
dialog.addEventListener("close", () => {
  wasClosed = true;
  frame.player("stop");
  outbox.flush();
});
