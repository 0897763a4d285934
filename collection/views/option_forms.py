import calendar
from typing import Any, cast

from django import forms

from collection.editing.presets import OPTIONS, labelled_presets
from core.collection_rules.decks import with_subdecks
from core.models import Deck, Preset
from core.web.form_fields import PercentField, StepsField

_LOADS = [(1.0, "Normal"), (0.5, "Fewer"), (0.0, "Fewest")]
_WEEKDAYS = tuple(day.lower() for day in calendar.day_name)
# These replace the labels of the model's choices, which cannot change without a migration.
_CHOICE_LABELS: dict[str, dict[int, str]] = {
    "new_gathering": {
        Preset.NewGathering.POSITION: "From the start of the list",
        Preset.NewGathering.POSITION_DESCENDING: "From the end of the list",
    },
    "new_sorting": {
        Preset.NewSorting.TEMPLATE: "By type of card",
        Preset.NewSorting.AS_GATHERED: "As they were picked",
        Preset.NewSorting.TEMPLATE_THEN_RANDOM: "By type of card, then random",
    },
    "review_order": {
        Preset.ReviewOrder.LOWEST_RECALL: "Most likely forgotten first",
        Preset.ReviewOrder.HIGHEST_RECALL: "Most likely remembered first",
    },
}


def _limit(label: str, **options: Any) -> forms.IntegerField:
    return forms.IntegerField(label=label, min_value=0, max_value=10**9, **options)


class DeckForm(forms.Form):
    name = forms.CharField()
    parent = forms.ChoiceField(label="Inside the deck", required=False)
    mode = forms.ChoiceField(
        label="Kind of deck",
        choices=[("graded", "Normal: you are tested"), ("reading", "Reading: you only read")],
        required=False,
    )
    preset = forms.ModelChoiceField(Preset.objects.none(), empty_label=None)
    preset_below = forms.BooleanField(
        label="Also use this preset for all decks within this one", required=False
    )
    new_per_day = _limit("New cards a day", required=False)
    reviews_per_day = _limit("Reviews a day", required=False)
    desired_retention = PercentField(label="Target (%)", required=False)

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
        for name in ("new_per_day", "reviews_per_day"):
            self.fields[name].widget.attrs["placeholder"] = f"{getattr(deck.preset, name)}, as in the preset"
        self.fields["desired_retention"].widget.attrs["placeholder"] = "As in the preset"

    @property
    def changes(self) -> dict[str, Any]:
        data = dict(self.cleaned_data)
        data["name"] = f"{data.pop('parent')}::{data['name']}"
        return data | {"mode": data["mode"] or self.initial["mode"]}


class PresetForm(forms.ModelForm[Preset]):
    SECTIONS = {
        "Daily limits": ("new_per_day", "reviews_per_day"),
        "When cards come back": (
            "learn_steps_s",
            "relearn_steps_s",
            "desired_retention",
            "max_interval_days",
        ),
        "Order of cards": ("new_gathering", "new_sorting", "review_order", "new_mix", "day_learning_mix"),
        "Cards of the same note": ("bury_new", "bury_reviews", "bury_day_learning"),
        "Cards that you often forget": ("leech_threshold", "leech_suspends"),
        "Tuning": ("ignore_reviews_before",),
        "Reviews on each day of the week": _WEEKDAYS,
        "Other": ("answer_cap_s", "show_timer", "autoplay", "replay_question", "new_in_random_position"),
    }

    name = forms.CharField(label="Name of the preset")
    new_per_day, reviews_per_day = _limit("New cards a day"), _limit("Reviews a day")
    leech_threshold = _limit(
        "Times forgotten before a card is marked",
        help_text="It gets the tag “leech”. 0 turns this off.",
    )
    learn_steps_s = StepsField(
        label="Learning steps",
        required=False,
        help_text="With 1m 10m, a new card comes back after 1 minute, then after 10. "
        "Leave this empty to let srsweb choose.",
    )
    relearn_steps_s = StepsField(
        label="Relearning steps", required=False, help_text="The same, for a card that you forgot."
    )
    desired_retention = PercentField(
        label="Target (%)",
        required=False,
        help_text="Leave this empty to use the target of your site or group.",
    )

    class Meta:
        model = Preset
        fields = [name for name in OPTIONS if name != "easy_days"]
        widgets = {"ignore_reviews_before": forms.DateInput({"type": "date"}, format="%Y-%m-%d")}
        labels = {
            "max_interval_days": "Longest interval between reviews (days)",
            "new_gathering": "Pick new cards",
            "new_sorting": "Then sort them",
            "review_order": "Order of reviews",
            "new_mix": "Show new cards",
            "day_learning_mix": "Show learning cards from earlier days",
            "bury_new": "After I answer a card, bury its note’s new cards (hide them until tomorrow)",
            "bury_reviews": "Bury its note’s cards that are due for review",
            "bury_day_learning": "Bury its note’s learning cards from earlier days",
            "leech_suspends": "Also suspend it (hide it until I bring it back)",
            "answer_cap_s": "Most seconds to count for one answer",
            "show_timer": "Show a timer",
            "autoplay": "Play sounds automatically",
            "replay_question": "When I replay the answer’s sound, play the question’s too",
            "new_in_random_position": "Put the cards that I add at a random place among the new cards",
            "ignore_reviews_before": "Leave out cards that I first studied before",
        }
        help_texts = {
            "bury_new": "One note can make several cards, such as one for each direction of a word.",
            "ignore_reviews_before": "Your schedule is not tuned to your answers to these cards.",
        }

    def __init__(self, preset: Preset, data: Any = None) -> None:
        super().__init__(data, instance=preset)
        for name, labels in _CHOICE_LABELS.items():
            field = cast(forms.ChoiceField, self.fields[name])
            field.choices = [(value, labels.get(value, label)) for value, label in field.widget.choices]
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
