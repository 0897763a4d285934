// Keeps a folded section open when htmx replaces it. The section needs an id.

// htmx gives the focus back before it reports the swap, and a box in a closed section cannot take it.
// So the section is opened in the reply, before that enters the page.
addEventListener("htmx:beforeSwap", (event) => {
  const { detail } = /** @type {CustomEvent} */ (event);
  const openIds = [...document.querySelectorAll("details[id][open]")].map((section) => section.id);
  if (!openIds.length || !detail.shouldSwap) return;
  const reply = new DOMParser().parseFromString(detail.serverResponse, "text/html");
  for (const id of openIds) reply.getElementById(id)?.setAttribute("open", "");
  detail.serverResponse = reply.documentElement.outerHTML;
});
