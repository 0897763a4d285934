// What can be undone in this tab, newest last. It outlives a reload, though without the cards' content.
const KEPT = 200;

export class Undos {
  #place;
  #steps;

  constructor(name) {
    this.#place = `srsweb:undos:${name}`;
    this.#steps = JSON.parse(sessionStorage.getItem(this.#place) ?? "[]");
  }

  get length() {
    return this.#steps.length;
  }

  /** `entry` goes into the outbox to take the step back. `card` is as it was before. */
  push(entry, card) {
    this.#keep([...this.#steps, { entry, card }].slice(-KEPT));
  }

  pop() {
    const last = this.#steps.at(-1);
    this.#keep(this.#steps.slice(0, -1));
    return last;
  }

  forget(key) {
    this.#keep(this.#steps.filter((step) => !key || step.entry.body?.key !== key));
  }

  #keep(steps) {
    this.#steps = steps;
    sessionStorage.setItem(this.#place, JSON.stringify(steps.map(({ entry }) => ({ entry }))));
  }
}
