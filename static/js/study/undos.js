// What can be undone in this tab, newest last. It outlives a reload, though without the cards' content.
import { Draft } from "../drafts.js";
import { learner } from "../offline/device.js";
import { requestOfFirstRelease } from "../outbox/first-release.js";

const KEPT = 200;

export class Undos {
  #draft = new Draft(`undos:${learner}:${location.search}`);
  #steps = this.#draft.read() ?? [];

  constructor() {
    const oldPlace = `srsweb:undos:${learner}:${location.search}`; // Release 0.1.0 kept the steps here.
    const old = JSON.parse(sessionStorage.getItem(oldPlace));
    sessionStorage.removeItem(oldPlace);
    if (old) this.#keep(old.map(({ entry }) => ({ entry: requestOfFirstRelease(entry, learner) })));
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
    this.#keep(this.#steps.filter((step) => !key || step.entry.target?.body.key !== key));
  }

  #keep(steps) {
    this.#steps = steps;
    this.#draft.write(steps.map(({ entry }) => ({ entry })));
  }
}
