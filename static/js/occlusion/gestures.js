// What one press of a finger or the mouse does in the mask editor, from going down until coming up.
import { MIN_SIDE, moved, pointOf, resized } from "./editing.js";
import { newShape, outline } from "./masks.js";

/**
 * @typedef {import("./masks.js").Shape} Shape
 * @typedef {import("./masks.js").Point} Point
 * @typedef {import("./sketch.js").Sketch} Sketch
 * @typedef {object} Gesture
 * @property {(point: Point) => void} [drag]
 * @property {() => void} [drop] This ends a drag.
 * @property {() => void} [tap] This is called instead if the pointer did not move.
 * @property {Shape} [ghost] This is drawn meanwhile.
 */

/**
 * @param {Sketch} sketch
 * @param {Point} point
 * @returns {Point}
 */
export const onPicture = ({ size }, [x, y]) => [Math.min(Math.max(x, 0), size.width), Math.min(Math.max(y, 0), size.height)];

/**
 * @param {Sketch} sketch
 * @param {"rect" | "ellipse"} kind
 * @param {Point} start
 * @returns {Gesture}
 */
export function drawing(sketch, kind, start) {
  const ghost = newShape(kind, {});
  return {
    ghost,
    drag: (point) => Object.assign(ghost, outline([onPicture(sketch, start), onPicture(sketch, point)]), { points: [] }),
    drop: () => Math.min(ghost.width, ghost.height) >= MIN_SIDE && sketch.add(ghost),
    tap: () => (sketch.selected = []),
  };
}

/**
 * Selects the shapes whose middles are in the dragged box.
 * @param {Sketch} sketch
 * @param {Point} start
 * @returns {Gesture}
 */
export function selecting(sketch, start) {
  const ghost = newShape("rect", {});
  const isInside = (/** @type {Point} */ [x, y]) => x >= ghost.left && x <= ghost.left + ghost.width && y >= ghost.top && y <= ghost.top + ghost.height;
  return {
    ghost,
    drag: (point) => {
      Object.assign(ghost, outline([start, point]));
      sketch.selected = sketch.shapes.filter((shape) => isInside(pointOf(shape, [0.5, 0.5])));
    },
    tap: () => (sketch.selected = []),
  };
}

/**
 * @param {Sketch} sketch
 * @param {Shape} pressed
 * @param {Point} start
 * @param {boolean} keepsOthers Whether a tap adds the shape to the selection, or takes it out.
 * @returns {Gesture}
 */
export function moving(sketch, pressed, start, keepsOthers) {
  const wasSelected = sketch.selected.includes(pressed);
  const shapes = wasSelected ? sketch.selected : [pressed];
  const before = structuredClone(shapes);
  return {
    drag: ([x, y]) => {
      sketch.selected = shapes;
      moved(before, [x - start[0], y - start[1]], sketch.size).forEach((shape, index) => Object.assign(shapes[index], shape));
    },
    drop: () => sketch.save(),
    tap: () => {
      const others = keepsOthers ? sketch.selected.filter((shape) => shape !== pressed) : [];
      sketch.selected = keepsOthers && wasSelected ? others : [...others, pressed];
    },
  };
}

/**
 * @param {Sketch} sketch
 * @param {Point} corner
 * @param {Point} start
 * @returns {Gesture}
 */
export function resizing(sketch, corner, start) {
  const [shape] = sketch.selected;
  const before = structuredClone(shape);
  const [cornerX, cornerY] = pointOf(shape, corner);
  return {
    drag: ([x, y]) => Object.assign(shape, resized(before, corner, onPicture(sketch, [cornerX + x - start[0], cornerY + y - start[1]]))),
    drop: () => sketch.save(),
  };
}
