// Fits the mask editor's picture into its box, and zooms and scrolls it with buttons or two fingers.

/** @typedef {import("./masks.js").Point} Point */

const MAX_ZOOM = 8;
const MARGIN_PX = 40;

export class Zoom {
  #box;
  #canvas;
  #onChange;
  #size = { width: 1, height: 1 };
  #zoom = 1;
  /** @type {Map<number, Point>} */
  #fingers = new Map();

  /**
   * @param {HTMLElement} box
   * @param {SVGSVGElement} canvas
   * @param {() => void} onChange
   */
  constructor(box, canvas, onChange) {
    this.#box = box;
    this.#canvas = canvas;
    this.#onChange = onChange;
    box.addEventListener("pointerdown", (event) => event.pointerType === "touch" && this.#fingers.set(event.pointerId, [event.clientX, event.clientY]), true);
    box.addEventListener("pointermove", (event) => this.#pinch(event), true);
    for (const type of /** @type {const} */ (["pointerup", "pointercancel"])) box.addEventListener(type, (event) => this.#fingers.delete(event.pointerId), true);
    new ResizeObserver(() => requestAnimationFrame(() => this.by(1))).observe(box, { box: "border-box" });
  }

  get isPinching() {
    return this.#fingers.size > 1;
  }

  /** The length in the picture of one pixel on the screen. */
  get pixel() {
    return this.#size.width / (this.#canvas.getBoundingClientRect().width || 1);
  }

  /** @param {import("./masks.js").Size} size */
  reset(size) {
    [this.#size, this.#zoom] = [size, 1];
    this.#fingers.clear();
    this.#canvas.setAttribute("viewBox", `0 0 ${size.width} ${size.height}`);
    this.by(1);
  }

  /**
   * Returns the place in the picture that an event points at. It may be outside the picture.
   * @param {{clientX: number, clientY: number}} event
   * @returns {Point}
   */
  pointAt({ clientX, clientY }) {
    const { left, top } = this.#canvas.getBoundingClientRect();
    return [(clientX - left) * this.pixel, (clientY - top) * this.pixel];
  }

  /**
   * @param {number} factor
   * @param {Point} [from] What is at this place on the screen is afterwards at `to`. By default it is the middle.
   * @param {Point} [to]
   */
  by(factor, from, to = from) {
    const { left, top, width, height } = this.#box.getBoundingClientRect();
    const middle = [left + width / 2, top + height / 2];
    const [[clientX, clientY], [toX, toY]] = [from ?? middle, to ?? middle];
    const [x, y] = this.pointAt({ clientX, clientY });
    this.#zoom = Math.min(MAX_ZOOM, Math.max(1, this.#zoom * factor));
    const scale = this.#zoom * Math.max(0, Math.min((width - MARGIN_PX) / this.#size.width, (height - MARGIN_PX) / this.#size.height));
    Object.assign(this.#canvas.style, { width: `${scale * this.#size.width}px`, height: `${scale * this.#size.height}px` });
    const canvas = this.#canvas.getBoundingClientRect();
    this.#box.scrollBy(canvas.left + x * scale - toX, canvas.top + y * scale - toY);
    this.#onChange();
  }

  /** @param {PointerEvent} event */
  #pinch({ pointerId, clientX, clientY }) {
    if (!this.#fingers.has(pointerId)) return;
    const before = [...this.#fingers.values()];
    this.#fingers.set(pointerId, [clientX, clientY]);
    if (!this.isPinching) return;
    const [was, is] = [before, [...this.#fingers.values()]].map(([[x1, y1], [x2, y2]]) => ({
      distance: Math.hypot(x2 - x1, y2 - y1) || 1,
      middle: /** @type {Point} */ ([(x1 + x2) / 2, (y1 + y2) / 2]),
    }));
    this.by(is.distance / was.distance, was.middle, is.middle);
  }
}
