// The menu of what can be done to many cards at once.
import { ask, askDueDays, showMenu } from "../cards/dialogs.js";
import { FLAGS } from "../cards/marks.js";
import { $, element, toast } from "../dom.js";
import { completeTags } from "../editor/tags.js";

/** `act(body)` sends a bulk action; `what` names the cards. */
export function showActions(what, decks, act) {
  const now = (body) => () => act(body).catch((error) => toast(error.message));
  const askTags = (title, action) => () => {
    ask({ title, label: "Tags", control: element("input") }, (tags) => act({ action, tags: [tags] }));
    completeTags($("#ask-value"));
  };
  const askDeck = () => {
    const control = element("select", {}, ...decks.map((deck) => new Option(deck.name, deck.id)));
    ask({ title: "Move", label: "To the deck", control }, (deck) => act({ action: "move", deck }));
  };
  const flags = FLAGS.map((label, flag) => ({ label, className: `flag flag${flag}`, run: now({ action: "flag", flag }) }));
  showMenu(what, [
    { label: "Suspend", run: now({ action: "suspend" }) },
    { label: "Unsuspend", run: now({ action: "unsuspend" }) },
    { label: "Bury", run: now({ action: "bury" }) },
    { label: "Unbury", run: now({ action: "unbury" }) },
    { label: "Add tags", run: askTags("Add tags", "add_tags") },
    { label: "Remove tags", run: askTags("Remove tags", "remove_tags") },
    { label: "Flag", run: () => showMenu("Flag", flags) },
    { label: "Move to a deck", run: askDeck },
    { label: "Make reading cards graded", run: now({ action: "make_graded" }) },
    { label: "Set due date", run: () => askDueDays((days) => act({ action: "set_due", days })) },
    { label: "Put new cards first", run: now({ action: "put_first" }) },
    { label: "Reset to new", run: now({ action: "reset" }) },
    { label: "Delete notes", className: "danger", run: now({ action: "delete" }) },
  ]);
}
