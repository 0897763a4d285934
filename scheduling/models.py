from django.db import models
from django.db.models.functions import Coalesce

from core.basics.days import Day
from core.models import Change, ChangeFeed, Deck, Group, Import, ParameterSet, User
from core.models.base import Owned, OwnedQuerySet
from core.models.feed import Derived
from core.models.users import MODEL_CHOICES, SCHEDULER_CHOICES

LOWEST_RETENTION, HIGHEST_RETENTION = 0.70, 0.99
MAX_EXAM_NAME, MAX_EXAM_SEARCH = 100, 10_000


class Scoped(models.Model):
    """A row that applies to a group or to one learner, or to the whole site if both fields are null."""

    group = models.ForeignKey(Group, models.CASCADE, null=True, related_name="+")
    learner = models.ForeignKey(User, models.CASCADE, null=True, related_name="+")

    class Meta:
        abstract = True


class RetentionRule(Scoped):
    """A desired retention set by an admin or manager. If the site has no row, the field defaults apply."""

    value = models.FloatField(default=0.9)
    locked = models.BooleanField(default=False)
    locked_by_manager = models.BooleanField(
        default=False, help_text="A manager’s lock gives way to an admin’s."
    )
    minimum = models.FloatField(
        default=LOWEST_RETENTION, help_text="The minimum and maximum are only used in the site’s rule."
    )
    maximum = models.FloatField(default=HIGHEST_RETENTION)

    class Meta:
        constraints = [
            models.UniqueConstraint(Coalesce("group", 0), Coalesce("learner", 0), name="retention_scope")
        ]

    def __str__(self) -> str:
        return f"{self.value:.0%}"


class RetentionChange(Scoped):
    """A log entry for one change of a `RetentionRule`.

    Names are stored as text, so that the entry stays readable after an account or a group is deleted.
    """

    group = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="+")
    group_name = models.CharField(max_length=150, blank=True)
    before = models.JSONField(help_text="A `Setting`, or null where there was no rule.", null=True)
    after = models.JSONField(null=True)
    reason = models.TextField(blank=True)
    spread_days = models.PositiveSmallIntegerField(null=True, help_text="Null if no card was rescheduled.")
    made_by = models.CharField(max_length=150)
    made_ms = models.BigIntegerField()
    reverted_by = models.CharField(max_length=150, blank=True)
    reverted_ms = models.BigIntegerField(null=True)
    moves = models.ManyToManyField(
        Change, related_name="+", help_text="The change that rescheduled each learner’s cards."
    )

    def __str__(self) -> str:
        return f"Change {self.pk} of desired retention"

    @property
    def changes_bounds(self) -> bool:
        is_of_site = not self.group_name and self.learner_id is None
        return is_of_site and any(self.before[name] != self.after[name] for name in ("minimum", "maximum"))


class Forecast(Derived):
    """The simulated cost of each desired retention for one learner. It can be recomputed at any time."""

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    made_ms = models.BigIntegerField()
    basis = models.CharField(
        max_length=64, help_text="A hash of the inputs, which shows when the forecast is stale."
    )
    model = models.CharField(max_length=16, choices=MODEL_CHOICES)
    curves = models.JSONField(
        help_text="The cost at each retention, for each `LearnerChoice` among the decks."
    )

    def __str__(self) -> str:
        return f"Forecast for {self.learner}"


class StudyPlanQuerySet(OwnedQuerySet["StudyPlan"]):
    def in_force(self, user: User, today: Day) -> list["StudyPlan"]:
        """Return the learner's plans that have not ended or been undone, in order of their last day."""
        plans = self.filter(owner=user, last_day__gte=today)
        if not plans.exists():  # Most learners have no plan, and the query with joins is slow to build.
            return []
        plans = plans.filter(change__undone=False, deck__deleted_ms=None)
        return list(plans.select_related("deck").defer("card_ids").order_by("last_day", "pk"))


