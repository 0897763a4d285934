// Opens a folded section when something inside it must be seen. A browser cannot point at an invalid field
// in a closed section, so it would refuse the form without saying why.

/** @param {Element} inner */
function openSectionsAround(inner) {
  for (const section of document.querySelectorAll("details")) section.open ||= section.contains(inner);
}

addEventListener("invalid", ({ target }) => openSectionsAround(/** @type {Element} */ (target)), { capture: true });

// Not every browser opens the section that a link such as #tokens leads into.
const linked = document.getElementById(location.hash.slice(1));
if (linked) {
  openSectionsAround(linked);
  linked.scrollIntoView();
}
