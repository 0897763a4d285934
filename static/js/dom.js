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
addEventListener("close", () => document.body.append($("#toast")), true);

export function toast(...content) {
  const box = $("#toast");
  ($$("dialog[open]").at(-1) ?? document.body).append(box); // A modal dialog covers all that is outside it.
  box.replaceChildren(...content);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => box.replaceChildren(), content.length > 1 ? 10000 : 4000);
}

export const showProblem = (box, error) => Object.assign(box, { hidden: !error, textContent: error?.message ?? "" });

export const stored = (name, otherwise) => JSON.parse(localStorage.getItem(`srsweb:${name}`)) ?? otherwise;
export function store(name, value) {
  try {
    localStorage.setItem(`srsweb:${name}`, JSON.stringify(value));
  } catch {
    // The storage is full. Only preferences are kept here, so the page goes on without this one.
  }
}

/** Calls `load` once the calls pause, and `use` with its result unless a later call has overtaken it. */
export function latest(load, use, delayMs = 200, onError = (error) => toast(error.message)) {
  let timer;
  return (...given) => {
    clearTimeout(timer);
    const mine = (timer = setTimeout(() => load(...given).then((result) => mine === timer && use(result), onError), delayMs));
  };
}
