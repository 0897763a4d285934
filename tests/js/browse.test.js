import assert from "node:assert/strict";
import { test } from "node:test";

import { dateWriter } from "../../static/js/browse/dates.js";
import { combine, filter, nest, rowsOf } from "../../static/js/browse/outline.js";
import { pairByName } from "../../static/js/browse/pairing.js";

const tags = (names) => nest("tag", names.map((name) => ({ name, search: `tag:${name}`, cards: 1, suspended: 0 })));
const labels = (rows) => rows.map(({ entry, notShown }) => notShown ?? entry.label);

test("a filter shows the matches under their parents, with numbers in order", () => {
  const roots = tags(["Heart", "heart::L10", "Heart::L2", "Heart::Other", "Lung", "Lung::L2"]);
  const found = filter(roots, " HEART l ");
  assert.deepEqual(labels(rowsOf(roots, { open: found.above, limits: new Map(), found })), ["Heart", "L2", "L10"]);
});

test("a branch with thousands of children shows 200 of them", () => {
  const roots = tags(["a", ...Array.from({ length: 5000 }, (_, number) => `a::${number}`)]);
  const rows = rowsOf(roots, { open: new Set(["tag:a"]), limits: new Map(), found: null });
  assert.deepEqual([rows.length, ...labels(rows).slice(-2)], [202, "199", 4800]);
});

test("a term joins a search without changing what either means", () => {
  assert.equal(combine("a", "b", {}), "b");
  assert.equal(combine("a", "b", { shiftKey: true }), "a or b");
  assert.equal(combine("a or b", '"deck:c d"', { ctrlKey: true }), '(a or b) "deck:c d"');
  assert.equal(combine("a", "b or c", { altKey: true }), "a -(b or c)");
  assert.equal(combine("", "b", { altKey: true }), "-b");
});

test("an instant is written in the learner's zone, and a day in none", () => {
  const date = dateWriter("America/Los_Angeles");
  assert.equal(date("2026-09-01", { withTime: true }), "1 Sep 2026");
  assert.equal(date("2027-01-01T07:05:00Z", { withTime: true }), "31 Dec 2026, 23:05");
  assert.equal(date("2027-01-01T07:05:00Z"), "31 Dec 2026");
});

test("fields are paired by name first, and the others in order", () => {
  assert.deepEqual(pairByName(["Word", "Back", "Note"], ["back", "Front", "Hint", "More"]), [1, 0, 2, null]);
});
