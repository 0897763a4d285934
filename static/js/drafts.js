// Keeps what is being typed for as long as the tab lives, so that it survives a reload or a new login.

export class Draft {
  #key;

  /** @param {string} name Names the text and its user, because the next login in this tab may be someone else's. */
  constructor(name) {
    this.#key = `srsweb:draft:${name}`;
  }

  /** @returns {any} What was stored, or null. */
  read() {
    return JSON.parse(sessionStorage.getItem(this.#key) ?? "null");
  }

  /** @param {unknown} value */
  write(value) {
    try {
      sessionStorage.setItem(this.#key, JSON.stringify(value));
    } catch {
      this.discard(); // The text is too long for the storage. An older version must not come back in its place.
    }
  }

  discard() {
    sessionStorage.removeItem(this.#key);
  }
}

/**
 * Shows why a request failed, or hides the box if there is no error. After an expired login it offers a new one.
 * @param {HTMLElement} box
 * @param {(Error & {status?: number}) | null | undefined} error
 */
export function showFailure(box, error) {
  box.hidden = !error;
  box.textContent = error?.message ?? "";
  if (error?.status !== 401 && error?.status !== 403) return;
  const link = Object.assign(document.createElement("a"), { href: "/login/", target: "_blank", textContent: "Log in again" });
  box.replaceChildren("Your login has ended, so this is not saved yet. ", link, " in a new tab, and then save here.");
}
