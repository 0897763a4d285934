// Draws the figures that the server put into the page, in the colours of the current theme.
import { $$ } from "./dom.js";

function draw() {
  const styles = getComputedStyle(document.documentElement);
  const themed = (_, value) =>
    typeof value === "string" && /^var\(--[\w-]+\)$/.test(value) ? styles.getPropertyValue(value.slice(4, -1)) : value;
  for (const chart of $$(".chart")) {
    const { data, layout } = JSON.parse(document.getElementById(chart.dataset.figure).textContent, themed);
    Plotly.react(chart, data, layout, { displayModeBar: false, responsive: true });
  }
}

draw();
addEventListener("themechange", draw);
