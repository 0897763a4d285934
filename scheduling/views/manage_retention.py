"""Serves the page on which admins and group managers set the desired retention."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST
from django_htmx.http import trigger_client_event

from core.accounts.groups import check_manages_something
from core.basics.days import now_ms
from core.basics.errors import Conflict, InvalidInput
from core.models import Group, User
from core.text.plain import percent
from core.web.requests import row_from_query, user_of
from scheduling.forecasts.charts import minutes_by_retention
from scheduling.forecasts.costs import refresh_forecasts
from scheduling.forecasts.setting_effects import effects_on
from scheduling.models import RetentionChange
from scheduling.retention.changing import (
    change_retention,
    changes_seen_by,
    check_permission,
    revert_change,
)
from scheduling.retention.locks import is_locked_against
from scheduling.retention.policy import (
    LearnerChoice,
    Scope,
    columns_of,
    learners_in,
    policy_of,
    setting_of,
    site_setting,
)
from scheduling.views.manage_retention_forms import ApplyingForm, BoundsForm, RuleForm, SiteRuleForm

_LOCKED, _NOT_LOCKED = "If learners cannot choose", "If learners can choose"


def manage_retention_page(request: HttpRequest) -> HttpResponse:
    scope, actor, site = _scope_of(request), user_of(request), site_setting()
    setting = setting_of(scope)
    otherwise = policy_of(scope).in_force(LearnerChoice()) if isinstance(scope, User) else site
    initial = setting._asdict() if setting else {"value": otherwise.value}
    form = (RuleForm if scope else SiteRuleForm)(request.POST or None, initial=initial)
    removes = bool(scope) and "remove" in request.POST
    checked = ApplyingForm(request.POST) if removes else form
    if checked.is_valid():
        how = {name: checked.cleaned_data.pop(name) for name in ("reason", "spread_days")}
        changes = {"value": None} if removes else checked.cleaned_data
        try:
            change = change_retention(actor, scope, changes, now_ms=now_ms(), **how)
        except InvalidInput as error:
            form.add_error(error.field, str(error))
        except Conflict as error:
            form.add_error(None, str(error))
        else:
            messages.success(request, _confirmation_message(change, reschedules=bool(how["spread_days"])))
            return redirect(request.get_full_path())
    log = changes_seen_by(actor).filter(**columns_of(scope) if scope else {})
    log = log.annotate(undone_by=Count("moves", filter=Q(moves__undone=True)))
    context = {
        "scope": scope,
        "learner": scope if isinstance(scope, User) else None,
        "query": _query_of(scope),
        "setting": setting,
        "site": site,
        "form": form,
        "is_read_only": is_locked_against(actor, setting),
        "page": Paginator(log, 20).get_page(request.GET.get("page")),
    }
    return render(request, "manage/retention.html", context)


def effect_fragment(request: HttpRequest) -> HttpResponse:
    """Render the predicted effect of every slider position, so that moving the slider needs no request."""
    scope, bounds, typed = _scope_of(request), site_setting(), BoundsForm(request.GET)
    if scope is None and typed.is_valid():
        bounds = bounds._replace(**typed.cleaned_data)
    bounds = bounds._replace(locked_by_manager=not user_of(request).is_admin)
    context = {"query": _query_of(scope), "pending": len(refresh_forecasts(learners_in(scope), now_ms()))}
    if "progress" in request.GET:
        response = render(request, "manage/simulating.html", context)
        return response if context["pending"] else trigger_client_event(response, "simulated")
    effects, lines = effects_on(scope, bounds), dict[str, dict[float, float]]()
    for each in effects.positions if effects else ():
        lines.setdefault(_LOCKED if each.setting.locked else _NOT_LOCKED, {})[each.setting.value] = (
            each.mean.minutes
        )
    if lines.get(_LOCKED) == lines.get(_NOT_LOCKED):
        lines.pop(_LOCKED, None)
    return render(
        request, "manage/effect.html", context | {"effects": effects, "figure": minutes_by_retention(lines)}
    )


@require_POST
def revert_setting(request: HttpRequest, change: int) -> HttpResponse:
    actor = user_of(request)
    found = get_object_or_404(changes_seen_by(actor), pk=change)
    try:
        reverted = revert_change(actor, found.pk, now_ms=now_ms())
        is_repeated = found.reverted_ms is not None
        messages.success(
            request, "That change was undone already." if is_repeated else _revert_message(reverted)
        )
    except Conflict as error:
        messages.error(request, str(error))
    return redirect(f"{reverse('manage-retention')}?{_query_of(found.group or found.learner)}")


def _scope_of(request: HttpRequest) -> Scope:
    check_manages_something(actor := user_of(request))
    scope = row_from_query(request, "group", Group.objects.all()) or row_from_query(
        request, "learner", User.objects.all()
    )
    check_permission(actor, scope)
    return scope


def _query_of(scope: Scope) -> str:
    return "".join(f"{name}={row.pk}" for name, row in columns_of(scope).items() if row)


def _confirmation_message(change: RetentionChange | None, *, reschedules: bool) -> str:
    if change is None:
        return "That is the setting already, so nothing changed."
    done = "Saved." if change.after else "Removed."
    if change.spread_days:
        return f"{done} The due dates are being moved."
    is_for_site = not (change.group or change.learner)
    if change.after and not change.after["locked"] and not is_for_site and site_setting().locked:
        return f"{done} It has no effect while the site’s target is locked."
    if reschedules:
        return f"{done} No deck follows this target, so no due date moves."
    return f"{done} It applies to each card from the next time that it is answered."


def _revert_message(change: RetentionChange) -> str:
    if change.before is None:
        setting = "The change is undone, so no target is set here."
    else:
        value = percent(change.before["value"]) + (", locked" if change.before["locked"] else "")
        if change.before == change.after:
            setting = f"That change only moved due dates, so the target stays at {value}."
        else:
            setting = f"The change is undone. The target is now {value}."
    if change.moves.filter(parts__isnull=False).exists():
        return f"{setting} Cards get their due dates back, unless they were answered meanwhile."
    return f"{setting} No due date moves."
