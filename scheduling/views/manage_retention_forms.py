from typing import Any

from django import forms

from core.web.form_fields import PercentField
from scheduling.retention.changing import MAX_REASON, MAX_SPREAD_DAYS


class BoundsForm(forms.Form):
    minimum = PercentField(label="Lowest allowed (%)")
    maximum = PercentField(label="Highest allowed (%)")


class ApplyingForm(forms.Form):
    """How a change is applied. Removing a value needs only these fields."""

    reschedules = forms.BooleanField(required=False, label="Also reschedule the cards that are in review")
    spread_days = forms.IntegerField(
        label="Days over which to spread cards that become due",
        min_value=1,
        max_value=MAX_SPREAD_DAYS,
        initial=14,
        required=False,
    )
    reason = forms.CharField(label="Reason, for the log", max_length=MAX_REASON, required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not data.pop("reschedules"):
            data["spread_days"] = None
        elif data.get("spread_days", 1) is None:
            self.add_error("spread_days", "Give a number of days.")
        return data


class RuleForm(ApplyingForm):
    value = PercentField(label="Desired retention (%)")
    locked = forms.BooleanField(
        required=False,
        label="Lock it: learners cannot choose their own",
        help_text="An admin’s lock comes before a manager’s. Then a learner’s comes first, then a group’s, "
        "then the site’s.",
    )


class SiteRuleForm(RuleForm, BoundsForm):
    pass
