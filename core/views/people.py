"""An admin's pages for accounts, invitations and groups."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.db.models.functions import Lower
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from core.accounts import access, groups, joining, links
from core.accounts.addresses import shared_link
from core.accounts.services import change_settings
from core.basics.errors import Conflict
from core.models import Group, Invitation, Membership, User
from core.models.users import fold_username
from core.web.requests import admin_only, row_with_id, user_of

_ACTIVATED = "can log in again, with their password or a new password link."
_DEACTIVATED = "can no longer log in, and their links and API tokens no longer work. Their cards are kept."
_MAY_MAKE_CLASSES = "can now make classes, and accounts for their pupils."
_MAY_NOT_MAKE_CLASSES = "can make no more classes, but still teaches those that they have."


class InvitationForm(forms.Form):
    places = forms.IntegerField(label="For how many people", min_value=1, max_value=5000, initial=1)
    group = forms.ModelChoiceField(
        Group.objects.order_by("name"), label="Group that they join", required=False, empty_label="No group"
    )


class GroupForm(forms.ModelForm[Group]):
    class Meta:
        model = Group
        fields = ["name"]
        labels = {"name": "Name of a new group"}


class MembersForm(forms.Form):
    names = forms.CharField(label="Usernames", help_text="One or more, with spaces or commas between them.")
    role = forms.ChoiceField(choices=Membership.Role.choices)

    def clean_names(self) -> list[User]:
        names = self.cleaned_data["names"].replace(",", " ").split()
        found = {name: User.objects.named(name) for name in names}
        if unknown := [name for name, user in found.items() if not user]:
            raise forms.ValidationError(f"Nobody is called {', '.join(unknown)}.")
        return [user for user in found.values() if user]


@admin_only
def people_page(request: HttpRequest) -> HttpResponse:
    """Show the page for managing users, and handle its forms."""
    action = request.POST.get("save")
    invitation_form = InvitationForm(request.POST if action == "invitation" else None)
    group_form = GroupForm(request.POST if action == "group" else None)
    if action == "sign-up":
        joining.set_sign_up(is_open="is_open" in request.POST)
        return redirect("manage-people")
    if group_form.is_valid():
        return redirect("manage-members", group_form.save().pk)
    if invitation_form.is_valid():
        key = joining.create_invitation(**invitation_form.cleaned_data, made_by=user_of(request))
        return redirect(f"{request.path}?invitation={key}")
    new_path = joining.invitation_path(user_of(request), request.GET.get("invitation", ""))
    name = request.GET.get("q", "").strip()
    matches = Q(folded_username__contains=fold_username(name)) | Q(username__icontains=name)
    accounts = User.objects.filter(matches).order_by(Lower("username"))
    context = {
        "page": Paginator(accounts, 50).get_page(request.GET.get("page")),
        "groups": Group.objects.annotate(size=Count("memberships")).order_by("name"),
        "invitations": joining.open_invitations().order_by("pk"),
        "sign_up_is_open": joining.sign_up_is_open(),
        "sign_ups_per_address": joining.SIGN_UPS_PER_ADDRESS,
        "sign_ups_per_site": joining.SIGN_UPS_PER_SITE,
        "invitation_form": invitation_form,
        "new_link": new_path and shared_link(request, new_path),
        "group_form": group_form,
    }
    return render(request, "manage/people.html", context)


@require_POST
@admin_only
def withdraw_invitation(request: HttpRequest, invitation: int) -> HttpResponse:
    Invitation.objects.filter(pk=invitation).delete()
    messages.success(request, "That link no longer works.")
    return redirect("manage-people")


@require_POST
@admin_only
def set_active(request: HttpRequest, learner: int) -> HttpResponse:
    account, is_active = get_object_or_404(User, pk=learner), "is_active" in request.POST
    if account == user_of(request):
        messages.error(request, "Another admin has to do that, so that the site always has an admin.")
    elif account.is_leaving:
        messages.error(request, f"{account} deleted their account, and it is being erased.")
    else:
        try:
            access.change_status(account, is_active=is_active)
            messages.success(request, f"{account} {_ACTIVATED if is_active else _DEACTIVATED}")
        except Conflict as error:
            messages.error(request, str(error))
    return redirect("manage-people")


@require_POST
@admin_only
def set_may_make_classes(request: HttpRequest, learner: int) -> HttpResponse:
    account, may = get_object_or_404(User, pk=learner, is_active=True), "may_make_classes" in request.POST
    change_settings(account, may_make_classes=may)
    messages.success(request, f"{account} {_MAY_MAKE_CLASSES if may else _MAY_NOT_MAKE_CLASSES}")
    return redirect("manage-people")


@admin_only
def reset_link_page(request: HttpRequest, learner: int) -> HttpResponse:
    """Make a password link on POST. The page that shows it is a GET, so a reload shows the same link."""
    account, admin = get_object_or_404(User, pk=learner, is_active=True), user_of(request)
    if request.method == "POST":
        return redirect(f"{request.path}?key={links.create_reset_link(account, admin)}")
    path = links.reset_path(account, admin, request.GET.get("key", ""))
    link = shared_link(request, path) if path else None
    return render(request, "manage/reset_link.html", {"account": account, "link": link})


@admin_only
def members_page(request: HttpRequest, group: int) -> HttpResponse:
    shown = get_object_or_404(Group, pk=group)
    if removed := request.POST.get("remove"):
        groups.remove_member(shown, row_with_id(User.objects.all(), removed))
        return redirect(request.path)
    form = MembersForm(request.POST or None)
    if form.is_valid():
        for user in form.cleaned_data["names"]:
            groups.add_member(shown, user, form.cleaned_data["role"])
        return redirect(request.path)
    members = shown.memberships.select_related("user").order_by("-role", Lower("user__username"))
    return render(request, "manage/members.html", {"group": shown, "members": members, "form": form})
