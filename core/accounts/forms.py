from typing import Any

from django import forms
from django.contrib.auth.forms import BaseUserCreationForm, SetPasswordForm

from core.accounts.services import machine_zone
from core.models import ApiToken, User
from core.models.users import zone_names


def _zone_field(browser_zone_mode: str) -> forms.ChoiceField:
    """Return a time zone field.

    If `browser_zone_mode` is "offer", the page suggests the browser's time zone. If it is "preselect", the
    page selects that zone.
    """
    return forms.ChoiceField(
        label="Time zone",
        choices=lambda: [(name, name.replace("_", " ")) for name in zone_names()],
        initial=machine_zone,
        widget=forms.Select(attrs={"data-browser-zone": browser_zone_mode}),
    )


class CalendarForm(forms.Form):
    timezone = _zone_field("offer")
    rollover_hour = forms.TypedChoiceField(
        label="A new study day starts at",
        coerce=int,
        choices=[(hour, f"{hour:02}:00") for hour in range(24)],
        initial=4,
        help_text="Answers before this hour count for the day before. Anki uses 04:00 unless you change it.",
    )

    @staticmethod
    def initial_for(user: User) -> dict[str, Any]:
        return {"timezone": user.timezone, "rollover_hour": user.rollover_hour}


class StudyOptionsForm(forms.ModelForm[User]):
    class Meta:
        model = User
        fields = User.STUDY_OPTIONS
        labels = {
            "two_buttons": "Show only two answer buttons, Again and Good",
            "balances_load": "Even out the number of reviews from day to day",
            "new_ignores_review_limit": "Show new cards even after I reach the daily limit of reviews",
            "parent_limits_apply": "When I study a deck inside another, use the outer deck’s limits too",
            "learn_ahead_minutes": "Show learning cards up to this many minutes early",
        }
        help_texts = {
            "two_buttons": "",
            "parent_limits_apply": "",
            "learn_ahead_minutes": "This happens only when you have nothing else left to study.",
        }


class NewAccountForm(BaseUserCreationForm[User]):
    timezone = _zone_field("preselect")

    class Meta:
        model = User
        fields = ["username"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["password1"].help_text = "At least 8 characters."
        self.fields["password2"].help_text = ""
        if self.is_bound:  # The page must not replace the zone that was submitted.
            self.fields["timezone"].widget.attrs["data-browser-zone"] = "offer"


class TokenForm(forms.Form):
    name = forms.CharField(label="Name of a new token", max_length=100)

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        self._user = user

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        if ApiToken.objects.owned_by(self._user).filter(name=name).exists():
            raise forms.ValidationError("You already have a token with this name. Choose another name.")
        return name


def with_short_help(form: "SetPasswordForm[User]") -> "SetPasswordForm[User]":
    form.fields["new_password1"].help_text = "At least 8 characters."
    form.fields["new_password2"].help_text = ""
    return form
