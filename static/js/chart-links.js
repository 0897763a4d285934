// Lets a point of a chart lead to its cards. The server puts each point's address into its trace's `ids`.
//
// A click opens the cards. A finger has no hover, so a tap first shows the point's value, and offers a link.

/** @typedef {HTMLElement & {data: {ids?: string[]}[], on: (name: string, listener: (event: any) => void) => void}} Chart */

for (const chart of /** @type {NodeListOf<Chart>} */ (document.querySelectorAll(".js-plotly-plot"))) {
  if (!chart.data.some((trace) => trace.ids)) continue;
  const link = Object.assign(document.createElement("a"), { className: "button", hidden: true, textContent: "Show these cards" });
  let isTap = false;
  chart.classList.add("has-links");
  chart.after(link);
  chart.addEventListener("pointerdown", ({ pointerType }) => (isTap = pointerType !== "mouse"), { capture: true });
  chart.on("plotly_click", ({ points }) => {
    const address = points.find((/** @type {{id?: string}} */ point) => point.id)?.id;
    if (address && isTap) Object.assign(link, { href: address, hidden: false });
    else if (address) location.assign(address);
  });
}
