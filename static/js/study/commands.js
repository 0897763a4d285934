// All that can be done on the study screen, with Anki's keys. The menu and the list of keys are made from this.
import { askDueDays, showInfo, showMenu } from "../cards/dialogs.js";
import { FLAGS, isMarked } from "../cards/marks.js";
import { canReportMistakes, reportMistake } from "../classes/mistakes.js";
import { $, element, toast } from "../dom.js";
import { addPlainNote, canAddPlainNote } from "../offline/plain-note.js";
import { mayLeave } from "./leaving.js";

export function commandsFor(session) {
  const act = (body, done) => () => (session.act(body), toast(done));
  const go = (path) => () => mayLeave(session) && location.assign(path);
  const isOffline = () => session.problem?.status === 0;
  const onlyOnline = (run) => () => (isOffline() ? toast("This needs a connection.") : run());
  const later = () => (isOffline() ? " It can be studied again once you are connected." : "");
  const player = (action) => () => session.frame.player(action, { withQuestion: !session.revealed || session.card.replay_question });
  const flag = (number) => session.act({ action: "flag", flag: number }, { flag: number });
  const flagCommands = FLAGS.map((name, number) => ({ label: name, className: `flag flag${number}`, keys: [`${number}`], run: () => flag(number) }));

  function mark() {
    const { tags } = session.card;
    if (isMarked(session.card)) session.act({ action: "remove_tags", tags: ["marked"] }, { tags: tags.filter((tag) => !isMarked({ tags: [tag] })) });
    else session.act({ action: "add_tags", tags: ["marked"] }, { tags: [...tags, "marked"] });
  }

  async function edit() {
    const { card } = session;
    const { editNote } = await import("../editor/dialog.js"); // Loading it only now lets the first card come sooner.
    editNote(card, (note) => session.edited(note.change));
  }

  function add() {
    if (session.isCutOff && canAddPlainNote()) addPlainNote(session.scope.deck ?? session.card?.deck);
    else go(session.scope.deck ? `/add/?deck=${session.scope.deck}` : "/add/")();
  }

  const inMenu = [
    { label: "Edit note", keys: ["e"], run: onlyOnline(edit) },
    ...(canReportMistakes ? [{ label: "Report a mistake", help: "Tell your teacher about this card", keys: ["x"], run: onlyOnline(() => reportMistake(session.card.id)) }] : []),
    { label: "Card info", keys: ["i"], run: onlyOnline(() => showInfo(session.card.id)) },
    { label: "Flag", keys: ["f"], run: () => showMenu("Flag", flagCommands) },
    { label: "Mark or unmark note", keys: ["*"], run: mark },
    { label: "Bury card", help: "Hide it until tomorrow", keys: ["-"], run: act({ action: "bury" }, "Card buried until tomorrow.") },
    { label: "Bury note", help: "Hide all cards of this note until tomorrow", keys: ["="], run: act({ action: "bury", siblings: true }, "Note buried until tomorrow.") },
    { label: "Suspend card", help: "Hide it until you unsuspend it in Browse", keys: ["@"], run: act({ action: "suspend" }, "Card suspended. You can unsuspend it in Browse.") },
    { label: "Suspend note", help: "Suspend all cards of this note", keys: ["!"], run: act({ action: "suspend", siblings: true }, "Note suspended.") },
    { label: "Set due date", keys: ["Ctrl+Shift+D"], run: () => askDueDays((days) => act({ action: "set_due", days }, `Due date set.${later()}`)()) },
    { label: "Reset card", help: "Learn it again as a new card", keys: ["Ctrl+Alt+N"], run: () => act({ action: "reset" }, `The card is new again.${later()}`)() },
    { label: "Delete note", keys: ["Ctrl+Delete", "Ctrl+Backspace"], run: act({ action: "delete", siblings: true }, "Note deleted.") },
    { label: "Replay sound", keys: ["r"], run: player("replay") },
    { label: "Deck options", keys: ["o"], run: onlyOnline(() => go(`/decks/${session.card.deck}/`)()) },
    { label: "Add a note", keys: ["a"], always: true, run: add },
  ];
  const showOffline = { label: "Study offline", help: "See which cards are ready", run: () => $("#offline-dialog").showModal() };
  const showKeys = { label: "Keys", keys: ["?"], always: true, run: () => listKeys(commands) };
  const ratings = session.twoButtons ? [["Again", 1], ["Good", 2, 3, 4]] : [["Again", 1], ["Hard", 2], ["Good", 3], ["Easy", 4]];
  const commands = [
    { label: "Show the answer; then Good", keys: ["Space", "Enter"], run: () => (session.revealed ? session.grade(3) : session.reveal()) },
    ...ratings.map(([label, ...keys]) => ({ label, keys: keys.map(String), run: () => session.grade(keys[0]) })),
    { label: "Undo", keys: ["z", "u", "Ctrl+Z"], always: true, run: () => session.undo({ byKey: true }) },
    { label: "More", keys: ["m"], run: () => showMenu("This card", [...inMenu, ...(session.scope.practice ? [] : [showOffline]), { label: "Help", run: onlyOnline(go("/help/studying/")) }, showKeys]) },
    ...inMenu,
    { label: "Pause sound", keys: ["5"], run: player("pause") },
    { label: "Sound back 5 seconds", keys: ["6"], run: player("back") },
    { label: "Sound forward 5 seconds", keys: ["7"], run: player("forward") },
    // Most browsers keep these for their tabs, except in an installed app.
    ...[1, 2, 3, 4, 5, 6, 7].map((number) => ({ keys: [`Ctrl+${number}`], run: () => flag(session.card.flag === number ? 0 : number) })),
    { label: "Today", keys: ["d"], always: true, run: go("/") },
    { label: "Browse", keys: ["b"], always: true, run: onlyOnline(() => go(`/browse/?${new URLSearchParams({ q: session.search })}`)()) },
    { label: "Dashboard", keys: ["t"], always: true, run: onlyOnline(go("/dashboard/")) },
    showKeys,
  ];
  return commands;
}

function listKeys(commands) {
  const row = ({ label, keys }) => element("div", {}, element("dt", {}, label), element("dd", {}, ...keys.map((key) => element("kbd", {}, key))));
  $("#keys dl").replaceChildren(...commands.filter((command) => command.label).map(row));
  $("#keys").showModal();
}
