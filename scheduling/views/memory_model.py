"""Serves the pages for the last fit's report and the choice of model and weights."""

from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from core.basics.days import now_ms
from core.basics.errors import Conflict, InvalidInput
from core.change_feed.changes import feed_of
from core.jobs.queueing import start_job
from core.models import Job, ParameterSet, Preset, User
from core.models.users import SCHEDULER_CHOICES
from core.text.plain import counted
from core.vocabulary import SchedulerName
from core.web.requests import admin_only, row_with_id, user_of
from scheduling.card_state.memory_columns import model_in_use
from scheduling.fitting import parameter_sets
from scheduling.fitting.history_changes import ignore_in_fits
from scheduling.fitting.reports import last_fit, waiting_fit
from scheduling.fitting.usual_intervals import compared, latest_change
from scheduling.models import Fit

_SETS_SHOWN = 30


class ChoiceForm(forms.Form):
    scheduler = forms.ChoiceField(
        label="Memory model",
        choices=SCHEDULER_CHOICES,
        required=False,
        help_text="Automatic switches only when another model predicts your answers better. "
        "If you choose a different model here, it replaces any weights that you chose by hand.",
    )
    fits_nightly = forms.BooleanField(
        label="Tune again at night, whenever I have enough new answers", required=False
    )


class IgnoringForm(forms.Form):
    ignore_reviews_before = forms.DateField(
        label="Cards that I first studied before",
        required=False,
        widget=forms.DateInput({"type": "date"}, format="%Y-%m-%d"),
        help_text="Use this if you once used the answer buttons differently. "
        "A card that you reset after that day is not left out.",
    )
    ignored_search = forms.CharField(
        label="Cards that match this search",
        required=False,
        max_length=1000,
        help_text="For example deck:Trivia, or is:suspended. The search runs again before each tuning.",
    )


class PasteForm(forms.Form):
    weights = forms.CharField(
        label="Weights from Anki",
        help_text="Anki calls them FSRS parameters.",
        widget=forms.Textarea({"rows": 2, "class": "code"}),
    )
    preset = forms.ModelChoiceField(
        Preset.objects.none(), label="Use them for", required=False, empty_label="All decks"
    )

    def __init__(self, request: HttpRequest, data: Any = None) -> None:
        super().__init__(data)
        self.fields["preset"].queryset = Preset.objects.owned_by(user_of(request)).order_by("name")  # type: ignore[attr-defined]


def model_page(request: HttpRequest) -> HttpResponse:
    """Show the page, or handle the submitted form, which the POST field `save` identifies."""
    actions = {
        "fit": _fit,
        "choice": _choose,
        "ignore": _ignore,
        "back": _go_back,
        "end": _end_choice,
        "paste": _paste,
        "unpin": _unpin,
    }
    try:
        return actions.get(request.POST.get("save", ""), _page)(request)
    except Conflict as error:
        messages.error(request, str(error))
        return redirect("model")


def _page(request: HttpRequest, **overrides: Any) -> HttpResponse:
    user = user_of(request)
    jobs, pin = Job.objects.owned_by(user).order_by("-pk"), parameter_sets.pinned_model(user)
    last_job = jobs.filter(kind="optimize").first()
    has_stopped = last_job and last_job.status in (Job.Status.FAILED, Job.Status.CANCELLED)
    presets = Preset.objects.owned_by(user).select_related("pinned_parameters", "imported_parameters")
    active, waiting = user.active_parameters, waiting_fit(user)
    context = _fit_report(user) | {
        "job": jobs.unfinished().filter(kind__in=["optimize", "replay"]).last(),
        "stopped_job": has_stopped and last_job,
        "waiting_fit": waiting,
        "intervals": (intervals := latest_change(user)),
        "waiting_intervals": waiting
        and waiting.parameters
        and compared(
            {row.path: row.after for row in intervals}, waiting.parameters.scores.get("intervals", {})
        ),
        "ignoring_form": IgnoringForm(
            initial={name: getattr(user, name) for name in IgnoringForm.base_fields}
        ),
        "title": SchedulerName(model_in_use(user)).title_text,
        "history_is_gone": active and active.last_import and active.last_import.undone_at,
        "pinned_by_admin": pin.by_admin and SchedulerName(pin.name).title_text,
        "choice_form": ChoiceForm(initial={"scheduler": user.scheduler, "fits_nightly": user.fits_nightly}),
        "paste_form": PasteForm(request),
        "sets": _sets_shown(user),
        "presets": presets,
        "pinned_presets": [preset for preset in presets if preset.pinned_parameters],
        "ignoring_presets": [preset for preset in presets if preset.ignore_reviews_before],
        "for_anki": parameter_sets.own_weights(user)["fsrs6_parameters"],
    }
    return render(request, "model.html", context | overrides)


