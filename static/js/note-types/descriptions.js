// Says in a sentence what a note type is for.

const BUILT_IN = new Map([
  ["Basic", "Makes one card, with a question on the front and its answer on the back."],
  ["Basic (and reversed card)", "Makes two cards: one asks for the back, and one for the front. This suits vocabulary."],
  ["Basic (optional reversed card)", "Makes one card. Type anything in “Add Reverse” to get a second card that asks for the front."],
  ["Basic (type in the answer)", "Makes one card on which you type the answer, to check your spelling."],
]);

/** @param {{id: number | null, name: string, kind: string, templates: object[]}} noteType */
export function describeNoteType({ name, kind, templates }) {
  if (kind === "cloze") return "A cloze is a text with gaps. Select the words to hide and press “Gap”. Each gap becomes a card.";
  if (kind !== "normal") return "Choose a picture, and draw masks over the parts to learn. Each mask becomes a card.";
  const usualCount = name.includes("reversed") ? 2 : 1;
  const builtIn = templates.length === usualCount && BUILT_IN.get(name);
  return builtIn || (templates.length === 1 ? "Makes one card from what you type." : `Makes up to ${templates.length} cards from what you type.`);
}
