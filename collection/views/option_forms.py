import calendar
from typing import Any

from django import forms

from collection.editing.presets import OPTIONS, labelled_presets
from core.collection_rules.decks import with_subdecks
from core.models import Deck, Preset
from core.web.form_fields import PercentField, StepsField

_LOADS = [(1.0, "Normal"), (0.5, "Reduced"), (0.0, "Minimum")]
_WEEKDAYS = tuple(day.lower() for day in calendar.day_name)


def _limit(label: str, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=10**9, **options)


class DeckForm(forms.Form):
    name = forms.CharField()
    parent = forms.ChoiceField(label="Inside", required=False)
    mode = forms.ChoiceField(
        label="Kind",
        choices=[("graded", "Graded"), ("reading", "Reading: opened, never graded")],
        required=False,
    )
    preset = forms.ModelChoiceField(Preset.objects.none(), empty_label=None)
    preset_below = forms.BooleanField(label="Give its subdecks this preset too", required=False)
    new_per_day = _limit("New cards a day", required=False)
    reviews_per_day = _limit("Reviews a day", required=False)
    desired_retention = PercentField(label="Desired retention (%)", required=False)

    def __init__(self, deck: Deck, data: Any = None) -> None:
        parent, _, name = deck.name.rpartition("::")
        super().__init__(
            data, prefix="deck", initial=forms.model_to_dict(deck) | {"name": name, "parent": parent}
        )
        others = Deck.objects.owned_by(deck.owner).live().exclude(pk__in=with_subdecks(deck))
        names = [each.name for each in sorted(others, key=lambda each: each.folded_path)]
        self.fields["parent"].choices = [("", "No other deck"), *zip(names, names, strict=True)]  # type: ignore[attr-defined]
        self.fields["preset"].queryset = Preset.objects.owned_by(deck.owner)  # type: ignore[attr-defined]
        self.fields["preset"].widget.choices = [
            (each.pk, label) for each, label in labelled_presets(deck.owner)
        ]
        for name in ("new_per_day", "reviews_per_day", "desired_retention"):
            self.fields[name].widget.attrs["placeholder"] = "As in the preset"

    @property
    def changes(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        data["name"] = f"{data.pop('parent')}::{data['name']}"
        return data | {"mode": data["mode"] or self.initial["mode"]}


class PresetForm(forms.ModelForm[Preset]):
    SECTIONS = {
        "Daily limits": ("new_per_day", "reviews_per_day"),
        "Intervals": ("learn_steps_s", "relearn_steps_s", "desired_retention", "max_interval_days"),
        "Order": ("new_gathering", "new_sorting", "review_order", "new_mix", "day_learning_mix"),
        "Cards of the same note": ("bury_new", "bury_reviews", "bury_day_learning"),
        "Leeches": ("leech_threshold", "leech_suspends"),
        "Your model": ("ignore_reviews_before",),
        "Easy days": _WEEKDAYS,
        "Other": ("answer_cap_s", "show_timer", "autoplay", "replay_question", "new_in_random_position"),
    }

    name = forms.CharField(label="Name of the preset")
    new_per_day, reviews_per_day = _limit("New cards a day"), _limit("Reviews a day")
    leech_threshold = _limit("Lapses that make a leech", help_text="Its note is tagged. 0 turns this off.")
    learn_steps_s = StepsField(
        label="Learning steps", required=False, help_text="Such as 1m 10m. Empty leaves it to the model."
    )
    relearn_steps_s = StepsField(label="Relearning steps", required=False)
    desired_retention = PercentField(
        label="Desired retention (%)", required=False, help_text="Empty follows the admin’s."
    )

    class Meta:
        model = Preset
        fields = [name for name in OPTIONS if name != "easy_days"]
        widgets = {"ignore_reviews_before": forms.DateInput({"type": "date"}, format="%Y-%m-%d")}
        labels = {
            "max_interval_days": "Longest interval (days)",
            "new_gathering": "Pick new cards",
            "new_sorting": "Then sort them",
            "review_order": "Order of reviews",
            "new_mix": "Show new cards",
            "day_learning_mix": "Show steps of a day or more",
            "bury_new": "Bury new siblings until tomorrow",
            "bury_reviews": "Bury review siblings",
            "bury_day_learning": "Bury siblings in steps of a day or more",
            "leech_suspends": "Also suspend leeches",
            "answer_cap_s": "Seconds that an answer counts at most",
            "show_timer": "Show a timer",
            "autoplay": "Play sounds by themselves",
            "replay_question": "Replay the question’s sound with the answer’s",
            "new_in_random_position": "Add notes at a random position",
        }

    def __init__(self, preset: Preset, data: Any = None) -> None:
        super().__init__(data, instance=preset)
        for name, load in zip(_WEEKDAYS, preset.easy_days, strict=True):
            self.fields[name] = forms.TypedChoiceField(
                choices=_LOADS, coerce=float, initial=round(2 * load) / 2
            )

    def carried_over_to(self, preset: Preset) -> "PresetForm":
        """Return a form with the values of `preset`, except for the options that this form changes."""
        values = {field.name: field.value() for field in PresetForm(preset)}
        changed = {name: self[name].value() for name in self.changed_data if name != "name"}
        return PresetForm(preset, values | changed)

    @property
    def sections(self) -> dict[str, list[forms.BoundField]]:
        return {title: [self[name] for name in names] for title, names in self.SECTIONS.items()}

    @property
    def changes(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        week = [data.pop(name) for name in _WEEKDAYS]
        return data | {"easy_days": week}
