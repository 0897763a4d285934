// Draws the figures that the server put into the page, in the colours of the current theme.
// It imports nothing, since the benchmark's report holds it inline.
const chooser = document.getElementById("chosen-trace");
const figures = new WeakMap();

function draw() {
  const styles = getComputedStyle(document.documentElement);
  const themed = (_, value) =>
    typeof value === "string" && /^var\(--[\w-]+\)$/.test(value) ? styles.getPropertyValue(value.slice(4, -1)) : value;
  for (const chart of document.querySelectorAll(".chart")) {
    if (!figures.has(chart)) figures.set(chart, chart.querySelector("script").textContent);
    const { data, layout } = JSON.parse(figures.get(chart), themed);
    if (layout.height) chart.style.height = `${layout.height}px`;
    if (layout.meta?.min_width) chart.style.minWidth = `${layout.meta.min_width}px`;
    const shown = data.filter(({ meta }) => !meta || meta === chooser.value);
    Plotly.react(chart, shown, { ...layout, height: undefined }, { displayModeBar: false, responsive: true });
  }
  for (const part of document.querySelectorAll("[data-trace]")) part.hidden = part.dataset.trace !== chooser.value;
  dispatchEvent(new Event("chartsdrawn"));
}

draw();
addEventListener("themechange", draw);
addEventListener("htmx:afterSettle", ({ target }) => target.querySelector?.(".chart") && draw());
chooser?.addEventListener("change", draw);
