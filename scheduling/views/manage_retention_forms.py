from typing import Any

from django import forms

from core.web.form_fields import PercentField
from scheduling.retention.changing import MAX_REASON, MAX_SPREAD_DAYS


class BoundsForm(forms.Form):
    minimum = PercentField(label="Lowest target allowed (%)")
    maximum = PercentField(label="Highest target allowed (%)")


class ApplyingForm(forms.Form):
    """How a change is applied. Removing a value needs only these fields."""

    reschedules = forms.BooleanField(required=False, label="Also move due dates now to match this target")
    spread_days = forms.IntegerField(
        label="Spread the extra reviews over this many days",
        min_value=1,
        max_value=MAX_SPREAD_DAYS,
        initial=14,
        required=False,
    )
    reason = forms.CharField(label="Reason (optional)", max_length=MAX_REASON, required=False)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        if not data.pop("reschedules"):
            data["spread_days"] = None
        elif data.get("spread_days", 1) is None:
            self.add_error("spread_days", "Give a number of days.")
        return data


class RuleForm(ApplyingForm):
    value = PercentField(label="Target (%)")
    locked = forms.BooleanField(
        required=False,
        label="Learners cannot choose their own target",
        help_text="This locks the target. It replaces any target that learners have set for their decks.",
    )


class SiteRuleForm(RuleForm, BoundsForm):
    pass
