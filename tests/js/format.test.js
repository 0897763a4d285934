import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";

import { interval } from "../../static/js/format.js";

test("the buttons write an interval as the server's pages do", () => {
  const cases = JSON.parse(readFileSync("tests/data/durations.json", "utf8"));
  assert.deepEqual(cases.map(([seconds]) => [seconds, interval(seconds)]), cases);
});
