from typing import Any

from django import forms

from core.models import Deck, User
from core.search.query import literal_term
from core.web.form_fields import DayField, PercentField
from scheduling.models import MAX_EXAM_NAME, MAX_EXAM_SEARCH
from scheduling.plans.backlog import MAX_MINUTES


class PlanForm(forms.Form):
    def __init__(self, user: User, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(data, initial=initial)

    @property
    def options(self) -> dict[str, Any]:
        """The arguments for `propose_plan`."""
        return self.cleaned_data


class DeckChoices(forms.ModelMultipleChoiceField[Deck]):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, deck: Deck) -> str:
        return " › ".join(deck.path)


class ExamForm(PlanForm):
    name = forms.CharField(label="Name (optional)", required=False, max_length=MAX_EXAM_NAME)
    day = DayField(label="Day of the exam")
    deck = DeckChoices(Deck.objects.none(), label="Which decks?", required=False)
    tags = forms.CharField(
        label="Only cards with one of these tags (optional)",
        required=False,
        help_text="Put a space between tags.",
    )
    recall = PercentField(
        label="Goal for that day (%)", initial=0.95, help_text="How much of it you want to remember."
    )
    q = forms.CharField(
        label="Only cards that match this search",
        required=False,
        max_length=MAX_EXAM_SEARCH,
        help_text="Any search that works in Browse.",
    )

    def __init__(self, user: User, data: Any, initial: dict[str, Any]) -> None:
        super().__init__(user, data, initial)
        decks = Deck.objects.owned_by(user).live().graded().order_by("folded_name")
        self.fields["deck"].queryset = decks  # type: ignore[attr-defined]

    @property
    def options(self) -> dict[str, Any]:
        """Join the decks, the tags and the search into one search. A single deck stays a deck."""
        data = self.cleaned_data
        decks, tags = list(data["deck"]), data["tags"].split()
        only_deck = decks[0] if len(decks) == 1 else None
        parts = [
            "" if only_deck else " or ".join(literal_term("deck", deck.name) for deck in decks),
            " or ".join(literal_term("tag", tag) for tag in tags),
            data["q"],
        ]
        parts = [part for part in parts if part]
        search = parts[0] if len(parts) == 1 else " ".join(f"({part})" for part in parts)
        subject = ", ".join([*(deck.path[-1] for deck in decks), *tags]) or (
            f"cards that match {data['q']}" if data["q"] else "all decks"
        )
        return {
            "name": data["name"] or ("" if only_deck and not search else subject[:MAX_EXAM_NAME]),
            "day": data["day"],
            "recall": data["recall"],
            "deck": only_deck,
            "q": search or ("" if only_deck else "deck:*"),
        }

    def add_error(self, field: str | None, error: Any) -> None:
        """An error about the joined search belongs to the whole form, unless the user typed a search."""
        super().add_error(None if field == "q" and not self.data.get("q") else field, error)


class HolidayForm(PlanForm):
    first_day = DayField(label="First day away")
    last_day = DayField(label="Last day away")


class BacklogForm(PlanForm):
    minutes = forms.IntegerField(label="Minutes a day", min_value=1, max_value=MAX_MINUTES, initial=30)
