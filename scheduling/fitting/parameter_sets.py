"""Reports which model and weights a learner uses, and lets the learner or an admin change them."""

import re
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count

from core.accounts.services import change_settings
from core.basics.errors import Conflict, InvalidInput
from core.change_feed.changes import feed_of
from core.jobs.queueing import start_job
from core.models import ParameterSet, Preset, User
from core.vocabulary import SchedulerName
from core.writes.writer import Writer, record_admin_change, writing
from scheduling.card_state.memory_columns import scheduler_of
from scheduling.context_model_stats.store import RecordStore, has_context
from scheduling.memory.models.fsrs5 import Fsrs5
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs45 import Fsrs45
from scheduling.models import Fit, SiteScheduler


class Pin(NamedTuple):
    """A model that the learner or an admin has chosen, in place of the automatic choice."""

    name: str  # The name is empty if the model is chosen automatically.
    by_admin: bool


def site_pin() -> str:
    return SiteScheduler.objects.values_list("model", flat=True).first() or ""


def pinned_model(user: User) -> Pin:
    by_admin = user.scheduler_by_admin or site_pin()
    return Pin(by_admin or user.scheduler, bool(by_admin))


@transaction.atomic
def pin_for_site(name: str) -> None:
    if name != site_pin():
        SiteScheduler.objects.update_or_create(pk=1, defaults={"model": name})
        learners = User.objects.filter(is_active=True, scheduler_by_admin="")
        record_admin_change(learners)
        for user in learners:
            start_job(user, "optimize")


def choose_model(user: User, *, scheduler: str, fits_nightly: bool) -> None:
    """Save the learner's choice of model. A new choice starts a fit, and takes effect when the fit ends."""
    is_other = scheduler != user.scheduler
    if is_other:
        _check_pin(user, scheduler)
    change_settings(user, scheduler=scheduler, fits_nightly=fits_nightly)
    if is_other:
        start_job(user, "optimize")


def initial_weights(user: User) -> list[float]:
    """Return the imported weights of the preset with the most cards, or else the default weights."""
    presets = (
        Preset.objects.owned_by(user).exclude(imported_parameters=None).annotate(cards=Count("decks__cards"))
    )
    return list(
        presets.order_by("-cards").values_list("imported_parameters__weights", flat=True).first() or Fsrs6().w
    )


def own_weights(user: User) -> dict[str, Any]:
    """Return the name and weights of the learner's active model, and FSRS-6 weights for use in Anki."""
    scheduler = scheduler_of(user.active_parameters)
    fsrs6, fsrs7 = list(scheduler.fsrs6.w), list(scheduler.fsrs7.w if scheduler.fsrs7 else ())
    fsrs6 = fsrs6 if user.active_parameters else initial_weights(user)
    of_model = {
        SchedulerName.FSRS_6: fsrs6,
        SchedulerName.FSRS_7: fsrs7,
        SchedulerName.CONTEXT: fsrs6 + fsrs7,
    }
    return {
        "model": str(scheduler.name),
        "parameters": of_model[SchedulerName(scheduler.name)],
        "fsrs6_parameters": fsrs6,
    }


def needs_rebuild(user: User) -> bool:
    store = RecordStore.of(user)
    return has_context(user) and (store is None or store.state.is_stale(feed_of(user)))


def activate(writer: Writer, parameters: ParameterSet | None) -> None:
    """Make this the learner's active parameter set. The caller must then have the cards replayed."""
    user = writer.user
    if parameters == user.active_parameters:
        return
    if parameters and parameters.pk is None:
        same = {name: getattr(parameters, name) for name in ("model", "weights", "fsrs7_weights")}
        if user.active_parameters and all(getattr(user.active_parameters, k) == v for k, v in same.items()):
            return
        parameters.owner = user
        writer.create(parameters)
    writer.assign(user, active_parameters=parameters)


def go_back_to(user: User, parameters: ParameterSet | None) -> None:
    """Activate a stored parameter set and start a replay. None selects the imported or default weights."""
    model = parameters.model if parameters else SchedulerName.FSRS_6
    with writing(user) as writer:
        _check_pin(writer.user, model)
        if writer.user.scheduler:  # The learner's pinned model must match the model that schedules the cards.
            writer.assign(writer.user, scheduler=model)
        activate(writer, parameters)
        _replay_after_manual_change(user)


def paste_weights(user: User, text: str, preset: Preset | None, now_ms: int) -> ParameterSet:
    """Store pasted FSRS weights, and use them for `preset`, or for all decks if `preset` is None.

    The weights are marked as trained up to now, because they may have been fitted on every review so far.
    """
    pasted = ParameterSet(
        owner=user, weights=parse_weights(text), origin=ParameterSet.Origin.PASTED, trained_through_ms=now_ms
    )
    with writing(user) as writer:
        _check_pin(writer.user, SchedulerName.FSRS_6)
        writer.create(pasted)
        pin_to_preset(user, preset, pasted) if preset else go_back_to(user, pasted)
    return pasted


def pin_to_preset(user: User, preset: Preset, parameters: ParameterSet | None) -> None:
    with writing(user) as writer:
        writer.assign(preset, pinned_parameters=parameters)
        _replay_after_manual_change(user)


def _replay_after_manual_change(user: User) -> None:
    Fit.objects.owned_by(user).update(is_outdated=True)
    start_job(user, "replay")


def unpin_presets(writer: Writer) -> int:
    """Return how many presets had weights pinned. The caller must then have the cards replayed."""
    pinned = Preset.objects.owned_by(writer.user).exclude(pinned_parameters=None)
    return writer.update(pinned, pinned_parameters=None)


def parse_weights(text: str) -> list[float]:
    """Parse FSRS weights as Anki shows them, or as a list in brackets, and convert them to FSRS-6."""
    words = re.findall(r"[^\s,;\[\]()]+", text[:2000].replace("−", "-"))
    try:
        numbers = [float(word) for word in words]
    except ValueError as error:
        raise InvalidInput("weights", f"{str(error).rpartition(': ')[2]} is not a number.") from None
    if len(numbers) not in (17, 19, 21):
        hint = " Write decimals with a point." if "." not in text and len(numbers) > 21 else ""
        raise InvalidInput(
            "weights", f"Anki’s FSRS weights are 17, 19 or 21 numbers, and these are {len(numbers)}.{hint}"
        )
    version = {17: Fsrs45, 19: Fsrs5, 21: Fsrs6}[len(numbers)]
    for index, (number, bounds) in enumerate(zip(numbers, version.weights, strict=True)):
        if not bounds.lowest <= number <= bounds.highest:
            raise InvalidInput(
                "weights",
                f"Number {index + 1} is {number:g}, "
                f"but must lie between {bounds.lowest:g} and {bounds.highest:g}.",
            )
    return list(Fsrs6.from_any_version(numbers).w)


def _check_pin(user: User, wanted: str) -> None:
    if (pin := pinned_model(user)).by_admin and wanted != pin.name:
        raise Conflict(f"An admin has pinned {SchedulerName(pin.name).title_text} for you.")
