// Sets the CSS variable `--keyboard` to the height that an on-screen keyboard covers, so that sheets and the
// editor's buttons can stay above it. Safari lays its keyboard over the page, and does not make the page shorter.

const viewport = /** @type {VisualViewport} */ (window.visualViewport);

function measure() {
  // Zooming in also makes the visible part smaller.
  const covered = viewport.scale > 1 ? 0 : innerHeight - viewport.height - viewport.offsetTop;
  document.documentElement.style.setProperty("--keyboard", `${Math.max(0, Math.round(covered))}px`);
}

viewport.addEventListener("resize", measure);
viewport.addEventListener("scroll", measure);
