import unicodedata
from functools import cache
from typing import ClassVar
from zoneinfo import ZoneInfo, available_timezones

from django.contrib.auth.base_user import AbstractBaseUser, BaseUserManager
from django.contrib.auth.validators import UnicodeUsernameValidator
from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils.crypto import salted_hmac

from core.basics.days import DEFAULT_ROLLOVER_HOUR, StudyCalendar
from core.vocabulary import SchedulerName

MODEL_CHOICES = [(name.value, name.title_text) for name in SchedulerName]
USERNAME_TAKEN = "That username is taken."
SCHEDULER_CHOICES = [("", "Automatic"), *MODEL_CHOICES]


@cache
def zone_names() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


def validate_zone(name: str) -> None:
    if name not in zone_names():
        raise ValidationError(f"“{name}” is not a time zone. Use a name such as Europe/Berlin.")


def fold_username(name: str) -> str:
    """Return the form in which usernames are compared. It ignores case in the same way on every database.

    The Turkish letters ı and İ count as i, because keyboards differ in how they capitalise i.
    """
    folded = unicodedata.normalize("NFKC", name).upper().casefold().replace("i\N{COMBINING DOT ABOVE}", "i")
    return unicodedata.normalize("NFKC", folded)


class UserManager(BaseUserManager["User"]):
    def named(self, name: str) -> "User | None":
        """Find a user by name. Case is ignored because phone keyboards capitalise the first letter."""
        return self.filter(username=name).first() or self.filter(folded_username=fold_username(name)).first()

    def get_by_natural_key(self, username: str | None) -> "User":
        if (user := self.named(username or "")) is None:
            raise self.model.DoesNotExist
        return user


