"""Works out, for the data of release 0.1.0, what each result was derived from and who chose the weights."""

from typing import Any

from django.db import migrations
from django.db.models import F, Q

STALE = -1  # This is below every revision.


def convert(apps: Any, editor: object) -> None:
    for user in apps.get_model("core", "User").objects.select_related("active_parameters"):
        sets = apps.get_model("core", "ParameterSet").objects.filter(owner=user).order_by("pk")
        imports = apps.get_model("core", "Import").objects.filter(owner=user, job__result__reviews__gt=0)
        for each in sets.filter(origin="fitted"):
            seen = imports.filter(job__finished_at__lte=each.created_at).exclude(
                undone_at__lte=each.created_at
            )
            each.last_import = seen.order_by("job").last()
            each.save(update_fields=["last_import"])

        fit = None
        for fit in apps.get_model("scheduling", "Fit").objects.filter(owner=user).order_by("pk"):
            if fit.adopted and fit.scores and fit.scores["log_loss"] <= fit.scores["default_log_loss"]:
                fit.parameters = sets.filter(origin="fitted", created_at__lte=fit.finished_at).last()
            if imports.filter(Q(job__finished_at__gt=fit.finished_at) | Q(undone_at__gt=fit.finished_at)):
                fit.built_revision = STALE
            fit.save()

        backtests = apps.get_model("scheduling", "Backtest").objects.filter(learner=user)
        backtests.update(built_revision=fit.built_revision if fit else STALE)
        if fit and fit.parameters:
            backtests.filter(fitted=True).update(parameters=fit.parameters)
        else:
            backtests.filter(fitted=True).update(built_revision=STALE)
        _keep_weights_chosen_by_hand(apps, user, fit)


def _keep_weights_chosen_by_hand(apps: Any, user: Any, last_fit: Any) -> None:
    active = user.active_parameters
    is_pasted = active and (active.origin, active.model) == ("pasted", "fsrs-6")
    is_changed = last_fit and last_fit.is_outdated and last_fit.parameters != active
    if is_pasted or (is_changed and last_fit.parameters):
        user.weights_chosen_by_hand = True
        user.save(update_fields=["weights_chosen_by_hand"])
        if is_changed:
            feed = apps.get_model("core", "ChangeFeed").objects.filter(learner=user)
            feed.update(revision=F("revision") + 1, weights_revision=F("revision") + 1)


class Migration(migrations.Migration):
    dependencies = [("scheduling", "0008_what_results_were_derived_from")]

    operations = [migrations.RunPython(convert)]
