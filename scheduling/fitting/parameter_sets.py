"""Reports which model and weights a learner uses, and lets the learner or an admin change them."""

import re
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Q, QuerySet

from core.accounts.services import change_settings
from core.basics.errors import Conflict, InvalidInput
from core.jobs.queueing import start_job
from core.models import ParameterSet, Preset, User
from core.vocabulary import SchedulerName
from core.writes.writer import Writer, record_admin_change, writing
from scheduling.card_state.memory_columns import initial_weights, model_in_use
from scheduling.fitting.reports import last_fit
from scheduling.fitting.usual_intervals import remember_intervals
from scheduling.memory.models.fsrs5 import Fsrs5
from scheduling.memory.models.fsrs6 import Fsrs6
from scheduling.memory.models.fsrs45 import Fsrs45
from scheduling.models import SiteScheduler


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
    """Save the learner's choice of model. A new choice starts a fit, and takes effect when the fit ends.

    If it names another model than the one in use, that fit also ends a choice of weights made by hand.
    """
    is_other = scheduler != user.scheduler
    if is_other:
        _check_pin(user, scheduler)
    change_settings(user, scheduler=scheduler, fits_nightly=fits_nightly)
    if is_other:
        start_job(user, "optimize")


def available_sets(user: User) -> QuerySet[ParameterSet]:
    """Return the sets that the learner may use, newest first. The active set is always among them."""
    sets = ParameterSet.objects.owned_by(user)
    return sets.filter(Q(pk__in=sets.not_withdrawn()) | Q(pk=user.active_parameters_id)).order_by("-pk")


def own_weights(user: User) -> dict[str, Any]:
    """Return the name and weights of the learner's active model, and FSRS-6 weights for use in Anki."""
    model, parameters = model_in_use(user), user.active_parameters
    weights = parameters.weights if parameters else {SchedulerName.FSRS_6: initial_weights(user)}
    # The API defines the `parameters` of `context` as those of FSRS-6, followed by those of FSRS-7.
    listed = (SchedulerName.FSRS_6, SchedulerName.FSRS_7) if model == SchedulerName.CONTEXT else (model,)
    return {
        "model": str(model),
        "parameters": [weight for name in listed for weight in weights[name]],
        "fsrs6_parameters": weights[SchedulerName.FSRS_6],
    }


def store(writer: Writer, parameters: ParameterSet) -> ParameterSet:
    """Save a new set. If the active set or the last fit has the same weights, return that set instead."""
    fit, names = last_fit(writer.user), ("model", "weights", "evidence")
    for known in (writer.user.active_parameters, fit and fit.parameters):
        if known and all(getattr(known, name) == getattr(parameters, name) for name in names):
            return known
    parameters.owner = writer.user
    return writer.create(parameters)


def activate(writer: Writer, parameters: ParameterSet | None, *, by_hand: bool = False) -> None:
    """Make this the learner's active parameter set. The caller must then have the cards replayed."""
    user = writer.user
    if parameters and parameters.pk is None:
        parameters = store(writer, parameters)
    if (parameters, by_hand) != (user.active_parameters, user.weights_chosen_by_hand):
        writer.assign(user, active_parameters=parameters, weights_chosen_by_hand=by_hand)


def go_back_to(user: User, parameters: ParameterSet | None) -> None:
    """Use these weights until the learner ends that choice. None selects the imported or default weights."""
    with writing(user) as writer:
        _switch_to(writer, parameters, by_hand=True)


def keep_weights(user: User) -> None:
    """Keep the weights in use until the learner ends that choice."""
    with writing(user) as writer:
        _switch_to(writer, writer.user.active_parameters, by_hand=True)


def end_choice(user: User) -> None:
    """Let fits choose the weights again. The last fit takes over if it is current, or else a fit starts."""
    with writing(user) as writer:
        if not writer.user.weights_chosen_by_hand:
            return
        fit, pin = last_fit(user), pinned_model(writer.user)
        fitted = fit.parameters if fit and not fit.history_has_changed(writer.feed) else None
        if fitted and not (pin.by_admin and pin.name != fitted.model):
            _switch_to(writer, fitted, by_hand=False)
        else:
            activate(writer, writer.user.active_parameters)
            start_job(user, "optimize")


def _switch_to(writer: Writer, parameters: ParameterSet | None, *, by_hand: bool) -> None:
    user, model = writer.user, parameters.model if parameters else SchedulerName.FSRS_6
    _check_pin(user, model)
    if user.scheduler:  # The learner's pinned model must match the model that schedules the cards.
        writer.assign(user, scheduler=model)
    if parameters != user.active_parameters:
        remember_intervals(writer)
    activate(writer, parameters, by_hand=by_hand)
    start_job(user, "replay")


def paste_weights(user: User, text: str, preset: Preset | None, now_ms: int) -> ParameterSet:
    """Store pasted FSRS weights, and use them for `preset`, or for all decks if `preset` is None.

    The weights are marked as trained up to now, because they may have been fitted on every review so far.
    """
    pasted = ParameterSet(
        owner=user,
        weights={SchedulerName.FSRS_6: parse_weights(text)},
        origin=ParameterSet.Origin.PASTED,
        trained_through_ms=now_ms,
    )
    with writing(user) as writer:
        _check_pin(writer.user, SchedulerName.FSRS_6)
        latest = ParameterSet.objects.owned_by(user).order_by("pk").last()
        if latest and (latest.origin, latest.weights) == (pasted.origin, pasted.weights):
            pasted = latest  # The same weights were pasted again.
        else:
            writer.create(pasted)
        pin_to_preset(user, preset, pasted) if preset else go_back_to(user, pasted)
    return pasted


def pin_to_preset(user: User, preset: Preset, parameters: ParameterSet | None) -> None:
    with writing(user) as writer:
        writer.assign(preset, pinned_parameters=parameters)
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
            "weights", f"Anki’s weights are 17, 19 or 21 numbers, but you gave {len(numbers)}.{hint}"
        )
    version = {17: Fsrs45, 19: Fsrs5, 21: Fsrs6}[len(numbers)]
    for index, (number, bounds) in enumerate(zip(numbers, version.weights, strict=True)):
        if not bounds.lowest <= number <= bounds.highest:
            raise InvalidInput(
                "weights",
                f"Number {index + 1} is {number:g}, "
                f"but it must be between {bounds.lowest:g} and {bounds.highest:g}.",
            )
    return list(Fsrs6.from_any_version(numbers).w)


def _check_pin(user: User, wanted: str) -> None:
    if (pin := pinned_model(user)).by_admin and wanted != pin.name:
        raise Conflict(
            f"An admin chose the memory model {SchedulerName(pin.name).title_text} for you, "
            "so you cannot make this change."
        )
