// The changes that the mask editor makes to shapes. A shape's number is its card, so it is kept where possible.

/**
 * @typedef {import("./masks.js").Shape} Shape
 * @typedef {import("./masks.js").Point} Point
 * @typedef {import("./masks.js").Size} Size
 */

/** Anki's editor drops a shape that is narrower or lower than this. */
export const MIN_SIDE = 5;

/** @param {Shape} shape */
export const isMask = ({ kind }) => kind !== "text";

/** @param {Shape[]} shapes */
export const cardNumbers = (shapes) => new Set(shapes.flatMap(({ numbers }) => numbers).filter(Boolean));

/**
 * @param {Point} point
 * @param {number} degrees
 * @returns {Point}
 */
function turned([x, y], degrees) {
  const [cos, sin] = [Math.cos, Math.sin].map((ratio) => ratio((degrees * Math.PI) / 180));
  return [x * cos - y * sin, x * sin + y * cos];
}

/**
 * Returns the position in the picture of a point that is given as shares of the shape's width and height.
 * @param {Shape} shape
 * @param {Point} shares
 * @returns {Point}
 */
export function pointOf({ left, top, width, height, angle }, [across, down]) {
  const [x, y] = turned([across * width, down * height], angle);
  return [left + x, top + y];
}

/**
 * Returns the shape with one corner dragged to a point. The opposite corner stays, and a label keeps its proportions.
 * @param {Shape} shape
 * @param {Point} corner Each of its two numbers is 0 or 1.
 * @param {Point} point
 * @returns {Shape}
 */
export function resized(shape, [across, down], point) {
  const fixed = pointOf(shape, [1 - across, 1 - down]);
  const [x, y] = turned([point[0] - fixed[0], point[1] - fixed[1]], -shape.angle);
  const height = Math.max(MIN_SIDE, down ? y : -y);
  const width = isMask(shape) ? Math.max(MIN_SIDE, across ? x : -x) : (shape.width * height) / shape.height;
  const [toLeft, toTop] = turned([(across - 1) * width, (down - 1) * height], shape.angle);
  return { ...shape, left: fixed[0] + toLeft, top: fixed[1] + toTop, width, height, fontSize: shape.fontSize && (shape.fontSize * height) / shape.height };
}

/**
 * Returns the shapes moved together, but only so far that the middle of each stays on the picture.
 * @param {Shape[]} shapes
 * @param {Point} distance
 * @param {Size} size
 * @returns {Shape[]}
 */
export function moved(shapes, distance, { width, height }) {
  const [x, y] = [width, height].map((length, axis) => {
    const middles = shapes.map((shape) => pointOf(shape, [0.5, 0.5])[axis]);
    return Math.min(Math.max(distance[axis], Math.min(0, -Math.min(...middles))), Math.max(0, length - Math.max(...middles)));
  });
  return shapes.map((shape) => ({ ...shape, left: shape.left + x, top: shape.top + y }));
}

/** @param {Shape[]} chosen */
export const canGroup = (chosen) => chosen.some(isMask) && new Set(chosen.map(({ numbers }) => String(numbers))).size > 1;

/**
 * Puts the shapes on one card, which is the oldest of those that they were on.
 * @param {Shape[]} chosen
 */
export function group(chosen) {
  const number = Math.min(...cardNumbers(chosen));
  for (const shape of chosen) shape.numbers = [number];
}

/**
 * @param {Shape[]} chosen
 * @param {Shape[]} all
 */
export const canUngroup = (chosen, all) => chosen.some((shape) => all.some((other) => other !== shape && sharesCard(shape, other)));

/**
 * Gives each mask a card of its own. One mask of each group stays on the group's card.
 * @param {Shape[]} chosen
 * @param {Shape[]} all
 * @param {() => number} nextNumber
 */
export function ungroup(chosen, all, nextNumber) {
  for (const shape of chosen.toReversed()) {
    if (all.some((other) => other !== shape && isMask(other) && sharesCard(shape, other))) shape.numbers = [isMask(shape) ? nextNumber() : 0];
  }
  freeLabels(all, cardNumbers(chosen), (label) => chosen.includes(label) || all.filter(isMask).some((mask) => chosen.includes(mask) && sharesCard(label, mask)));
}

/**
 * Returns the shapes that remain. A label whose masks are all gone is then on every card.
 * @param {Shape[]} chosen
 * @param {Shape[]} all
 */
export function without(chosen, all) {
  const rest = all.filter((shape) => !chosen.includes(shape));
  freeLabels(rest, cardNumbers(chosen), (label) => !rest.some((other) => isMask(other) && sharesCard(label, other)));
  return rest;
}

/**
 * @param {Shape[]} shapes
 * @param {Set<number>} numbers Only the labels on these cards are looked at.
 * @param {(label: Shape) => boolean} isFree
 */
function freeLabels(shapes, numbers, isFree) {
  for (const shape of shapes) {
    if (!isMask(shape) && shape.numbers.some((number) => numbers.has(number)) && isFree(shape)) shape.numbers = [0];
  }
}

/**
 * @param {Shape} one
 * @param {Shape} other
 */
const sharesCard = (one, other) => one.numbers.some((number) => number && other.numbers.includes(number));
