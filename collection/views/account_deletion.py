from django import forms
from django.contrib import auth, messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from collection.account_deletion import close_account
from core.basics.errors import Conflict
from core.models import Card, Review
from core.models.users import fold_username
from core.views.login import knows_password
from core.web.requests import user_of


class DeleteAccountForm(forms.Form):
    username = forms.CharField(
        label="Type your username", widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "none"})
    )
    password = forms.CharField(label="Your password", strip=False, widget=forms.PasswordInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.POST or None)
        self._request, self._user = request, user_of(request)
        if not knows_password(request):
            del self.fields["password"]

    def clean_username(self) -> None:
        if fold_username(self.cleaned_data["username"]) != fold_username(self._user.username):
            raise forms.ValidationError("That is not your username.")

    def clean_password(self) -> None:
        # The password is checked as a login attempt, so that guesses are rate-limited.
        credentials = {"username": self._user.username, "password": self.cleaned_data["password"]}
        if auth.authenticate(self._request, **credentials) != self._user:
            raise forms.ValidationError("That is not your password.")


def delete_account_page(request: HttpRequest) -> HttpResponse:
    user, form = user_of(request), DeleteAccountForm(request)
    if form.is_valid():
        try:
            close_account(user)
        except Conflict as error:
            form.add_error(None, str(error))
        else:
            auth.logout(request)
            messages.success(request, "Your account is closed, and its data is being deleted.")
            return redirect("login")
    context = {
        "form": form,
        "cards": Card.objects.owned_by(user).live().count(),
        "answers": Review.objects.owned_by(user).answers().count(),
    }
    return render(request, "accounts/delete.html", context)
