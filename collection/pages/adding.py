from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from collection.editing.decks import create_deck
from collection.editing.stock import available_note_types
from core.errors import UserError
from core.models import Deck
from core.requests import user_of


def add_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    note_types = [
        {"name": each.name, "fields": each.field_names, "cloze": bool(each.kind)}
        for each in available_note_types(user)
    ]
    decks = list(Deck.objects.owned_by(user).live().order_by("folded_name").values("id", "name"))
    return render(request, "add.html", {"choices": {"note_types": note_types, "decks": decks}})


@require_POST
def new_deck(request: HttpRequest) -> HttpResponse:
    try:
        create_deck(user_of(request), request.POST.get("name", ""))
    except UserError as error:
        messages.error(request, str(error))
    return redirect("decks")
