"""Decides which desired retention applies to a deck, given the admins' settings and the learner's choices."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

from django.db.models import Q, QuerySet

from core.accounts.groups import learner_memberships
from core.basics.errors import InvalidInput
from core.models import Deck, Group, User
from scheduling.models import HIGHEST_RETENTION, LOWEST_RETENTION, RetentionRule

Scope = Group | User | None  # None means the whole site.


class Setting(NamedTuple):
    value: float = 0.9
    locked: bool = False
    minimum: float = LOWEST_RETENTION
    maximum: float = HIGHEST_RETENTION
    locked_by_manager: bool = False

    @property
    def is_locked_by_admin(self) -> bool:
        return self.locked and not self.locked_by_manager


class LearnerChoice(NamedTuple):
    """The desired retentions that the learner has set on a deck and on its preset. None means not set."""

    of_deck: float | None = None
    of_preset: float | None = None

    @classmethod
    def of(cls, deck: Deck) -> Self:
        return cls(deck.desired_retention, deck.preset.desired_retention)


class EffectiveRetention(NamedTuple):
    """The desired retention that applies, and a phrase that tells the learner where it comes from."""

    value: float
    source: str


@dataclass(frozen=True)
class Policy:
    """The admins' settings that apply to one learner, at site, group and account level."""

    site: Setting = field(default_factory=Setting)
    groups: dict[str, Setting] = field(default_factory=dict)
    own: Setting | None = None

    def of_deck(self, deck: Deck) -> EffectiveRetention:
        return self.in_force(LearnerChoice.of(deck))

    @property
    def is_locked(self) -> bool:
        return any(each and each.locked for each in (self.site, *self.groups.values(), self.own))

    def in_force(self, choice: LearnerChoice) -> EffectiveRetention:
        """Return the retention that applies, limited to the site's minimum and maximum.

        Admins' locks come first, then managers' locks, the deck's value, the preset's value, and unlocked
        settings. Among settings, the account's comes first, then the highest group's, then the site's.
        """
        highest_first = sorted(self.groups.items(), key=lambda pair: -pair[1].value)
        by_admins = [
            *([(self.own, "for this account")] if self.own else []),
            *((setting, f"for the group {name}") for name, setting in highest_first),
            (self.site, "for the site"),
        ]
        value, source = next(
            (value, source)
            for value, source in (
                *((each.value, f"locked {where}") for each, where in by_admins if each.is_locked_by_admin),
                *((each.value, f"locked {where}") for each, where in by_admins if each.locked),
                (choice.of_deck, "set by the deck"),
                (choice.of_preset, "set by its preset"),
                *((each.value, f"the default {where}") for each, where in by_admins),
            )
            if value is not None
        )
        if value < self.site.minimum:
            return EffectiveRetention(self.site.minimum, f"{source}, but raised to the site’s minimum")
        if value > self.site.maximum:
            return EffectiveRetention(self.site.maximum, f"{source}, but held to the site’s maximum")
        return EffectiveRetention(value, source)

    def with_setting(self, scope: Scope, setting: Setting | None) -> Self:
        if isinstance(scope, User):
            return replace(self, own=setting)
        if scope is None:
            return replace(self, site=setting or Setting())
        others = {name: each for name, each in self.groups.items() if name != scope.name}
        return replace(self, groups=others | ({scope.name: setting} if setting else {}))


def policy_of(user: User) -> Policy:
    rules = RetentionRule.objects.filter(Q(learner=user) | Q(learner=None))
    return _policies([user.pk], rules)[user.pk]


def policies_of(learners: QuerySet[User]) -> dict[int, Policy]:
    """Return the policy of each learner, keyed by user id, using at most three queries in total."""
    return _policies(learners.values_list("pk", flat=True), RetentionRule.objects.all())


def _policies(learner_ids: Iterable[int], rules: Iterable[RetentionRule]) -> dict[int, Policy]:
    found = {(rule.group_id, rule.learner_id): _setting_in(rule) for rule in rules}
    groups: dict[int, dict[str, Setting]] = defaultdict(dict)
    if any(group_id for group_id, _ in found):  # Most sites have no rule for a group, which saves a query.
        memberships = learner_memberships().filter(user__in=learner_ids)
        for pk, group_id, name in memberships.values_list("user", "group", "group__name"):
            if setting := found.get((group_id, None)):
                groups[pk][name] = setting
    site = found.get((None, None), Setting())
    return {pk: Policy(site, groups[pk], found.get((None, pk))) for pk in learner_ids}


def retentions_in_force(user: User) -> dict[EffectiveRetention, list[Deck]]:
    """Group the learner's graded decks by the retention that applies to them, largest group first.

    A learner without decks gets one entry, with the retention that a new deck would have.
    """
    policy, found = policy_of(user), defaultdict(list)
    for deck in Deck.objects.owned_by(user).live().graded().select_related("preset").order_by("folded_name"):
        found[policy.of_deck(deck)].append(deck)
    return dict(sorted(found.items(), key=lambda pair: -len(pair[1]))) or {
        policy.in_force(LearnerChoice()): []
    }


def columns_of(scope: Scope) -> dict[str, Scope]:
    return {
        "group": scope if isinstance(scope, Group) else None,
        "learner": scope if isinstance(scope, User) else None,
    }


def setting_of(scope: Scope) -> Setting | None:
    """Return the scope's setting, or None if it has no rule. The site falls back to the default setting."""
    rule = RetentionRule.objects.filter(**columns_of(scope)).first()
    return _setting_in(rule) if rule else None if scope else Setting()


def site_setting() -> Setting:
    return setting_of(None) or Setting()


def learners_in(scope: Scope) -> QuerySet[User]:
    """Return the learners to whom the scope's setting applies. A group's managers are not included."""
    if isinstance(scope, User):
        return User.objects.filter(pk=scope.pk)
    active = User.objects.filter(is_active=True)
    return active.filter(pk__in=learner_memberships().filter(group=scope).values("user")) if scope else active


def check_retention(field: str, value: float) -> None:
    if not LOWEST_RETENTION <= value <= HIGHEST_RETENTION:
        raise InvalidInput(field, "A target must be between 70% and 99% (0.70 and 0.99).")


def _setting_in(rule: RetentionRule) -> Setting:
    return Setting(rule.value, rule.locked, rule.minimum, rule.maximum, rule.locked_by_manager)
