"""Which weights and which model are in use, and changing that by hand."""

import re
from typing import Any, NamedTuple

from django.db.models import Count

from core.domain.errors import Conflict, InvalidInput
from core.jobs.queueing import start_job
from core.models import ParameterSet, Preset, User
from core.vocabulary import SchedulerName
from core.writes.chunks import locked
from scheduling.card_state.columns import scheduler_of
from scheduling.context_records.store import RecordStore, has_context, mark_stale
from scheduling.memory.models.fsrs5 import Fsrs5
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs45 import Fsrs45
from scheduling.models import SiteScheduler


class Pin(NamedTuple):
    name: str  # Empty for "Automatic".
    by_admin: bool


def site_pin() -> str:
    return SiteScheduler.objects.values_list("model", flat=True).first() or ""


def pinned_model(user: User) -> Pin:
    by_admin = user.scheduler_by_admin or site_pin()
    return Pin(by_admin or user.scheduler, bool(by_admin))


def pin_for_site(name: str) -> None:
    if name != site_pin():
        SiteScheduler.objects.update_or_create(pk=1, defaults={"model": name})
        for user in User.objects.filter(is_active=True, scheduler_by_admin=""):
            start_job(user, "optimize")


def choose_model(user: User, *, scheduler: str, fits_nightly: bool) -> None:
    """A change of model takes effect through a fit."""
    is_other = scheduler != user.scheduler
    if is_other:
        _check_pin(user, scheduler)
    user.scheduler, user.fits_nightly = scheduler, fits_nightly
    user.save(update_fields=["scheduler", "fits_nightly"])
    if is_other:
        start_job(user, "optimize")


def model_in_use(user: User) -> str:
    return scheduler_of(user.active_parameters).name


def first_weights(user: User) -> list[float]:
    """Those that came with the preset that has the most cards, or the defaults."""
    presets = (
        Preset.objects.owned_by(user).exclude(imported_parameters=None).annotate(cards=Count("decks__cards"))
    )
    return list(
        presets.order_by("-cards").values_list("imported_parameters__weights", flat=True).first() or Fsrs6().w
    )


def own_weights(user: User) -> dict[str, Any]:
    scheduler = scheduler_of(user.active_parameters)
    fsrs6, fsrs7 = list(scheduler.fsrs6.w), list(scheduler.fsrs7.w if scheduler.fsrs7 else ())
    fsrs6 = fsrs6 if user.active_parameters else first_weights(user)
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
    return has_context(user) and (store is None or store.state.is_stale)


def activate(user: User, parameters: ParameterSet | None) -> None:
    """Move the pointer; the caller has the cards replayed. Needs the user's lock."""
    if parameters == user.active_parameters:
        return
    if parameters and parameters.pk is None:
        same = {name: getattr(parameters, name) for name in ("model", "weights", "fsrs7_weights")}
        if user.active_parameters and all(getattr(user.active_parameters, k) == v for k, v in same.items()):
            return
        parameters.owner = user
        parameters.save()
    user.active_parameters = parameters
    user.save(update_fields=["active_parameters"])
    mark_stale(user, rebuild=False)


def go_back_to(user: User, parameters: ParameterSet | None) -> None:
    """None stands for the weights that the learner started with: imported ones, or the defaults."""
    model = parameters.model if parameters else SchedulerName.FSRS_6
    with locked(user) as user:
        _check_pin(user, model)
        if user.scheduler:  # Otherwise the pin would say one thing and the cards another.
            user.scheduler = model
            user.save(update_fields=["scheduler"])
        activate(user, parameters)
        start_job(user, "replay")


def paste_weights(user: User, text: str, preset: Preset | None, now_ms: int) -> ParameterSet:
    """Pinned to one preset, or for all decks. They may have seen every review so far."""
    pasted = ParameterSet(
        owner=user, weights=parse_weights(text), origin=ParameterSet.Origin.PASTED, trained_through_ms=now_ms
    )
    with locked(user) as user:
        _check_pin(user, SchedulerName.FSRS_6)
        pasted.save()
        pin_to_preset(user, preset, pasted) if preset else go_back_to(user, pasted)
    return pasted


def pin_to_preset(user: User, preset: Preset, parameters: ParameterSet | None) -> None:
    with locked(user):
        preset.pinned_parameters = parameters
        preset.save(update_fields=["pinned_parameters"])
        mark_stale(user, rebuild=False)
        start_job(user, "replay")


def unpin_presets(user: User) -> int:
    """The caller has the cards replayed."""
    if count := Preset.objects.owned_by(user).exclude(pinned_parameters=None).update(pinned_parameters=None):
        mark_stale(user, rebuild=False)
    return count


def parse_weights(text: str) -> list[float]:
    """As Anki shows them, or as a list in brackets."""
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
