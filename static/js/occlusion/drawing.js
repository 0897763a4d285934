// Draws a picture with its masks as SVG, for the note editor and the mask editor.
import { isMask, pointOf } from "./editing.js";

/**
 * @typedef {import("./masks.js").Shape} Shape
 * @typedef {import("./masks.js").Point} Point
 */

const LINE_HEIGHT = 1.2;
const NUMBER_PX = 13;
const [HANDLE_PX, SMALL_TARGET_PX] = [5, 9];
const HANDLE_TARGET_PX = matchMedia("(pointer: coarse)").matches ? 20 : SMALL_TARGET_PX;
const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/**
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 * @param {(Node | string)[]} children
 */
export function svg(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, String(value));
  node.append(...children);
  return node;
}

/**
 * Gives a label the size of its text.
 * @param {Shape} shape
 */
export function fitToText(shape) {
  if (isMask(shape)) return;
  const lines = shape.text.split("\n");
  ruler.font = "100px Arial";
  shape.width = (Math.max(50, ...lines.map((line) => ruler.measureText(line).width)) * shape.fontSize) / 100;
  shape.height = lines.length * LINE_HEIGHT * shape.fontSize;
}

/**
 * @param {Shape} shape
 * @param {number} pixel The length in the picture of one pixel on the screen. With 0, no number is shown.
 */
export function drawShape(shape, pixel) {
  const { kind, left, top, width, height, angle, points, text, fontSize, numbers } = shape;
  const line = (/** @type {string} */ words, /** @type {number} */ index) => svg("text", { y: (index * LINE_HEIGHT + 0.95) * fontSize, "font-size": fontSize }, words);
  const parts = {
    rect: () => [svg("rect", { width, height })],
    ellipse: () => [svg("ellipse", { cx: width / 2, cy: height / 2, rx: width / 2, ry: height / 2 })],
    polygon: () => [svg("polygon", { points: points.map(([across, down]) => [across * width, down * height]).join(" ") })],
    text: () => [svg("rect", { width, height }), ...text.split("\n").map(line)],
  }[kind]();
  if (pixel && isMask(shape) && numbers[0]) parts.push(svg("text", { x: width / 2, y: height / 2, "font-size": NUMBER_PX * pixel }, String(numbers)));
  return svg("g", { class: isMask(shape) ? "mask" : "mask-text", transform: `translate(${left} ${top}) rotate(${angle})` }, ...parts);
}

/**
 * Draws a dot that can be pressed a little beside it too.
 * @param {Point} point
 * @param {number} pixel
 * @param {Record<string, string>} attributes
 */
export function drawHandle([cx, cy], pixel, attributes, targetPx = HANDLE_TARGET_PX) {
  return svg("g", { class: "handle", ...attributes }, svg("circle", { cx, cy, r: targetPx * pixel }), svg("circle", { cx, cy, r: HANDLE_PX * pixel }));
}

/**
 * The handles lie a little outside the corners, so that a small shape can still be dragged by its middle.
 * @param {Shape} shape
 * @param {number} pixel
 * @param {boolean} isDrawing With a drawing tool the handles are small, so that a new shape can begin close by.
 */
export function drawCorners(shape, pixel, isDrawing) {
  const targetPx = isDrawing ? SMALL_TARGET_PX : HANDLE_TARGET_PX;
  const outside = (/** @type {number} */ share, /** @type {number} */ length) => share + ((2 * share - 1) * pixel * targetPx) / 2 / length;
  return [[0, 0], [1, 0], [0, 1], [1, 1]].map(([across, down]) =>
    drawHandle(pointOf(shape, [outside(across, shape.width || 1), outside(down, shape.height || 1)]), pixel, { "data-corner": `${across},${down}` }, targetPx),
  );
}
