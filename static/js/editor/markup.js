// Between a field's HTML, which names media files, and the editor's, which needs their URLs.
const PASTED = new Set("b strong i em u s sub sup br div p ul ol li table tbody thead tr td th code pre ruby rt".split(" "));
const DROPPED = "script, style, head, title, template, noscript, svg, iframe, object";

/** A template's content is inert: it loads and runs nothing. */
const parse = (html) => Object.assign(document.createElement("template"), { innerHTML: html });

export function forEditing(cleanHtml, mediaBase) {
  const template = parse(cleanHtml);
  for (const image of template.content.querySelectorAll("img[src]")) {
    image.dataset.name = image.getAttribute("src");
    image.setAttribute("src", mediaBase + encodeURIComponent(image.dataset.name));
  }
  return template.innerHTML;
}

export function forStoring(html) {
  const template = parse(html);
  for (const image of template.content.querySelectorAll("img[data-name]")) {
    image.setAttribute("src", image.dataset.name);
    delete image.dataset.name;
  }
  return template.innerHTML.replace(/(<br>|&nbsp;)+$/, ""); // What a browser leaves behind the caret.
}

/** Keeps the structure of what was copied, and our own pictures, but not another page's look. */
export function simplified(html) {
  const template = parse(html.replace(/^[^]*<!--StartFragment-->|<!--EndFragment-->[^]*$/g, ""));
  for (const node of template.content.querySelectorAll(DROPPED)) node.remove();
  for (const node of template.content.querySelectorAll("*")) {
    const name = node.localName === "img" && node.dataset.name;
    const onlyWraps = /normal|400/.test(node.style?.fontWeight) && node.localName === "b"; // As Google Docs does.
    for (const attribute of node.getAttributeNames()) if (!/^(col|row)span$/.test(attribute)) node.removeAttribute(attribute);
    if (name) node.setAttribute("src", name);
    else if (/^h\d$/.test(node.localName)) node.replaceWith(...node.childNodes, document.createElement("br"));
    else if (onlyWraps || !PASTED.has(node.localName)) node.replaceWith(...node.childNodes);
  }
  return template.innerHTML.trim();
}