class User(AbstractBaseUser):
    username = models.CharField(max_length=150, unique=True, validators=[UnicodeUsernameValidator()])
    # Release 0.1.0 allowed names such as çağla and Çağla side by side. The later of two such users has null
    # here, and logs in with the exact name.
    folded_username = models.TextField(unique=True, null=True, blank=True, editable=False)
    login_generation = models.PositiveIntegerField(
        default=0, editable=False, help_text="Raising it ends the user’s logins and media URLs."
    )
    is_active = models.BooleanField("active", default=True, help_text="Inactive users cannot log in.")
    is_admin = models.BooleanField("admin", default=False, help_text="Manages users and retention.")
    may_make_classes = models.BooleanField(
        default=False, help_text="Can make classes, and accounts for their pupils. Admins always can."
    )
    is_simulated = models.BooleanField(default=False, help_text="Made by `srsweb demo`.")
    is_leaving = models.BooleanField(
        default=False,
        editable=False,
        help_text="The user deleted the account, and a job has yet to erase it.",
    )
    joined_at = models.DateTimeField(auto_now_add=True)
    timezone = models.CharField("time zone", max_length=64, default="UTC", validators=[validate_zone])
    rollover_hour = models.PositiveSmallIntegerField(
        default=DEFAULT_ROLLOVER_HOUR, validators=[MaxValueValidator(23)]
    )
    # These tell a default that the user has confirmed from one that an imported collection may replace.
    chose_timezone = models.BooleanField(default=False, editable=False)
    chose_rollover = models.BooleanField(default=False, editable=False)
    calendar_needs_check = models.BooleanField(
        default=False,
        help_text="Imported history may be dated by a time zone or hour that the user did not choose.",
    )
    active_parameters = models.ForeignKey(
        "core.ParameterSet", models.SET_NULL, null=True, blank=True, related_name="+"
    )
    weights_chosen_by_hand = models.BooleanField(
        default=False, help_text="No fit replaces the active weights until the user ends this choice."
    )
    scheduler = models.CharField(max_length=16, choices=SCHEDULER_CHOICES, blank=True)
    scheduler_by_admin = models.CharField(
        "pinned model",
        max_length=16,
        choices=SCHEDULER_CHOICES,
        blank=True,
        help_text="Overrides the site’s choice, and the learner’s.",
    )
    fits_nightly = models.BooleanField(default=True)
    ignore_reviews_before = models.DateField(
        null=True, blank=True, help_text="Cards that were first studied before this day train no model."
    )
    ignored_search = models.CharField(
        max_length=1000, blank=True, help_text="Cards that match this search train no model."
    )
    earlier_intervals = models.JSONField(
        default=dict,
        editable=False,
        help_text="A new card’s intervals before the last fit or choice of weights.",
    )
    distant_cards = models.PositiveIntegerField(
        default=0,
        null=True,
        editable=False,
        help_text="How many cards the upgrade from 0.1.0 offers to bring back. Null until they are counted.",
    )

    two_buttons = models.BooleanField("two buttons: Again and Good", default=False)
    learn_ahead_minutes = models.PositiveSmallIntegerField(
        default=20,
        validators=[MaxValueValidator(1440)],
        help_text="When nothing else is left, learning cards due this soon are shown early.",
    )
    new_ignores_review_limit = models.BooleanField("new cards ignore the review limit", default=False)
    parent_limits_apply = models.BooleanField(
        "the daily limits of parent decks also apply when I study one subdeck", default=False
    )
    balances_load = models.BooleanField("even out the number of reviews from day to day", default=True)

    objects: ClassVar[UserManager] = UserManager()
    USERNAME_FIELD = "username"
    STUDY_OPTIONS = (
        "two_buttons",
        "balances_load",
        "new_ignores_review_limit",
        "parent_limits_apply",
        "learn_ahead_minutes",
    )

    def clean(self) -> None:
        super().clean()
        if not self.username:  # The form has rejected the name already.
            return
        holder = User.objects.named(self.username)
        if holder and holder.pk != self.pk:
            raise ValidationError({"username": USERNAME_TAKEN})
        if not holder or holder.folded_username:  # A user without a folded name keeps none until renamed.
            self.folded_username = fold_username(self.username)

    def get_session_auth_hash(self) -> str:
        """Return the value that a session must hold. It depends on the password and login generation."""
        of_password = super().get_session_auth_hash()
        if not self.login_generation:  # Sessions from release 0.1.0 hold this value.
            return of_password
        return salted_hmac("login", f"{self.login_generation}:{of_password}", algorithm="sha256").hexdigest()

    @property
    def calendar(self) -> StudyCalendar:
        return StudyCalendar(ZoneInfo(self.timezone), self.rollover_hour)

    # Django's admin requires these three members. All admins have the same rights, so no permission tables
    # are needed.
    @property
    def is_staff(self) -> bool:
        return self.is_admin

    def has_perm(self, perm: str, obj: object = None) -> bool:
        return self.is_admin

    def has_module_perms(self, app_label: str) -> bool:
        return self.is_admin


class Group(models.Model):
    """A class or team of learners."""

    name = models.CharField(max_length=150, unique=True)

    def __str__(self) -> str:
        return self.name


class Membership(models.Model):
    class Role(models.TextChoices):
        LEARNER = "learner"
        TEACHER = "teacher"
        MANAGER = "manager"

    group = models.ForeignKey(Group, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role, default=Role.LEARNER)
    name = models.CharField(
        max_length=150, blank=True, help_text="The name by which the class knows this person."
    )

    class Meta:
        constraints = [models.UniqueConstraint(fields=["group", "user"], name="membership_once")]

    def __str__(self) -> str:
        return f"{self.user} in {self.group}"

    @property
    def shown_name(self) -> str:
        return self.name or self.user.username


class SiteAccess(models.Model):
    """Stores whether anyone may sign up.

    There is at most one row, and without it an invitation is required.
    """

    sign_up_is_open = models.BooleanField(default=False)

    def __str__(self) -> str:
        return "Open to all" if self.sign_up_is_open else "By invitation"


class SignUp(models.Model):
    """One use of open sign-up, which is kept while it counts towards the rate limit."""

    address = models.CharField(max_length=64, help_text="An IPv4 address, or an IPv6 network.")
    made_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return f"Sign-up from {self.address}"
