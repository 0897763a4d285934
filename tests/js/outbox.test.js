import assert from "node:assert/strict";
import { test } from "node:test";

import { nextToSend } from "../../static/js/outbox/entries.js";

const entry = (id, type, status = "new", target = undefined) => ({ id, type, status, target });
const decide = (entries, goesAlone = () => false) =>
  Object.values(nextToSend(entries, goesAlone)).map((some) => some.map(({ id }) => id).sort());

test("answers that follow each other go together, up to the next other entry", () => {
  const entries = [entry("sent", "answer", "sent"), entry("a", "answer"), entry("b", "answer"), entry("c", "action"), entry("d", "answer")];
  assert.deepEqual(decide(entries), [[], ["a", "b"]]);
  assert.deepEqual(decide(entries, () => true), [[], ["a"]]);
  assert.deepEqual(decide(entries.slice(3)), [[], ["c"]]);
});

test("a request has 1,000 answers at most", () => {
  const entries = Array.from({ length: 1001 }, (_, number) => entry(`${number}`, "answer"));
  assert.equal(decide(entries)[1].length, 1000);
});

test("an undo cancels its target only if the server cannot have it", () => {
  const withTarget = (status) => [entry("a", "answer", status), entry("undo", "undo", "new", { id: "a" }), entry("b", "answer")];
  assert.deepEqual(decide(withTarget("new")), [["a", "undo"], ["b"]]);
  assert.deepEqual(decide(withTarget("refused")), [["a", "undo"], ["b"]]);
  assert.deepEqual(decide(withTarget("tried")), [[], ["a"]]);
  assert.deepEqual(decide(withTarget("sent")), [[], ["undo"]]);
});
