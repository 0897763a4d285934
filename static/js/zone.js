// Offers the browser's time zone where a form asks for one.
import { $$, element } from "./dom.js";

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;

for (const select of $$("select[data-browser-zone]")) {
  if (select.value === zone || ![...select.options].some((option) => option.value === zone)) continue;
  if (select.dataset.browserZone === "preselect") {
    select.value = zone;
    continue;
  }
  const offer = element("button", { type: "button", className: "link small" }, `Use this device’s time zone, ${zone}`);
  offer.addEventListener("click", () => {
    select.value = zone;
    select.focus();
    offer.remove();
  });
  select.after(offer);
}
