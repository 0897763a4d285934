// Shows an <iframe> that names one of the learner's own HTML files.
//
// The frame's policy lets no frame load a URL. The file is fetched instead, and given to the frame as its text,
// which keeps it under the card's policy. It runs no scripts.

/**
 * @param {DocumentFragment} content A side of a card that is not in the document yet.
 * @param {(name: string) => string | undefined} storedUrl Gives the URL of a file that the page has handed over.
 */
export function embedOwnPages(content, storedUrl) {
  for (const frame of content.querySelectorAll("iframe")) {
    const name = frame.getAttribute("src") ?? "";
    if (frame.hasAttribute("srcdoc") || !/^[^:/]+\.html?$/i.test(name)) continue;
    frame.removeAttribute("src");
    frame.setAttribute("sandbox", "");
    fetch(storedUrl(name) ?? name)
      .then((response) => (response.ok ? response.text() : "This file is missing."))
      .catch(() => "This file could not be loaded.")
      .then((page) => (frame.srcdoc = page));
  }
}
