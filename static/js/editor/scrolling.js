// Keeps the line that is being typed above the editor's buttons, which float above an on-screen keyboard.

const MARGIN_PX = 16;

/** @param {Element} field */
function caretBox(field) {
  const box = field.getBoundingClientRect();
  const selection = getSelection();
  // A low field is shown whole. In a tall one, only the caret's line can be.
  if (box.height < 120 || !selection?.focusNode || !field.contains(selection.focusNode)) return box;
  const caret = new Range();
  caret.setStart(selection.focusNode, selection.focusOffset);
  return caret.getClientRects()[0] ?? null; // An empty line has no box.
}

/**
 * @param {HTMLElement} editor
 * @param {HTMLElement} bar
 */
export function keepCaretVisible(editor, bar) {
  function reveal() {
    const field = document.activeElement;
    if (!field || !editor.contains(field) || !field.matches(".rich, textarea, #tags")) return;
    const covered = (caretBox(field)?.bottom ?? -Infinity) + MARGIN_PX / 2 - bar.getBoundingClientRect().top;
    if (covered > 0) (editor.closest(".editor-scroller") ?? editor.closest("dialog") ?? window).scrollBy(0, covered + MARGIN_PX / 2);
  }
  // By the next frame, keyboard.js has moved the bar.
  const revealSoon = () => requestAnimationFrame(reveal);
  editor.addEventListener("focusin", revealSoon);
  editor.addEventListener("input", revealSoon);
  window.visualViewport?.addEventListener("resize", revealSoon);
  new ResizeObserver(revealSoon).observe(bar);
}