def _fit_report(user: User) -> dict[str, Any]:
    if (fit := last_fit(user)) is None:
        return {}
    feed, active = feed_of(user), user.active_parameters
    model_used = active.model if active and active == fit.parameters else None
    return {
        "fit": fit,
        "history_has_changed": fit.history_has_changed(feed),
        "is_stale": fit.is_stale(feed),
        "compared_models": [
            (SchedulerName(name).title_text, loss, name == model_used)
            for name, loss in fit.scores.get("models", {}).items()
        ],
    }


def _sets_shown(user: User) -> list[ParameterSet]:
    """Return the newest sets and the one in use. A fitted set has the same date as its fit's report."""
    reports = Fit.objects.filter(parameters=OuterRef("pk")).order_by("-pk")
    sets = parameter_sets.available_sets(user).exclude(origin=ParameterSet.Origin.IMPORTED)
    dated = sets.annotate(date=Coalesce(Subquery(reports.values("finished_at")[:1]), "created_at"))
    return list(dict.fromkeys([*dated[:_SETS_SHOWN], *dated.filter(pk=user.active_parameters_id or 0)]))


def _fit(request: HttpRequest) -> HttpResponse:
    start_job(user_of(request), "optimize")
    return redirect("model")


def _choose(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), ChoiceForm(request.POST)
    if not form.is_valid():
        return _page(request, choice_form=form)
    scheduler = form.cleaned_data["scheduler"] if "scheduler" in request.POST else user.scheduler
    parameter_sets.choose_model(user, scheduler=scheduler, fits_nightly=form.cleaned_data["fits_nightly"])
    messages.success(request, "Saved.")
    return redirect("model")


def _ignore(request: HttpRequest) -> HttpResponse:
    if not (form := IgnoringForm(request.POST)).is_valid():
        return _page(request, ignoring_form=form)
    user, search = user_of(request), form.cleaned_data["ignored_search"]
    try:
        matches = ignore_in_fits(user, before=form.cleaned_data["ignore_reviews_before"], search=search)
    except InvalidInput as error:
        form.add_error("ignored_search", str(error))
        return _page(request, ignoring_form=form)
    found = f" The search matches {counted(matches, 'card')}." * bool(search)
    messages.success(request, f"Saved.{found}" + " Press “Tune now” to use it." * (not user.fits_nightly))
    return redirect("model")


def _go_back(request: HttpRequest) -> HttpResponse:
    user, pk = user_of(request), request.POST.get("set", "")
    chosen = row_with_id(parameter_sets.available_sets(user), pk) if pk.isdecimal() else None
    parameter_sets.go_back_to(user, chosen)
    return _changed(request)


def _end_choice(request: HttpRequest) -> HttpResponse:
    parameter_sets.end_choice(user_of(request))
    messages.success(request, "Tuning chooses your settings again. No due date has moved.")
    return redirect("model")


def _paste(request: HttpRequest) -> HttpResponse:
    if (form := PasteForm(request, request.POST)).is_valid():
        try:
            parameter_sets.paste_weights(
                user_of(request), form.cleaned_data["weights"], form.cleaned_data["preset"], now_ms()
            )
            return _changed(request)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    return _page(request, paste_form=form)


def _unpin(request: HttpRequest) -> HttpResponse:
    user, pk = user_of(request), request.POST.get("preset", "")
    parameter_sets.pin_to_preset(user, row_with_id(Preset.objects.owned_by(user), pk), None)
    return _changed(request)


def _changed(request: HttpRequest) -> HttpResponse:
    messages.success(request, "Your settings are changed. No due date has moved.")
    return redirect("model")


@require_POST
@admin_only
def pin_for_site(request: HttpRequest) -> HttpResponse:
    if (form := ChoiceForm(request.POST)).is_valid():
        parameter_sets.pin_for_site(form.cleaned_data["scheduler"])
        messages.success(
            request, "Saved. Each learner’s schedule will now be tuned again, and then your choice applies."
        )
    return redirect("manage-models")
