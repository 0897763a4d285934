"""Views that log a user in without an existing password: setup, login links, sign-up and password reset."""

from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from core.accounts import access, joining, links, services
from core.accounts.forms import NewAccountForm, with_short_help
from core.basics.errors import UserError
from core.models import Invitation, User
from core.web.requests import user_of

ARRIVED_BY_LINK = "arrived_by_link"


def knows_password(request: HttpRequest) -> bool:
    """Return whether the user can be asked for their current password.

    A user who logged in with a link may have forgotten the password, or may never have set one.
    """
    return user_of(request).has_usable_password() and not request.session.get(ARRIVED_BY_LINK)


@login_not_required
def setup_page(request: HttpRequest, secret: str) -> HttpResponse:
    if not links.setup_link(secret).exists():
        return _invalid_link_page(request)
    form = NewAccountForm(request.POST or None)
    if not form.is_valid():
        return render(request, "accounts/setup.html", {"form": form})
    with transaction.atomic():
        if not links.setup_link(secret).delete()[0]:
            return _invalid_link_page(request)
        admin = _create_account(form, is_admin=True)
    return log_in(request, admin)


@login_not_required
def login_link_page(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST uses the link up, because chat programs open links to preview them."""
    if not (link := links.find_user_link(secret)):
        return _invalid_link_page(request)
    if request.method != "POST":
        return render(request, "accounts/login_link.html", {"account": link.user})
    if (user := links.use_login_link(secret)) is None:
        return _invalid_link_page(request)
    response = log_in(request, user)
    request.session[ARRIVED_BY_LINK] = True
    return response


@login_not_required
def join_page(request: HttpRequest, secret: str = "") -> HttpResponse:
    invitation = joining.invitation_with(secret)
    if secret and not invitation:
        return _invalid_link_page(request)
    if not secret and not joining.sign_up_is_open():
        return redirect("login")
    form = NewAccountForm(request.POST or None)
    if form.is_valid():
        try:
            return _join(request, form, invitation)
        except UserError as error:
            form.add_error("username", str(error))
    return render(request, "accounts/join.html", {"form": form, "invitation": invitation})


def _join(request: HttpRequest, form: NewAccountForm, invitation: Invitation | None) -> HttpResponse:
    with transaction.atomic():
        if invitation and not joining.use_invitation(invitation):
            return _invalid_link_page(request)
        if not invitation and not joining.use_sign_up(services.client_address(request)):
            limits = {"per_address": joining.SIGN_UPS_PER_ADDRESS, "per_site": joining.SIGN_UPS_PER_SITE}
            return render(request, "accounts/too_many_sign_ups.html", limits, status=429)
        user = _create_account(form, is_admin=False)
        joining.enrol(user, invitation)
    return log_in(request, user)


@login_not_required
def reset_password_page(request: HttpRequest, secret: str) -> HttpResponse:
    if not (link := links.find_user_link(secret)) or not link.user:
        return _invalid_link_page(request)
    form = with_short_help(SetPasswordForm(link.user, request.POST or None))
    if not form.is_valid():
        return render(request, "accounts/reset.html", {"form": form})
    if not links.use_login_link(secret):
        return _invalid_link_page(request)
    return log_in(request, access.save_new_password(form, is_reset=True))


def _create_account(form: NewAccountForm, *, is_admin: bool) -> User:
    data = form.cleaned_data
    return services.create_user(
        data["username"], password=data["password1"], is_admin=is_admin, zone=data["timezone"]
    )


def log_in(request: HttpRequest, user: User) -> HttpResponse:
    auth.login(request, user, backend="django.contrib.auth.backends.ModelBackend")
    return redirect("today")


def _invalid_link_page(request: HttpRequest) -> HttpResponse:
    return render(request, "accounts/dead_link.html", status=404)
