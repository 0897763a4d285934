// Reads and writes the field that holds the masks of an image occlusion note, in Anki's syntax.

/**
 * Positions and sizes are in pixels of the picture. The field has them as fractions of its width and height.
 * @typedef {{width: number, height: number}} Size
 * @typedef {[number, number]} Point
 * @typedef {object} Shape
 * @property {"rect" | "ellipse" | "polygon" | "text"} kind
 * @property {number[]} numbers The cards that ask for it. A label that is on all cards has 0.
 * @property {number} left
 * @property {number} top
 * @property {number} width
 * @property {number} height
 * @property {number} angle In degrees, clockwise around the top left corner.
 * @property {Point[]} points A polygon's corners, as shares of its own width and height.
 * @property {string} text
 * @property {number} fontSize
 * @property {string[]} others Properties that the editor does not change, such as a colour, as they were written.
 * @typedef {{shapes: Shape[], hidesAll: boolean, rest: string}} Masks `rest` is whatever else the field holds.
 */

const DELETION = /\{\{c([\d,]+)::image-occlusion:(rect|ellipse|polygon|text)(:(?:(?!\{\{c)[^])*?)\}\}(?:<br\s*\/?>)?/g;
const OWN_PROPERTIES = ["left", "top", "width", "height", "rx", "ry", "points", "angle", "text", "scale", "fs", "oi"];
const ANGLES_PER_DEGREE = 10000 / 360;
const ANKIS_FONT_SIZE = 40;

/**
 * @param {Shape["kind"]} kind
 * @param {Partial<Shape>} values
 * @returns {Shape}
 */
export const newShape = (kind, values) => ({ kind, numbers: [0], left: 0, top: 0, width: 0, height: 0, angle: 0, points: [], text: "", fontSize: 0, others: [], ...values });

/**
 * Returns the box around these points, and the points as shares of that box.
 * @param {Point[]} points
 */
export function outline(points) {
  const [xs, ys] = [points.map(([x]) => x), points.map(([, y]) => y)];
  const [left, top] = [Math.min(...xs), Math.min(...ys)];
  const [width, height] = [Math.max(...xs) - left, Math.max(...ys) - top];
  return { left, top, width, height, points: points.map(([x, y]) => /** @type {Point} */ ([(x - left) / (width || 1), (y - top) / (height || 1)])) };
}

/** @param {string} field */
export const withoutMasks = (field) => field.replace(DELETION, "");

/**
 * @param {string} field
 * @param {Size} size
 * @returns {Masks}
 */
export function readMasks(field, size) {
  const found = [...field.matchAll(DELETION)];
  const shapes = found.map(([, numbers, kind, properties]) => readShape(/** @type {Shape["kind"]} */ (kind), numbers, properties, size));
  return { shapes, hidesAll: !found.length || found.some((each) => /(?<!\\):oi=1(:|$)/.test(each[3])), rest: withoutMasks(field) };
}

/**
 * @param {Shape["kind"]} kind
 * @param {string} numbers
 * @param {string} properties
 * @param {Size} size
 */
function readShape(kind, numbers, properties, { width, height }) {
  const parts = properties.match(/(?:\\[^]|[^:\\])+/g) ?? [];
  const nameOf = (/** @type {string} */ part) => part.split("=")[0];
  const values = new Map(parts.map((part) => [nameOf(part), part.slice(nameOf(part).length + 1).replace(/\\([:\\])/g, "$1")]));
  const number = (/** @type {string} */ name) => Number(values.get(name)) || 0;
  const corners = (values.get("points") ?? "").trim().split(/\s+/).map((pair) => pair.split(",").map(Number));
  const own = {
    rect: () => ({ width: number("width") * width, height: number("height") * height }),
    ellipse: () => ({ width: 2 * number("rx") * width, height: 2 * number("ry") * height }),
    polygon: () => outline(corners.map(([x, y]) => [(x || 0) * width, (y || 0) * height])),
    text: () => ({ text: values.get("text") ?? "", fontSize: (number("fs") * height || ANKIS_FONT_SIZE) * (number("scale") || 1) }),
  }[kind]();
  // When Anki moves a polygon, it changes only `left` and `top`, so these win over its points.
  return newShape(kind, {
    ...own,
    numbers: numbers.split(",").filter(Boolean).map(Number),
    left: number("left") * width,
    top: number("top") * height,
    angle: kind === "polygon" ? 0 : number("angle") / ANGLES_PER_DEGREE,
    others: parts.filter((part) => !OWN_PROPERTIES.includes(nameOf(part))),
  });
}

/**
 * @param {Masks} masks
 * @param {Size} size
 */
export function writeMasks({ shapes, hidesAll, rest }, size) {
  const shown = shapes.filter(({ kind, text }) => kind !== "text" || text.trim());
  return shown.map((shape) => `{{c${shape.numbers}::image-occlusion:${[...propertiesOf(shape, size), ...(hidesAll ? ["oi=1"] : [])].join(":")}}}<br>`).join("") + rest;
}

/**
 * @param {Shape} shape
 * @param {Size} size
 */
function propertiesOf({ kind, left, top, width, height, angle, points, text, fontSize, others }, size) {
  const x = (/** @type {number} */ pixels) => decimal(pixels / size.width);
  const y = (/** @type {number} */ pixels) => decimal(pixels / size.height);
  const own = {
    rect: [`width=${x(width)}`, `height=${y(height)}`],
    ellipse: [`rx=${x(width / 2)}`, `ry=${y(height / 2)}`],
    polygon: [`points=${points.map(([across, down]) => `${x(left + across * width)},${y(top + down * height)}`).join(" ")}`],
    text: [`text=${text.replace(/[:\\]/g, "\\$&")}`, "scale=1.", `fs=${y(fontSize)}`],
  }[kind];
  const turned = Math.round(angle * ANGLES_PER_DEGREE);
  return [kind, `left=${x(left)}`, `top=${y(top)}`, ...(turned ? [`angle=${turned}`] : []), ...own, ...others];
}

/**
 * Writes a number as Anki does: .25, .0000 for zero, and 1. for one.
 * @param {number} number
 */
function decimal(number) {
  return Math.abs(number) < 0.00005 ? ".0000" : number.toFixed(4).replace(/^0+|0+$/g, "");
}
