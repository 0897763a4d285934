// A collection with media can be gigabytes, and browsers show little of a form's progress.
import { $ } from "./dom.js";

$("#upload").addEventListener("submit", (event) => {
  const form = event.target;
  const [file] = form.elements.file.files;
  if (file?.size > Number(form.dataset.maxBytes)) {
    event.preventDefault();
    form.elements.file.setCustomValidity(`This file is too large. The limit is ${form.dataset.maxBytes / 2 ** 30} GB.`);
    form.elements.file.addEventListener("change", () => form.elements.file.setCustomValidity(""), { once: true });
    form.reportValidity();
  } else {
    $("#sending").hidden = false;
  }
});
addEventListener("pageshow", () => ($("#sending").hidden = true));
