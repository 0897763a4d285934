// Compares a typed answer with the expected one, character by character.
const MAX_TYPED = 2000;
const MARK = /\p{M}/u;

/** Units of comparison, each with the text that it shows. Ignored marks ride on their base letter. */
function units(text, ignoreMarks) {
  if (!ignoreMarks) return [...text.normalize("NFC")].map((shown) => ({ shown, key: shown }));
  const letters = text.normalize("NFD").match(/\P{M}\p{M}*/gu) ?? [];
  return letters.map((letter) => ({ shown: letter.normalize("NFC"), key: [...letter][0] }));
}

/** Runs of a longest common subsequence: { same, typed, expected }. */
function align(typed, expected) {
  const common = Array.from({ length: typed.length + 1 }, () => new Uint16Array(expected.length + 1));
  for (let i = typed.length - 1; i >= 0; i--) {
    for (let j = expected.length - 1; j >= 0; j--) {
      common[i][j] = typed[i].key === expected[j].key ? common[i + 1][j + 1] + 1 : Math.max(common[i + 1][j], common[i][j + 1]);
    }
  }
  const runs = [];
  for (let i = 0, j = 0; i < typed.length || j < expected.length; ) {
    const same = i < typed.length && typed[i].key === expected[j]?.key;
    if (runs.at(-1)?.same !== same) runs.push({ same, typed: "", expected: "" });
    const takeTyped = same || j === expected.length || (i < typed.length && common[i + 1][j] >= common[i][j + 1]);
    if (takeTyped) runs.at(-1).typed += typed[i++].shown;
    if (same || !takeTyped) runs.at(-1).expected += expected[j++].shown;
  }
  return runs;
}

function span(className, text) {
  // A mark that stands alone would sit on its neighbour and take that one's colour.
  const textContent = MARK.test([...text][0] ?? "") ? `\u25cc${text}` : text;
  return Object.assign(document.createElement("span"), { className, textContent });
}

export function showComparison(place, typedText) {
  const ignoreMarks = "ignoreMarks" in place.dataset;
  const typed = units(typedText.trim().slice(0, MAX_TYPED), ignoreMarks);
  if (!typed.length) return place.replaceChildren(place.dataset.expected);
  const runs = align(typed, units(place.dataset.expected, ignoreMarks));
  const expected = runs.filter((run) => run.expected).map((run) => span(run.same ? "typeGood" : "typeMissed", run.expected));
  if (runs.every((run) => run.same)) return place.replaceChildren(...expected);
  const given = runs.map((run) =>
    run.typed ? span(run.same ? "typeGood" : "typeBad", run.typed) : span("typeMissed", "-".repeat([...run.expected].length)),
  );
  const arrow = Object.assign(span("", "↓"), { id: "typearrow" });
  place.replaceChildren(...given, document.createElement("br"), arrow, document.createElement("br"), ...expected);
}