class StudyPlan(Owned):
    """A plan for an exam, a holiday or a backlog.

    Making the plan moves due dates. Until its last day, the plan also adjusts daily limits and the intervals
    of new answers.
    """

    class Kind(models.TextChoices):
        EXAM = "exam"
        HOLIDAY = "holiday"
        BACKLOG = "backlog"

    kind = models.CharField(max_length=16, choices=Kind)
    first_day = models.IntegerField(
        help_text="The first day of a holiday, or the day on which another plan was made."
    )
    last_day = models.IntegerField(
        help_text="The last day of a holiday or backlog plan, or the day of the exam."
    )
    name = models.CharField(max_length=MAX_EXAM_NAME, blank=True, default="")
    # An exam covers the cards that are in the deck and match the search. It needs at least one of the two.
    deck = models.ForeignKey(Deck, models.CASCADE, null=True, related_name="+")
    search = models.TextField(blank=True, default="")
    card_ids = models.JSONField(default=list, help_text="What the search found when the plan was made.")
    recall = models.FloatField(
        null=True, help_text="The recall that each card should have on the day of the exam."
    )
    expected_recall = models.FloatField(
        null=True, help_text="The mean recall on the day of the exam, as last simulated."
    )
    new_per_day = models.PositiveIntegerField(
        default=0, help_text="How many new cards a day it takes to learn all of them before the exam."
    )
    minutes = models.PositiveIntegerField(
        null=True, help_text="The minutes of study a day in a backlog plan."
    )
    change = models.OneToOneField(
        Change, models.CASCADE, related_name="+", help_text="Undoing this change ends the plan."
    )

    objects = StudyPlanQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner", "last_day"], name="plan_owner")]

    @property
    def subject(self) -> str:
        """What pages call an exam."""
        return self.name or self.search or (" › ".join(self.deck.path) if self.deck else "")

    @property
    def falls_short(self) -> bool:
        """Whether an exam's simulation missed the goal, in whole percent."""
        if self.expected_recall is None:
            return False
        return round(100 * self.expected_recall) < round(100 * (self.recall or 0))


class SiteScheduler(models.Model):
    """The model that an admin has pinned for everyone. There is at most one row."""

    model = models.CharField(max_length=16, choices=SCHEDULER_CHOICES, blank=True)

    def __str__(self) -> str:
        return self.get_model_display()


class LearnerContext(Derived):
    """The context models' statistics about a learner as a whole.

    This row and the learner's `ContextRecord` rows can be rebuilt from the review history.
    """

    learner = models.OneToOneField(User, models.CASCADE, related_name="+")
    version = models.PositiveSmallIntegerField(
        default=0, help_text="The version of the binary layout of the learner’s records."
    )
    record = models.BinaryField()
    last_ms = models.BigIntegerField(
        default=0, help_text="The time of the latest answer that the records include."
    )
    answers = models.PositiveIntegerField(
        default=0, help_text="How many answers were added since the last rebuild."
    )
    outdated_revision = models.BigIntegerField(
        default=0, help_text="The revision at which the records last failed to keep up, or a rebuild began."
    )

    def __str__(self) -> str:
        return f"Context of {self.learner}"

    def is_stale(self, feed: ChangeFeed) -> bool:
        """Return whether the records need a rebuild. Until that is done, answers only read them."""
        return super().is_stale(feed) or self.outdated_revision > self.built_revision


class ContextRecord(Owned):
    """The context models' packed statistics about a card, a note or a cluster, or a snapshot for undo."""

    class Kind(models.IntegerChoices):
        CARD = 0  # The key is the card's source id.
        NOTE = 1
        NEAR = 2  # The key of a NEAR or WIDE cluster is the source id of its first card.
        WIDE = 3
        UNDO = 4

    kind = models.SmallIntegerField(choices=Kind)
    key = models.BigIntegerField()
    value = models.BinaryField()

    objects = OwnedQuerySet["ContextRecord"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "kind", "key"], name="context_place")]


class SiteReading(models.Model):
    """The site's settings for reading cards (`implicit.Rule`). Without a row, the defaults apply.

    There is at most one row.
    """

    initial_stability = models.FloatField()
    factor = models.FloatField()
    floor = models.FloatField()
    cycle_days = models.FloatField()

    def __str__(self) -> str:
        return f"{self.factor} every {self.cycle_days} days"


