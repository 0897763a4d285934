// Tells the page which words of the card are selected, so that it can offer to make a card of them.

const PRECEDING_LENGTH = 80;
let hadSelection = false;

document.addEventListener("selectionchange", () => {
  const selection = getSelection();
  const text = selection?.toString() ?? "";
  if (!text && !hadSelection) return; // Only the caret has moved.
  hadSelection = Boolean(text);
  const before = new Range();
  if (selection && text) {
    const { startContainer, startOffset } = selection.getRangeAt(0);
    before.setStart(document.body, 0);
    before.setEnd(startContainer, startOffset);
  }
  parent.postMessage({ type: "selected", text, preceding: before.toString().slice(-PRECEDING_LENGTH) }, "*");
});
