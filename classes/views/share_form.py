from typing import Any

from django import forms

from classes.models import Share, SharedDeck
from classes.publishing.preview import deck_names
from classes.sharing import MAX_NEW_PER_DAY
from core.models import Group
from core.web.form_fields import DayField, PercentField

_MAX_RELEASE_FIELDS = 300  # Django refuses a form with more than 1,000 fields.
_RELEASE = "release-"


class ShareForm(forms.Form):
    """The settings of a share, with a day of release for each subdeck."""

    new_per_day = forms.IntegerField(
        label="New cards a day",
        required=False,
        min_value=0,
        max_value=MAX_NEW_PER_DAY,
        help_text="If you leave this empty, each pupil’s own limit applies. That is 20 at first.",
    )
    exam_day = DayField(
        label="Day of the exam (optional)", required=False, help_text="Each pupil gets a plan for that day."
    )
    exam_goal = PercentField(
        label="Goal for the exam (%)", help_text="How much of the deck they should remember on the day."
    )

    def __init__(self, data: Any, share: Share, decks: list[SharedDeck], other_classes: list[Group]) -> None:
        initial = {name: getattr(share, name) for name in self.base_fields}
        super().__init__(
            data, initial=initial | {f"{_RELEASE}{origin}": day for origin, day in share.releases.items()}
        )
        self._stored_releases = share.releases
        names = list(deck_names({deck.origin: deck for deck in decks}).items())[1:]
        nearest = {
            origin for origin, _ in sorted(names, key=lambda pair: pair[1].count(" › "))[:_MAX_RELEASE_FIELDS]
        }
        for origin, name in names:
            if origin in nearest:
                self.fields[f"{_RELEASE}{origin}"] = DayField(label=name, required=False)
        if other_classes:
            self.fields["also"] = forms.TypedMultipleChoiceField(
                label="Also hand it out to",
                required=False,
                choices=[(group.pk, group.name) for group in other_classes],
                coerce=lambda pk: next(group for group in other_classes if str(group.pk) == pk),
                widget=forms.CheckboxSelectMultiple,
            )

    @property
    def release_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name.startswith(_RELEASE)]

    @property
    def has_releases(self) -> bool:
        return any(field.value() for field in self.release_fields)

    @property
    def settings(self) -> dict[str, Any]:
        """The arguments for `hand_out` and `change_settings`."""
        entered = {
            field.name.removeprefix(_RELEASE): self.cleaned_data[field.name] for field in self.release_fields
        }
        releases = {
            origin: day for origin, day in (self._stored_releases | entered).items() if day is not None
        }
        return {name: self.cleaned_data[name] for name in self.base_fields} | {"releases": releases}

    def add_error(self, field: str | None, error: Any) -> None:
        super().add_error(field if field in self.fields else None, error)
