"""Changes an admin's retention setting or reverts such a change, and logs both."""

from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet

from core.accounts.groups import check_manages_something, managed_groups
from core.basics.errors import Conflict, InvalidInput
from core.jobs.queueing import start_job
from core.models import Deck, Group, User
from core.text.plain import percent
from core.writes.writer import record_admin_change
from scheduling.models import RetentionChange, RetentionRule
from scheduling.retention.locks import check_may_replace
from scheduling.retention.policy import (
    Scope,
    Setting,
    check_retention,
    columns_of,
    learners_in,
    policies_of,
    setting_of,
    site_setting,
)

MAX_SPREAD_DAYS, MAX_REASON = 90, 500
_REPEATED_WITHIN_MS = 60_000


def check_permission(actor: User, scope: Scope) -> None:
    """Raise `PermissionDenied` unless the actor is an admin, or `scope` is a group that the actor manages."""
    manages = isinstance(scope, Group) and managed_groups(actor).filter(pk=scope.pk).exists()
    if not (actor.is_admin or manages):
        raise PermissionDenied


def changes_seen_by(actor: User) -> QuerySet[RetentionChange]:
    check_manages_something(actor)
    changes = RetentionChange.objects.select_related("group", "learner").order_by("-pk")
    return changes if actor.is_admin else changes.filter(group__in=managed_groups(actor))


@transaction.atomic
def change_retention(
    actor: User,
    scope: Scope,
    changes: Mapping[str, Any],
    *,
    reason: str = "",
    spread_days: int | None = None,
    now_ms: int,
) -> RetentionChange | None:
    """Change the scope's setting and return the log entry, or None if nothing changed.

    `changes` maps fields of `Setting` to new values, and `{"value": None}` removes the rule. With
    `spread_days`, jobs reschedule the cards of each deck that uses the setting or used it before this change.
    """
    check_permission(actor, scope)
    if spread_days is not None and not 1 <= spread_days <= MAX_SPREAD_DAYS:
        raise InvalidInput("spread_days", f"Give a number of days from 1 to {MAX_SPREAD_DAYS}.")
    _lock_rules()
    before = setting_of(scope)
    if after := changed_setting(scope, before, changes):
        after = after._replace(locked_by_manager=after.locked and not actor.is_admin)
    check_may_replace(actor, before, after)
    is_repeated = after == before and _was_just_rescheduled(scope, spread_days, now_ms)
    decks = _decks_affected(scope, after) if spread_days and not is_repeated else {}
    if after == before and not decks:
        return None
    change = RetentionChange.objects.create(
        **columns_of(scope),
        before=before and before._asdict(),
        after=after and after._asdict(),
        group_name=scope.name if isinstance(scope, Group) else "",
        reason=reason,
        spread_days=spread_days if decks else None,
        made_by=actor.username,
        made_ms=now_ms,
    )
    for learner, deck_ids in decks.items():
        start_job(learner, "apply_retention", change=change.pk, decks=deck_ids)
    _store(scope, after)
    return change


@transaction.atomic
def revert_change(actor: User, change_id: int, *, now_ms: int) -> RetentionChange:
    """Restore the previous setting, and start jobs that restore the due dates of cards not answered since."""
    _lock_rules()
    change = changes_seen_by(actor).get(pk=change_id)
    if change.reverted_ms is not None:
        return change
    if change.group_name and not change.group:
        raise Conflict("That group has been deleted.")
    scope = change.group or change.learner
    if _standing_changes(scope).filter(pk__gt=change.pk).exists():
        raise Conflict("This target was changed again afterwards. Undo the later change first.")
    restored = Setting(**change.before) if change.before else None
    check_may_replace(actor, setting_of(scope), restored)
    change.reverted_by, change.reverted_ms = actor.username, now_ms
    change.save()
    for moved in change.moves.filter(undone=False).select_related("owner"):
        start_job(moved.owner, "revert_retention", change=moved.pk)
    # The learners are locked last, in the same order as in `apply_retention`, to avoid a deadlock.
    _store(scope, restored)
    return change


def changed_setting(scope: Scope, before: Setting | None, changes: Mapping[str, Any]) -> Setting | None:
    if scope and changes.get("value", before) is None:
        if changes.get("locked"):
            raise InvalidInput("value", "Give the target that you want to lock.")
        return None
    after = (before or Setting())._replace(**changes)
    for name in ("value", "minimum", "maximum"):
        check_retention(name, getattr(after, name))
    if after.minimum > after.maximum:
        invalid_field = "minimum" if "minimum" in changes else "maximum"
        raise InvalidInput(invalid_field, "The lowest target must not be above the highest.")
    bounds = site_setting() if scope else after
    if not bounds.minimum <= after.value <= bounds.maximum and (scope is None or "value" in changes):
        invalid_field = (
            "value" if "value" in changes else "minimum" if after.value < bounds.minimum else "maximum"
        )
        between = f"{percent(bounds.minimum)} and {percent(bounds.maximum)}"
        raise InvalidInput(invalid_field, f"This site allows only targets between {between}.")
    return after


def _standing_changes(scope: Scope) -> QuerySet[RetentionChange]:
    """Return the changes of the scope's setting that have not been reverted."""
    changes = RetentionChange.objects.filter(**columns_of(scope), reverted_ms=None)
    return changes if scope else changes.filter(group_name="")  # A deleted group's changes have no scope.


def _was_just_rescheduled(scope: Scope, spread_days: int | None, now_ms: int) -> bool:
    latest = _standing_changes(scope).order_by("pk").last()
    return bool(
        latest and latest.spread_days == spread_days and now_ms - latest.made_ms < _REPEATED_WITHIN_MS
    )


def _lock_rules() -> None:
    """Lock the site's row, which serves as the lock for all retention rules."""
    RetentionRule.objects.select_for_update().get_or_create(group=None, learner=None)


def _store(scope: Scope, setting: Setting | None) -> None:
    if setting:
        RetentionRule.objects.update_or_create(setting._asdict(), None, **columns_of(scope))
    else:
        RetentionRule.objects.filter(**columns_of(scope)).delete()
    record_admin_change(learners_in(scope))


def _decks_affected(scope: Scope, after: Setting | None) -> dict[User, list[int]]:
    """Return each learner's deck ids whose retention changes or depends on the new setting."""
    learners, affected = learners_in(scope), defaultdict(list)
    policies = policies_of(learners)
    # A deck depends on the setting if a tiny change of the setting's value changes the deck's retention.
    trials = [after and after._replace(value=after.value + delta) for delta in (0, -1e-6, 1e-6)]
    for deck in Deck.objects.live().graded().filter(owner__in=learners).select_related("owner", "preset"):
        policy = policies[deck.owner_id]
        cases = (policy, *(policy.with_setting(scope, trial) for trial in trials))
        if len({each.of_deck(deck).value for each in cases}) > 1:
            affected[deck.owner].append(deck.pk)
    return affected
