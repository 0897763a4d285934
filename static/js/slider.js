// The server has sent a forecast for every position of the slider. This shows the one that is chosen.
import { $, $$ } from "./dom.js";

const [range, number, lock] = [$(".slider [type=range]"), $(".slider [type=number]"), $("[name=locked]")];

function show() {
  const percent = number.valueAsNumber;
  if (Number.isNaN(percent)) return;
  range.value = percent;
  const parts = $$("[data-at]").filter((part) => !lock || "locked" in part.dataset === lock.checked);
  const distance = (part) => Math.abs(part.dataset.at - percent);
  const [nearest] = parts.sort((one, other) => distance(one) - distance(other));
  for (const part of $$("[data-at]")) part.hidden = !parts.includes(part) || part.dataset.at !== nearest.dataset.at;
  const line = { color: getComputedStyle(range).color, width: 1, dash: "dot" };
  const shapes = [{ type: "line", x0: percent / 100, x1: percent / 100, y0: 0, y1: 1, yref: "paper", line }];
  for (const chart of $$(".chart.js-plotly-plot")) Plotly.relayout(chart, { shapes });
}

range.addEventListener("input", () => (number.value = range.value));
range.form.addEventListener("input", show);
addEventListener("chartsdrawn", show);
range.disabled = false; // Only now, or a drag made while Plotly loads would be lost.
show();
