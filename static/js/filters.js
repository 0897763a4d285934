// Keeps the address of a filtered dashboard short, and completes tags.
import { $ } from "./dom.js";
import { completeTags } from "./editor/tags.js";

const form = $("#filters");
form?.addEventListener("submit", (event) => {
  event.preventDefault();
  const given = [...new FormData(form)].map(([name, value]) => [name, value.trim()]).filter(([, value]) => value);
  location.search = new URLSearchParams(given);
});
if (form) completeTags(form.elements.tag);
