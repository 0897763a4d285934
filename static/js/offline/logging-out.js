// Logging out removes the learner's cards from the device, after a warning if anything has not been sent.
import { $ } from "../dom.js";
import { whatWaits } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { forgetLearner } from "./device.js";

export function guardLoggingOut() {
  const form = $("#log-out");
  if (!form) return;
  const logOut = async () => {
    await Promise.all([forgetLearner(), outbox.forget(outbox.log.filter((entry) => entry.status === "sent"))]);
    form.submit();
  };
  $("#log-out-anyway").addEventListener("click", logOut);
  form.addEventListener("submit", async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    await outbox.ready;
    if (!whatWaits()) return logOut();
    $("#unsent-count").textContent = whatWaits();
    form.closest("dialog").close();
    $("#unsent").showModal();
  });
}
