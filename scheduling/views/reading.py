from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.csrf import ensure_csrf_cookie

from core.basics.days import now_ms
from core.basics.errors import InvalidInput
from core.models import Deck
from core.web.requests import admin_only, row_from_query, user_of
from scheduling.card_state.memory_columns import retrievability
from scheduling.reading_decks.fading import fading_cards
from scheduling.reading_decks.rule import change_site_rule, site_rule


@never_cache  # The page includes the server's current time, so a cached copy would be wrong.
@ensure_csrf_cookie
def fading_page(request: HttpRequest) -> HttpResponse:
    user, now = user_of(request), now_ms()
    deck = row_from_query(request, "deck", Deck.objects.owned_by(user).live())
    fading = fading_cards(user, deck, now, more="more" in request.GET)
    context = {
        "deck": deck,
        "fading": fading,
        "rows": [(card, retrievability(user, card, now)) for card in fading.cards],
    }
    return render(request, "fading.html", context)


class RuleForm(forms.Form):
    initial_stability = forms.FloatField(
        label="Days that a memory lasts at first",
        help_text="A card gets this when it is first opened. Opening it again adds only a little.",
    )
    cycle_days = forms.FloatField(
        label="Days between fadings", help_text="This is how often the cards that were not opened fade."
    )
    factor = forms.FloatField(
        label="Share that is left after a fading",
        help_text="With 0.95, a memory that lasted 10 days then lasts 9.5. With 1, cards do not fade.",
    )
    floor = forms.FloatField(
        label="Fewest days that a memory lasts", help_text="Fading never takes a card below this."
    )


@admin_only
def manage_reading_page(request: HttpRequest) -> HttpResponse:
    form = RuleForm(
        request.POST or None, initial={name: f"{value:g}" for name, value in site_rule()._asdict().items()}
    )
    if form.is_valid():
        try:
            change_site_rule(**form.cleaned_data)
            messages.success(request, "Saved.")
            return redirect("manage-reading")
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    return render(request, "manage_reading.html", {"form": form})
