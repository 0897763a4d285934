"""Starts the actions on many cards, and their undo. Work on more than `MAX_AT_ONCE` cards becomes a job."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any
from uuid import UUID, uuid4

from django.db.models import Exists, Max, OuterRef, Q

from collection.browsing.tags import cards_with_tag
from collection.editing import bulk
from collection.editing.changing_types import TypeMapping, change_type
from collection.editing.decks import cards_below, delete_deck
from collection.editing.replacing import Replacement, replace
from core.basics.errors import Conflict, InvalidInput, UserError
from core.jobs.queueing import start_job
from core.jobs.running import JobRun
from core.models import Change, ChangePart, Deck, Job, NoteType, Review, User
from core.undo.recording import Recorder
from core.undo.resuming import ResumingRecorder
from core.writes.writer import writing
from scheduling.actions import rescheduling, suspending
from scheduling.undo.changes import undo_change

# A smaller action is done within its request, so that it works while no worker runs, as studying does.
MAX_AT_ONCE = 10_000
JOB_KINDS = ("act_on_cards", "undo_change", "remove_media")

_Actions = dict[str, tuple[Callable[..., Change], str | None]]
# This maps each action to its function and to the name of the argument that it requires, if any.
CARD_ACTIONS: _Actions = {
    "suspend": (suspending.suspend, None),
    "unsuspend": (suspending.unsuspend, None),
    "bury": (suspending.bury, None),
    "unbury": (suspending.unbury, None),
    "reset": (rescheduling.reset, None),
    "put_first": (rescheduling.put_first, None),
    "set_due": (rescheduling.set_due, "days"),
    "flag": (bulk.flag, "flag"),
    "move": (bulk.move, "deck"),
    "make_graded": (bulk.make_graded, None),
    "add_tags": (bulk.add_tags, "tags"),
    "remove_tags": (bulk.remove_tags, "tags"),
    "delete": (bulk.delete_notes, None),
    "replace": (replace, "replacement"),
    "change_type": (change_type, "mapping"),
}
_ACTIONS: _Actions = CARD_ACTIONS | {
    "delete_deck": (delete_deck, "deck"),
    "rename_tag": (bulk.rename_tag, "names"),
}
# These actions leave out a card that is answered while their job waits or runs.
_REPLACING_SCHEDULES = ("reset", "set_due")


@dataclass(frozen=True)
class Action:
    """One action as plain data, which a job can store. The ids must be in ascending order."""

    name: str
    card_ids: list[int]
    argument: Any = None

    def prepare(self, user: User) -> Callable[[Recorder], Change]:
        """Validate the argument, and return the function that carries out the action."""
        function, needed = _ACTIONS[self.name]
        argument = self.parsed_argument(user)
        return lambda recorder: function(recorder, self.card_ids, *([argument] if needed else []))

    def parsed_argument(self, user: User) -> Any:
        match _ACTIONS[self.name][1]:
            case "deck":
                return Deck.objects.owned_by(user).live().get(pk=self.argument)
            case "days":
                return rescheduling.DueDays.parse(self.argument)
            case "replacement":
                return Replacement(**self.argument)
            case "mapping":
                return TypeMapping.parse(user, self.argument)
        return self.argument


def start_action(user: User, action: Action, *, key: UUID | None = None, now_ms: int) -> Change | Job:
    """Carry out the action and return its change, or return the job that will do so."""
    carry_out = action.prepare(user)
    if len(action.card_ids) <= MAX_AT_ONCE:
        return carry_out(Recorder(user, now_ms, key=key))
    with writing(user):
        return (key and _unfinished_job(user, key)) or start_job(
            user,
            "act_on_cards",
            action=vars(action),
            key=str(key or uuid4()),
            now_ms=now_ms,
            last_review=Review.objects.aggregate(last=Max("pk", default=0))["last"],
        )


def start_renaming_tag(user: User, old: str, new: str, *, now_ms: int) -> Change | Job:
    if len(new.split()) != 1:
        raise InvalidInput("new", "A tag is one word. Join several words with _ or -.")
    if not all(new.split("::")):
        raise InvalidInput("new", "A tag needs a name before and after each ::.")
    if not (card_ids := cards_with_tag(user, old)):
        raise InvalidInput("old", f"No note has the tag “{old}”.")
    return start_action(user, Action("rename_tag", card_ids, [old, new]), now_ms=now_ms)


def start_deleting_deck(user: User, deck_id: int, *, now_ms: int) -> Change | Job:
    deck = Deck.objects.owned_by(user).live().get(pk=deck_id)
    jobs = Job.objects.owned_by(user).unfinished()
    if job := jobs.filter(arguments__action__name="delete_deck", arguments__action__argument=deck.pk).first():
        return job
    card_ids = list(cards_below(deck).order_by("pk").values_list("pk", flat=True))
    return start_action(user, Action("delete_deck", card_ids, deck.pk), now_ms=now_ms)


def earlier_outcome(user: User, key: UUID) -> Change | Job | None:
    """Return the unfinished job or the complete change of a request that had this key."""
    return (
        _unfinished_job(user, key) or Change.objects.owned_by(user).filter(key=key).exclude(label="").first()
    )


def start_undoing(user: User, change_id: int) -> Change | Job:
    """Undo the change and return it, or return the job that will do so."""
    change = Change.objects.owned_by(user).without_imports().get(pk=change_id)
    if change.key and _unfinished_job(user, change.key):
        raise Conflict("This change is still being made. Undo it when it has finished.")
    if change.undone or change.count <= MAX_AT_ONCE:
        return undo_change(user, change.pk)
    with writing(user):
        jobs = Job.objects.owned_by(user).unfinished().filter(kind="undo_change")
        return jobs.filter(arguments__change=change.pk).first() or start_job(
            user, "undo_change", change=change.pk
        )


def act_on_cards_job(run: JobRun) -> dict[str, Any]:
    action, key = Action(**run.arguments["action"]), UUID(run.arguments["key"])
    if done := Change.objects.owned_by(run.user).filter(key=key).exclude(label="").first():
        return {"change": done.pk}
    run.report(0, "Changing cards", must_finish=bool(run.job.checkpoint))
    answered_since = Q()
    if action.name in _REPLACING_SCHEDULES:
        answers = Review.objects.answers().filter(card=OuterRef("pk"), pk__gt=run.arguments["last_review"])
        answered_since = Q(Exists(answers))
    try:
        carry_out = action.prepare(run.user)
        change = carry_out(
            ResumingRecorder(
                run, run.arguments["now_ms"], key, stage="Changing cards", answered_since=answered_since
            )
        )
    except Deck.DoesNotExist:
        raise UserError("The deck was deleted before this was finished.") from None
    except NoteType.DoesNotExist:
        raise UserError("The note type was deleted before this was finished.") from None
    return {"change": change.pk}


def undo_change_job(run: JobRun) -> dict[str, Any]:
    parts = ChangePart.objects.filter(change=run.arguments["change"])
    total = parts.count()

    def report() -> None:
        run.report(parts.exclude(restored=None).count() / total, "Undoing", must_finish=True)

    return {"change": undo_change(run.user, run.arguments["change"], on_step=report).pk}


def _unfinished_job(user: User, key: UUID) -> Job | None:
    jobs = Job.objects.owned_by(user).unfinished().filter(kind="act_on_cards")
    return jobs.filter(arguments__key=str(key)).defer("arguments").first()
