// What all dialogs have in common: a button can open or close one, and a press beside a menu closes the menu.

addEventListener("click", ({ target, clientX, clientY }) => {
  if (!(target instanceof Element)) return;
  target.closest("[data-close]")?.closest("dialog")?.close();

  const opened = document.getElementById(target.closest("[data-opens]")?.getAttribute("data-opens") ?? "");
  if (opened instanceof HTMLDialogElement) opened.showModal();

  // A click on the backdrop has the dialog as its target, and so does one on the dialog's padding.
  if (target instanceof HTMLDialogElement && target.querySelector(".menu")) {
    const { left, right, top, bottom } = target.getBoundingClientRect();
    if (clientX < left || clientX > right || clientY < top || clientY > bottom) target.close();
  }
});

// The Back button can bring a page back as it was left, with the menu that led away from it still open.
addEventListener("pagehide", () => document.querySelector("dialog[open] .menu")?.closest("dialog")?.close());
