import assert from "node:assert/strict";
import { test } from "node:test";

import { group, moved, pointOf, resized, ungroup, without } from "../../static/js/occlusion/editing.js";
import { newShape, readMasks, writeMasks } from "../../static/js/occlusion/masks.js";

const SIZE = { width: 400, height: 200 };
const FIELD = [
  "{{c1::image-occlusion:rect:left=.1:top=.0000:angle=1250:width=1.:height=.1:oi=1}}<br>",
  "{{c2::image-occlusion:ellipse:left=-0.05:top=.5:rx=.1:ry=.05:fill=#00aa55:future=x:oi=1}}<br>",
  "{{c2,7::image-occlusion:polygon:left=.6:top=.1:points=.6,.3 .7,.1 .8,.3:oi=1}}<br>",
  "{{c0::image-occlusion:text:left=.05:top=.9:text=1\\:50 \\\\ <b>&\n{x}:scale=1.:fs=.04:oi=1}}<br>",
].join("");
const rewritten = (field) => writeMasks(readMasks(field, SIZE), SIZE);
const numbers = (shapes) => shapes.map((shape) => String(shape.numbers));

test("masks that are not changed are written as they were read, and other text stays", () => {
  assert.equal(rewritten(`${FIELD}other`), `${FIELD}other`);
  assert.equal(readMasks(FIELD, SIZE).shapes[3].text, "1:50 \\ <b>&\n{x}");
});

test("a polygon that Anki has moved, a scaled label and one hidden mask are read as Anki draws them", () => {
  const field = "{{c1::image-occlusion:polygon:top=0.5:left=0:angle=99:points=.6,.3 .7,.1 .8,.3}}{{c0::image-occlusion:text:left=x:text=a:scale=2:fs=.1}}";
  assert.equal(
    rewritten(field),
    "{{c1::image-occlusion:polygon:left=.0000:top=.5:points=.0000,.7 .1,.5 .2,.7}}<br>{{c0::image-occlusion:text:left=.0000:top=.0000:text=a:scale=1.:fs=.2}}<br>",
  );
});

test("an unclosed mask does not hang the reader", () => {
  const field = `{{c1::image-occlusion:rect${":a=1".repeat(500)}`;
  assert.equal(readMasks(field, SIZE).rest, field);
});

test("resizing a turned shape keeps its opposite corner, and moving keeps it on the picture", () => {
  const shape = newShape("rect", { left: 100, top: 50, width: 40, height: 20, angle: 90 });
  const after = resized(shape, [0, 0], [110, 30]);
  assert.deepEqual([...pointOf(after, [1, 1]), after.width, after.height].map(Math.round), [80, 90, 60, 30]);
  assert.deepEqual(pointOf(moved([shape], [1000, -1000], SIZE)[0], [0.5, 0.5]).map(Math.round), [400, 0]);
});

test("a group keeps its oldest card, and ungrouped masks get numbers that were never used", () => {
  const shapes = [newShape("rect", { numbers: [2] }), newShape("rect", { numbers: [4] }), newShape("text", {})];
  group(shapes);
  assert.deepEqual(numbers(shapes), ["2", "2", "2"]);
  assert.deepEqual(numbers(without(shapes.slice(0, 2), shapes.map((each, index) => (index < 2 ? each : { ...each })))), ["0"]);
  ungroup(shapes, shapes, () => 9);
  assert.deepEqual(numbers(shapes), ["2", "9", "0"]);
});
