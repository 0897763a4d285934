// Logging out removes the learner's cards from the device, after a warning if anything has not been sent.
import { $, element } from "../dom.js";
import { whatWaits } from "../outbox/notices.js";
import { outbox } from "../outbox/outbox.js";
import { forgetLearner } from "./device.js";

const PATIENCE_MS = 5000;
// A script cannot delete the login cookie. This one makes the server end the login at the next request, whenever
// that is. See `LogoutCookieMiddleware`.
const LOGOUT_COOKIE = `srsweb_logout=1; path=/; max-age=${400 * 86_400}; samesite=lax`;

async function logOut() {
  document.cookie = LOGOUT_COOKIE;
  await Promise.all([forgetLearner(), outbox.forget(outbox.log.filter((entry) => entry.status === "sent"))]);
  const response = await fetch("/login/", { signal: AbortSignal.timeout(PATIENCE_MS) }).catch(() => null);
  if (response?.ok) return location.assign("/login/");
  const lines = [element("h1", {}, "You are logged out"), element("p", { className: "muted" }, "You can log in again when you are connected.")];
  const link = element("a", { className: "button primary", href: "/login/" }, "Log in");
  $("dialog[open]")?.close();
  for (const part of document.body.children) part.toggleAttribute("hidden", true);
  document.body.append(element("main", {}, element("section", { className: "panel empty stack" }, ...lines, link)));
}

export function guardLoggingOut() {
  $("#log-out-anyway")?.addEventListener("click", logOut);
  $("#log-out")?.addEventListener("submit", async (/** @type {SubmitEvent} */ event) => {
    event.preventDefault();
    await outbox.ready;
    if (!whatWaits()) return logOut();
    $("#unsent-count").textContent = whatWaits();
    $("dialog[open]")?.close();
    $("#unsent").showModal();
  });
}
