// The mask editor: a dialog in which masks and labels are drawn on a picture.
import { $, toast } from "../dom.js";
import { find, findAll } from "../elements.js";
import { counted } from "../format.js";
import { keyName } from "../keys.js";
import { drawCorners, drawHandle, drawShape, fitToText, svg } from "./drawing.js";
import { canGroup, canUngroup, cardNumbers, group, isMask, MIN_SIDE, moved, ungroup, without } from "./editing.js";
import { drawing, moving, onPicture, resizing, selecting } from "./gestures.js";
import { newShape, outline } from "./masks.js";
import { Zoom } from "./zoom.js";

/**
 * @typedef {import("./masks.js").Point} Point
 * @typedef {import("./gestures.js").Gesture} Gesture
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {"select" | import("./masks.js").Shape["kind"]} Tool
 */

const DRAG_PX = 4;
// A new label is readable here, and also on a phone, where the whole picture is about 350 pixels wide.
const [LABEL_PX, LABEL_SHARE] = [16, 0.035];
const ZOOM_STEP = 1.5;
/** @type {Record<Tool, string>} */
const HINTS = {
  select: "Drag around several masks to select them. Group them to ask for them on one card.",
  rect: "Drag over each part that you want to hide.",
  ellipse: "Drag over each part that you want to hide.",
  polygon: "Press each corner in turn. To finish, press the first one again.",
  text: "Press where the label should go. A label is shown, and never asked for.",
};
/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class MaskDialog {
  /** @type {HTMLDialogElement} */
  #dialog = $("#mask-template").content.firstElementChild.cloneNode(true);
  /** @type {SVGSVGElement} */
  #canvas = find(this.#dialog, ".mask-canvas");
  /** @type {HTMLTextAreaElement} */
  #labelBox = find(this.#dialog, "textarea");
  #zoom;
  #sketch;
  /** @type {Tool} */
  #tool = "rect";
  /** @type {Point[]} The corners of the polygon that is being drawn. */
  #corners = [];
  /** @type {{gesture: Gesture, pointer: number, start: Point, isDrag: boolean} | null} */
  #press = null;

  /**
   * Opens the dialog. It removes itself when it is closed.
   * @param {Sketch} sketch
   * @param {string} pictureUrl
   */
  constructor(sketch, pictureUrl) {
    const dialog = this.#dialog;
    const stage = find(dialog, ".mask-stage");
    this.#sketch = sketch;
    this.#canvas.replaceChildren(svg("image", { href: pictureUrl, preserveAspectRatio: "none", ...sketch.size }), svg("g", {}));
    document.body.append(dialog);
    dialog.showModal();
    this.#zoom = new Zoom(stage, this.#canvas, () => this.#zoom && this.#draw());
    this.#zoom.reset(sketch.size);

    stage.addEventListener("pointerdown", (/** @type {PointerEvent} */ event) => this.#run(() => this.#pointerDown(event, stage)));
    stage.addEventListener("pointermove", (/** @type {PointerEvent} */ event) => this.#press && this.#run(() => this.#pointerMove(event)));
    stage.addEventListener("pointerup", (/** @type {PointerEvent} */ event) => this.#run(() => this.#pointerUp(event)));
    stage.addEventListener("pointercancel", () => this.#run(() => this.#abandonPress()));
    // A press must leave the focus where the gesture puts it, which is in the text box for a new label.
    stage.addEventListener("mousedown", (/** @type {Event} */ event) => event.preventDefault());
    for (const button of findAll(dialog, "[data-tool]")) button.onclick = () => this.#run(() => this.#chooseTool(button.dataset.tool));
    for (const button of findAll(dialog, "[data-command]")) button.onclick = () => this.#run(this.#commands[button.dataset.command]);
    find(dialog, "select").onchange = () => this.#run(() => this.#chooseMode(find(dialog, "select").value));
    this.#labelBox.oninput = () => this.#run(() => this.#typeLabel());
    dialog.addEventListener("keydown", (event) => this.#keyDown(event));
    dialog.addEventListener("close", () => {
      this.#run(() => this.#finishPolygon());
      dialog.remove();
    });
  }

  /** @type {Record<string, () => void>} */
  #commands = {
    group: () => canGroup(this.#sketch.selected) && this.#change(() => group(this.#sketch.selected)),
    ungroup: () => this.#change(() => ungroup(this.#sketch.selected, this.#sketch.shapes, () => this.#sketch.nextNumber())),
    delete: () => this.#change(() => Object.assign(this.#sketch, { shapes: without(this.#sketch.selected, this.#sketch.shapes), selected: [] })),
    undo: () => (this.#corners.length ? this.#corners.pop() : this.#sketch.undo()),
    zoomIn: () => this.#zoom.by(ZOOM_STEP),
    zoomOut: () => this.#zoom.by(1 / ZOOM_STEP),
  };

  /** @param {() => unknown} step */
  #run(step) {
    try {
      step();
    } catch (error) {
      toast(/** @type {Error} */ (error).message);
    }
    this.#draw();
  }

  /** @param {() => unknown} step */
  #change(step) {
    step();
    this.#sketch.save();
  }

  /** @param {Tool} tool */
  #chooseTool(tool) {
    this.#finishPolygon();
    this.#tool = tool;
    this.#sketch.selected = [];
  }

  /** @param {string} mode */
  #chooseMode(mode) {
    this.#change(() => (this.#sketch.hidesAll = mode === "all"));
  }

  /** The label that is being edited, if exactly one is selected. */
  get #label() {
    const { selected } = this.#sketch;
    return selected.length === 1 && !isMask(selected[0]) ? selected[0] : null;
  }

  #typeLabel() {
    const label = this.#label;
    if (!label) return;
    if (/\{\{|\}\}/.test(this.#labelBox.value)) throw new Error("A label cannot have two braces in a row.");
    label.text = this.#labelBox.value;
    fitToText(label);
    this.#sketch.save({ joinsLast: label === this.#typedLabel });
    this.#typedLabel = label;
  }

  /** @type {import("./masks.js").Shape | null} */
  #typedLabel = null;

  /**
   * @param {PointerEvent} event
   * @param {HTMLElement} stage
   */
  #pointerDown(event, stage) {
    if (this.#zoom.isPinching) return this.#abandonPress();
    const isOnScrollbar = event.target === stage && (event.offsetX > stage.clientWidth || event.offsetY > stage.clientHeight);
    if (event.button !== 0 || isOnScrollbar) return;
    const start = this.#zoom.pointAt(event);
    this.#press = { gesture: this.#gestureFor(event, start), pointer: event.pointerId, start, isDrag: false };
    this.#typedLabel = null;
    stage.setPointerCapture(event.pointerId);
    stage.focus({ preventScroll: true });
  }

  /**
   * @param {PointerEvent} event
   * @param {Point} start
   * @returns {Gesture}
   */
  #gestureFor({ target, shiftKey, ctrlKey, metaKey, pointerType }, start) {
    const [sketch, tool] = [this.#sketch, this.#tool];
    const marked = (/** @type {string} */ name) => /** @type {Element} */ (target).closest(`[${name}]`)?.getAttribute(name);
    const [corner, index] = [marked("data-corner"), marked("data-index")];
    if (corner) return resizing(sketch, /** @type {Point} */ (corner.split(",").map(Number)), start);
    const isLabelOnMask = tool === "text" && index && isMask(sketch.shapes[Number(index)]);
    if (index && !this.#corners.length && !isLabelOnMask) {
      // A finger has no Shift key, so with the Select tool each tap adds a shape.
      return moving(sketch, sketch.shapes[Number(index)], start, shiftKey || ctrlKey || metaKey || (pointerType === "touch" && tool === "select"));
    }
    if (tool === "select") return selecting(sketch, start);
    if (tool === "rect" || tool === "ellipse") return drawing(sketch, tool, start);
    const place = () => (tool === "text" ? this.#addLabel(onPicture(sketch, start)) : this.#addCorner(onPicture(sketch, start), marked("data-end")));
    return { tap: place, drop: place };
  }

  /** @param {PointerEvent} event */
  #pointerMove(event) {
    const [press, point] = [this.#press, this.#zoom.pointAt(event)];
    if (press?.pointer !== event.pointerId) return;
    press.isDrag ||= Math.hypot(point[0] - press.start[0], point[1] - press.start[1]) > DRAG_PX * this.#zoom.pixel;
    if (press.isDrag) press.gesture.drag?.(point);
  }

  /** @param {PointerEvent} event */
  #pointerUp({ pointerId }) {
    const press = this.#press;
    if (press?.pointer !== pointerId) return;
    this.#press = null;
    (press.isDrag ? press.gesture.drop : press.gesture.tap)?.();
  }

  #abandonPress() {
    if (this.#press?.isDrag) this.#sketch.discardUnsaved();
    this.#press = null;
  }

  /** @param {Point} point */
  #addLabel([left, top]) {
    this.#sketch.add(newShape("text", { left, top, text: "Label", fontSize: Math.max(LABEL_PX * this.#zoom.pixel, LABEL_SHARE * this.#sketch.size.width) }));
    this.#typedLabel = this.#label;
    this.#draw();
    this.#labelBox.focus();
    this.#labelBox.select();
  }

  /**
   * @param {Point} point
   * @param {unknown} isOnEnd Whether the first or the last corner was pressed again, as by a double click.
   */
  #addCorner(point, isOnEnd) {
    this.#sketch.selected = [];
    if (!isOnEnd) this.#corners.push(point);
    else if (this.#corners.length > 2) this.#finishPolygon();
  }

  #finishPolygon() {
    const corners = this.#corners.splice(0);
    const polygon = corners.length > 2 && newShape("polygon", outline(corners));
    if (polygon && Math.min(polygon.width, polygon.height) >= MIN_SIDE) this.#sketch.add(polygon);
  }

  /** @param {KeyboardEvent} event */
  #keyDown(event) {
    event.stopPropagation(); // The page behind the dialog has keys of its own.
    if (event.target === this.#labelBox && event.key === "Enter" && !event.shiftKey && !event.isComposing) {
      event.preventDefault();
      return find(this.#dialog, ".mask-stage").focus();
    }
    if (/** @type {Element} */ (event.target).matches("textarea, select")) return;
    const [name, sketch, commands] = [keyName(event), this.#sketch, this.#commands];
    const nudge = () => {
      const step = this.#zoom.pixel * (event.shiftKey ? 10 : 1);
      moved(sketch.selected, [ARROWS[name][0] * step, ARROWS[name][1] * step], sketch.size).forEach((shape, index) => Object.assign(sketch.selected[index], shape));
      sketch.save({ joinsLast: event.repeat });
    };
    /** @type {Record<string, () => unknown>} */
    const keys = {
      Delete: commands.delete,
      Backspace: commands.delete,
      g: commands.group,
      u: commands.ungroup,
      "Ctrl+Z": commands.undo,
      "Ctrl+A": () => (sketch.selected = [...sketch.shapes]),
      ...(sketch.selected.length && name in ARROWS && { [name]: nudge }),
      ...(this.#corners.length && { Enter: () => this.#finishPolygon(), Escape: () => this.#corners.splice(0) }),
    };
    if (!Object.hasOwn(keys, name)) return;
    event.preventDefault();
    this.#run(keys[name]);
  }

  #draw() {
    const [sketch, dialog, pixel, label] = [this.#sketch, this.#dialog, this.#zoom.pixel, this.#label];
    const { shapes, selected } = sketch;
    const drawn = shapes.map((shape, index) => {
      const node = drawShape(shape, pixel);
      node.setAttribute("data-index", String(index));
      node.classList.toggle("selected", selected.includes(shape));
      return node;
    });
    const ghost = this.#press?.isDrag && this.#press.gesture.ghost;
    const isEnd = (/** @type {number} */ index) => index === 0 || index === this.#corners.length - 1;
    this.#canvas.lastElementChild?.replaceChildren(
      ...drawn,
      ...(ghost ? [svg("g", { class: "ghost" }, drawShape(ghost, 0))] : []),
      ...(selected.length === 1 ? drawCorners(selected[0], pixel, this.#tool !== "select") : []),
      svg("polyline", { points: this.#corners.join(" ") }),
      ...this.#corners.map((corner, index) => drawHandle(corner, pixel, isEnd(index) ? { "data-end": "true" } : {})),
    );

    for (const button of findAll(dialog, "[data-tool]")) button.ariaPressed = button.dataset.tool === this.#tool;
    const isEnabled = { group: canGroup(selected), ungroup: canUngroup(selected, shapes), delete: selected.length > 0, undo: sketch.canUndo || this.#corners.length > 0 };
    // A disabled button would lose the focus, and with it the dialog's keys.
    for (const [command, enabled] of Object.entries(isEnabled)) find(dialog, `[data-command=${command}]`).ariaDisabled = !enabled;
    find(dialog, "select").value = sketch.hidesAll ? "all" : "one";
    find(dialog, "[role=status]").textContent = counted(cardNumbers(shapes).size, "card");
    Object.assign(find(dialog, ".mask-hint"), { hidden: Boolean(label), textContent: HINTS[this.#tool] });
    this.#labelBox.hidden = !label;
    if (label && this.#labelBox.value !== label.text) this.#labelBox.value = label.text;
  }
}
