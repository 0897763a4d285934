// Shows an <iframe> that names one of the learner's own HTML files.
//
// The frame's policy lets no frame load a URL. The file is fetched instead, and given to the frame as its text,
// which keeps it under the card's policy. It runs no scripts.

/**
 * @param {DocumentFragment} content A side of a card that is not in the document yet.
 * @param {Map<string, string>} objectUrls The URLs of preloaded files, by name.
 */
export function embedOwnPages(content, objectUrls) {
  for (const frame of content.querySelectorAll("iframe")) {
    const name = frame.getAttribute("src") ?? "";
    if (frame.hasAttribute("srcdoc") || !/^[^:/]+\.html?$/i.test(name)) continue;
    frame.removeAttribute("src");
    frame.setAttribute("sandbox", "");
    fetch(objectUrls.get(name) ?? name)
      .then((response) => (response.ok ? response.text() : "This file is missing."))
      .catch(() => "This file could not be loaded.")
      .then((page) => (frame.srcdoc = page));
  }
}
