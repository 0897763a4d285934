export const $ = (selector, root = document) => root.querySelector(selector);
export const $$ = (selector, root = document) => [...root.querySelectorAll(selector)];

/** Builds an element. Strings become text, never markup. */
export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export const pageData = (id) => JSON.parse(document.getElementById(id).textContent);

let toastTimer;

export function toast(...content) {
  const box = $("#toast");
  box.replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), content.length > 1 ? 10000 : 4000);
}
