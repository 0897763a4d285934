// The shapes on one picture while they are edited: what is selected, which numbers are used, and what Undo restores.
import { fitToText } from "./drawing.js";
import { cardNumbers, isMask } from "./editing.js";
import { readMasks, writeMasks } from "./masks.js";

/** @typedef {import("./masks.js").Shape} Shape */

const MAX_NUMBER = 500;

export class Sketch {
  /** @type {Shape[]} */
  shapes = [];
  /** @type {Shape[]} */
  selected = [];
  hidesAll = true;
  #rest = "";
  /** @type {string[]} The field as it was after each change, ending with the present one. */
  #history;
  #onChange;

  /**
   * @param {string} field
   * @param {import("./masks.js").Size} size
   * @param {number} highestNumber No new mask gets this number or a lower one, as its card may have a history.
   * @param {(field: string) => void} onChange
   */
  constructor(field, size, highestNumber, onChange) {
    this.size = size;
    this.#onChange = onChange;
    this.#load(field);
    this.#history = [field];
    this.highestNumber = Math.max(highestNumber, ...cardNumbers(this.shapes));
  }

  get canUndo() {
    return this.#history.length > 1;
  }

  nextNumber() {
    if (this.highestNumber >= MAX_NUMBER) throw new Error(`A note can have ${MAX_NUMBER} masks, counting the deleted ones. Put the others into a new note.`);
    return ++this.highestNumber;
  }

  /** @param {Shape} shape */
  add(shape) {
    fitToText(shape);
    if (isMask(shape)) shape.numbers = [this.nextNumber()];
    this.shapes.push(shape);
    this.selected = [shape];
    this.save();
  }

  /** Writes the field, if the shapes have changed. `joinsLast` makes one step of Undo out of several keys. */
  save({ joinsLast = false } = {}) {
    const written = (/** @type {import("./masks.js").Masks} */ masks) => writeMasks(masks, this.size);
    const field = written({ shapes: this.shapes, hidesAll: this.hidesAll, rest: this.#rest });
    if (field === written(readMasks(this.#history[this.#history.length - 1], this.size))) return;
    if (joinsLast && this.canUndo) this.#history.pop();
    this.#history.push(field);
    this.#onChange(field);
  }

  undo() {
    if (!this.canUndo) return;
    this.#history.pop();
    this.discardUnsaved();
    this.#onChange(this.#history[this.#history.length - 1]);
  }

  discardUnsaved() {
    this.#load(this.#history[this.#history.length - 1]);
  }

  /** @param {string} field */
  #load(field) {
    const { shapes, hidesAll, rest } = readMasks(field, this.size);
    [this.shapes, this.selected, this.#rest] = [shapes, [], rest];
    if (shapes.length) this.hidesAll = hidesAll;
    shapes.forEach(fitToText);
  }
}
