from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collection.exporting.exports import FORMATS, start_export
from core.basics.errors import InvalidInput
from core.models import Deck, Job
from core.web.requests import user_of


class ExportForm(forms.Form):
    deck = forms.ModelChoiceField(
        Deck.objects.none(), label="What to export", required=False, empty_label="Everything"
    )
    format = forms.ChoiceField(
        label="Kind of file",
        choices=[(name, f"{each.label} ({each.ending})") for name, each in FORMATS.items()],
    )
    progress = forms.NullBooleanField(
        label="Your progress, in an Anki package",
        required=False,
        help_text=(
            "Progress is your past answers, due dates, flags and tuning. "
            "Leave it out of a deck that you share."
        ),
        widget=forms.Select(
            choices=[
                ("", "Include it only if I export all decks"),
                ("true", "Include it"),
                ("false", "Leave it out"),
            ]
        ),
    )


def export_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = ExportForm(request.POST or None, initial=request.GET.dict())
    form.fields["deck"].queryset = Deck.objects.owned_by(user).live().order_by("folded_name")  # type: ignore[attr-defined]
    if form.is_valid():
        deck = form.cleaned_data["deck"]
        try:
            start_export(user, form.cleaned_data["format"], deck and deck.pk, form.cleaned_data["progress"])
            return redirect("export")
        except InvalidInput as error:
            form.add_error(error.field, str(error))
    jobs = (
        Job.objects.owned_by(user).filter(kind="export").exclude(status=Job.Status.CANCELLED).order_by("-pk")
    )
    return render(request, "export.html", {"form": form, "jobs": jobs[:10]})