class DownscaleCycle(Owned):
    """One run of the downscale, which lowers the stability of reading cards that were not opened.

    As soon as the row exists, every replay of the learner's reading cards applies it, even if `is_done` is
    false.
    """

    at_ms = models.BigIntegerField()
    since_ms = models.BigIntegerField(help_text="Cards that were accessed since this time are not lowered.")
    factor = models.FloatField()
    floor = models.FloatField()
    cards = models.PositiveIntegerField(help_text="How many reading cards had a stability at the time.")
    downscaled = models.PositiveIntegerField(default=0)
    is_done = models.BooleanField(default=False)

    objects = OwnedQuerySet["DownscaleCycle"].as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["owner", "at_ms"], name="cycle_instant")]


class Fit(Owned, Derived):
    """The report of one finished fit of a learner's memory models."""

    key = models.UUIDField(
        unique=True, help_text="Identifies the job, so that a job that runs again adds no row."
    )
    started_at = models.DateTimeField(help_text="When the fit was asked for.")
    finished_at = models.DateTimeField()
    last_import = models.ForeignKey(
        Import, models.SET_NULL, null=True, related_name="+", help_text="The latest import that the fit saw."
    )
    parameters = models.ForeignKey(
        ParameterSet,
        models.SET_NULL,
        null=True,
        related_name="+",
        help_text="The fitted weights, even if they were not put to use. Null if they lost to the defaults.",
    )
    model = models.CharField(
        max_length=16, choices=MODEL_CHOICES, help_text="The model that schedules after the fit."
    )
    adopted = models.BooleanField(help_text="Whether the fit changed or confirmed the weights in use.")
    reason = models.TextField()
    changes = models.TextField(blank=True, help_text="What the new weights mean for the learner, in words.")
    warnings = models.JSONField(default=list)
    scores = models.JSONField(default=dict, help_text="Log losses on unseen reviews; empty if too few.")
    since = models.JSONField(null=True, help_text="How the previous weights did on the reviews after them.")
    better_at_revision = models.BigIntegerField(
        null=True, help_text="The revision at which its weights beat those that were chosen by hand."
    )

    objects = OwnedQuerySet["Fit"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="fit_owner")]

    def history_has_changed(self, feed: ChangeFeed) -> bool:
        """Return whether the scores are stale too. A change of weights outdates only the conclusion."""
        return feed.history_revision > self.built_revision


class Backtest(Derived):
    """The predictions of one parameter set for past reviews. They can be recomputed at any time."""

    SOURCES = (Derived.HISTORY,)  # A parameter set never changes.

    learner = models.ForeignKey(User, models.CASCADE, related_name="+")
    parameters = models.ForeignKey(
        ParameterSet, models.CASCADE, null=True, related_name="+", help_text="Null means the FSRS-6 defaults."
    )
    fitted = models.BooleanField(
        help_text="Whether the fit that made the set predicted each review from earlier ones. "
        "Otherwise the set’s own weights made the predictions."
    )
    # The values are packed into arrays, because writing a million rows would take longer than computing them.
    review_ids = models.BinaryField(help_text="Little-endian int64, ascending.")
    predicted = models.BinaryField(help_text="Little-endian float64.")

    def __str__(self) -> str:
        return f"Backtest of {self.learner}"


class Practice(Owned):
    """A set of cards chosen for study outside the daily queue. Progress is derived from their reviews."""

    search = models.TextField(blank=True)
    order = models.CharField(max_length=16, default="weakest", help_text="How the cards were chosen.")
    limit = models.PositiveIntegerField(null=True, help_text="The most cards that the learner asked for.")
    card_ids = models.JSONField(help_text="The cards, in the order in which they are shown.")
    reschedules = models.BooleanField(help_text="Whether answers in this practice change the schedule.")
    started_ms = models.BigIntegerField()

    objects = OwnedQuerySet["Practice"].as_manager()

    class Meta:
        indexes = [models.Index(fields=["owner"], name="practice_owner")]
