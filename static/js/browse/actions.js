// The menu of what can be done to many cards at once.
import { ask, askDueDays, showMenu } from "../cards/dialogs.js";
import { FLAGS } from "../cards/marks.js";
import { $, element, toast } from "../dom.js";
import { completeTags } from "../editor/tags.js";
import { changeNoteType } from "./change-type.js";
import { findAndReplace } from "./replace.js";

/** Returns the items of the menu. `act(body)` sends a bulk action for the cards that `chosen` names. */
export function cardActions(decks, act, chosen) {
  const inDialog = (open) => () => open({ ...chosen, act }).catch((error) => toast(error.message));
  const now = (body) => () => act(body).catch((error) => toast(error.message));
  const askTags = (title, action) => () => {
    ask({ title, label: "Tags", control: element("input"), help: "Put a space between tags." }, (tags) => act({ action, tags: [tags] }));
    completeTags($("#ask-value"));
  };
  const askDeck = () => {
    const control = element("select", {}, ...decks.map((deck) => new Option(deck.name, deck.id)));
    ask({ title: "Move to a deck", label: "To the deck", control }, (deck) => act({ action: "move", deck }));
  };
  const flags = FLAGS.map((label, flag) => ({ label, keys: [String(flag)], className: `flag flag${flag}`, run: now({ action: "flag", flag }) }));
  return [
    { label: "Suspend", help: "Hide the cards until you unsuspend them.", keys: ["s"], run: now({ action: "suspend" }) },
    { label: "Unsuspend", help: "Study suspended cards again.", keys: ["u"], run: now({ action: "unsuspend" }) },
    { label: "Bury", help: "Hide the cards until tomorrow.", keys: ["b"], run: now({ action: "bury" }) },
    { label: "Unbury", help: "Bring buried cards back today.", run: now({ action: "unbury" }) },
    { label: "Add tags", help: "Tags are labels that you can search for.", keys: ["t"], run: askTags("Add tags", "add_tags") },
    { label: "Remove tags", help: "Take labels off the cards.", keys: ["r"], run: askTags("Remove tags", "remove_tags") },
    { label: "Flag", help: "Put a coloured dot on the cards.", keys: ["f"], run: () => showMenu("Flag", flags) },
    { label: "Move to a deck", help: "The cards keep their progress.", keys: ["d"], run: askDeck },
    { label: "Find and replace", help: "Correct the same text in many notes.", keys: ["Ctrl+Alt+F"], run: inDialog(findAndReplace) },
    { label: "Change note type", help: "The cards keep their progress.", keys: ["Ctrl+Shift+M"], run: inDialog(changeNoteType) },
    { label: "Set due date", help: "Choose when you see the cards next.", keys: ["Ctrl+Shift+D"], run: () => askDueDays((days) => act({ action: "set_due", days })) },
    { label: "Put new cards first", help: "Learn these before your other new cards.", run: now({ action: "put_first" }) },
    { label: "Reset to new", help: "Learn the cards again from the start.", run: now({ action: "reset" }) },
    { label: "Test me on reading cards", help: "Turn cards that you only read into questions.", run: now({ action: "make_graded" }) },
    { label: "Delete notes", help: "Delete them, and cards made from the same text.", keys: ["Delete"], className: "danger", run: now({ action: "delete" }) },
  ];
}
