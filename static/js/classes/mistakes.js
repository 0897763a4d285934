// Lets a pupil tell their teacher about a mistake on the card that they are studying.
import { api } from "../api.js";
import { ask } from "../cards/dialogs.js";
import { element, toast } from "../dom.js";

export const canReportMistakes = "hasClassDecks" in document.body.dataset;

/** @param {number} cardId */
export async function reportMistake(cardId) {
  const path = `cards/${cardId}/mistake/`;
  const recipient = await api("GET", path).catch((error) => toast(error.message));
  if (!recipient) return;
  if (!recipient.class_name) return toast("This card is not from one of your classes, so there is no teacher to tell.");
  const control = element("textarea", { rows: 3, maxLength: recipient.max_length });
  const help = `The teacher of ${recipient.class_name} gets this with your name and the card.`;
  ask({ title: "Report a mistake", label: "What is wrong?", control, help, button: "Send" }, async (/** @type {string} */ text) => {
    await api("POST", path, { text });
    toast("Your teacher has your report.");
  });
}
