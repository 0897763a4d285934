// Makes every form safe to send: a double click sends it once, and what was typed survives a request that
// fails or that ends at the login page.
import { toast } from "./dom.js";

/**
 * The values of the form that was sent last. They stay in this tab, and only until the next page has loaded.
 * @typedef {{user: string, page: string, form: string, values: (string | boolean)[], hasFailed?: boolean, wasUnsent?: boolean}} Draft
 * @typedef {HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement} Control
 */

const DRAFT_KEY = "srsweb:form";
const UNKEPT_TYPES = ["hidden", "password", "file", "submit", "button"];
// A form that starts a download, or whose request the user has stopped, does not leave its page.
const BUSY_FOR_MS = 3000;
const { user = "", interrupts } = document.body.dataset;

/** @type {WeakMap<HTMLFormElement, number>} */
let sentAt = new WeakMap();
/** @type {HTMLFormElement | null} */
let lastEdited = null;

/** @param {HTMLFormElement} form */
function controlsOf(form) {
  const controls = /** @type {Control[]} */ ([...form.elements].filter((each) => each.matches("input, select, textarea")));
  return controls.filter((control) => control.name && !UNKEPT_TYPES.includes(control.type));
}

/**
 * Tells a form from the others on its page.
 * @param {HTMLFormElement} form
 */
const nameOf = (form) => [form.getAttribute("action"), ...controlsOf(form).map((control) => control.name)].join();

/**
 * @param {Control} control
 * @returns {control is HTMLInputElement}
 */
const isTickBox = (control) => ["checkbox", "radio"].includes(control.type);

/** @returns {Draft | null} */
const readDraft = () => JSON.parse(sessionStorage.getItem(DRAFT_KEY) ?? "null");

/** @param {Draft | null} draft */
function writeDraft(draft) {
  try {
    sessionStorage.setItem(DRAFT_KEY, JSON.stringify(draft));
  } catch {
    // The browser's storage is full, for example after a very long paste. The form is sent all the same.
  }
}

/** @param {SubmitEvent} event */
function onSubmit(event) {
  const form = /** @type {HTMLFormElement} */ (event.target);
  const usesHtmx = form.hasAttribute("hx-post");
  if (!usesHtmx && form.getAttribute("method") !== "post") return;
  if (form.classList.contains("htmx-request") || performance.now() - (sentAt.get(form) ?? -Infinity) < BUSY_FOR_MS) {
    event.preventDefault();
    event.stopImmediatePropagation();
    return;
  }
  // Another listener may still stop the form, for example to ask for a confirmation.
  if (!usesHtmx) addEventListener("submit", () => event.defaultPrevented || sentAt.set(form, performance.now()), { once: true });
  if (user && !interrupts) writeDraft(draftOf(form));
}

/**
 * @param {HTMLFormElement} form
 * @returns {Draft}
 */
function draftOf(form) {
  const values = controlsOf(form).map((control) => (isTickBox(control) ? control.checked : control.value));
  return { user, page: location.pathname + location.search, form: nameOf(form), values };
}

/**
 * A page reloads itself when its job ends, and the user may be filling in a form just then.
 * @param {Event} event
 */
function keepBeforeReload(event) {
  const { xhr } = /** @type {CustomEvent} */ (event).detail;
  if (lastEdited && xhr.getResponseHeader("HX-Refresh")) writeDraft({ ...draftOf(lastEdited), wasUnsent: true });
}

/** @param {Draft} draft */
function restore(draft) {
  const form = [...document.forms].find((each) => nameOf(each) === draft.form);
  if (!form || !draft.values.length) return;
  controlsOf(form).forEach((control, index) => {
    Object.assign(control, isTickBox(control) ? { checked: draft.values[index] } : { value: draft.values[index] });
  });
  form.closest("details")?.setAttribute("open", "");
  if (draft.wasUnsent) return;
  const notice = Object.assign(document.createElement("p"), { className: "notice", role: "status" });
  notice.textContent = "This form could not be sent. Your entries are still here, so you can send it again.";
  form.before(notice);
  notice.scrollIntoView({ block: "center" });
}

/** @param {PageTransitionEvent} event */
function onPageShown(event) {
  sentAt = new WeakMap();
  const draft = readDraft();
  if (!draft) return;
  if (interrupts) return writeDraft({ ...draft, hasFailed: true });
  const isForThisPage = (draft.hasFailed || draft.wasUnsent) && draft.user === user && draft.page === location.pathname + location.search;
  const [navigation] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType("navigation"));
  // A page from the browser's history may have the CSRF token of a login that has ended.
  if (isForThisPage && (event.persisted || navigation?.type === "back_forward")) return location.reload();
  writeDraft(null);
  if (isForThisPage) restore(draft);
}

/** @param {Event} event */
function onHtmxReply(event) {
  const { requestConfig, xhr, successful } = /** @type {CustomEvent} */ (event).detail;
  if (requestConfig?.verb !== "post" || xhr.getResponseHeader("HX-Redirect")) return;
  if (successful) writeDraft(null);
  else if (xhr.status) toast(`That was not saved, because something went wrong on the server (error ${xhr.status}). Try again.`);
}

addEventListener("submit", onSubmit, { capture: true });
addEventListener("input", ({ target }) => (lastEdited = /** @type {Control} */ (target).form ?? null));
addEventListener("htmx:beforeOnLoad", keepBeforeReload);
addEventListener("pageshow", onPageShown);
addEventListener("htmx:afterRequest", onHtmxReply);
addEventListener("htmx:sendError", (event) => {
  const { requestConfig } = /** @type {CustomEvent} */ (event).detail;
  if (requestConfig.verb === "post") toast("That was not saved, because the server cannot be reached. Try again.");
});
