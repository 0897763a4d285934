"""Configures Django's admin for users and groups only. It gives no access to anyone's cards."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.admin import forms as admin_forms
from django.contrib.admin.models import LogEntry
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.views import PasswordChangeView
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest
from django.urls import reverse

from core.accounts import access
from core.accounts.services import machine_zone
from core.basics.errors import Conflict
from core.jobs.queueing import start_job
from core.models import Group, Membership, User
from core.writes.writer import record_admin_change, writing

_STATUS_FIELDS = ("is_active", "is_admin")


class OwnPasswordForm(admin_forms.AdminPasswordChangeForm):
    def save(self, commit: bool = True) -> Any:
        return access.save_new_password(self, is_reset=False) if commit else super().save(commit=False)


class PasswordResetForm(auth_forms.AdminPasswordChangeForm):  # type: ignore[type-arg]
    def save(self, commit: bool = True) -> Any:
        return access.save_new_password(self, is_reset=True) if commit else super().save(commit=False)


class UserChangeForm(auth_forms.UserChangeForm[User]):
    def clean(self) -> dict[str, Any] | None:
        if not all(self.cleaned_data.get(name) for name in _STATUS_FIELDS):
            try:
                access.check_not_last_admin(self.instance)
            except Conflict as error:
                raise ValidationError(str(error)) from None
        return super().clean()


class AdminSite(admin.AdminSite):
    site_header = site_title = "srsweb"
    index_title = "Edit accounts and groups"

    def password_change(self, request: HttpRequest, extra_context: dict[str, Any] | None = None) -> Any:
        return PasswordChangeView.as_view(
            form_class=OwnPasswordForm,
            success_url=reverse("admin:password_change_done"),
            extra_context=self.each_context(request),
        )(request)


site = AdminSite()


class MembershipInline(admin.TabularInline[Membership, Any]):
    model = Membership
    extra = 1


@admin.register(User, site=site)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    form, change_password_form = UserChangeForm, PasswordResetForm
    list_display = ["username", "is_admin", "is_active", "timezone", "last_login"]
    list_filter = ["is_admin", "is_active"]
    search_fields = ["username", "folded_username"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active", "is_admin", "may_make_classes"]}),
        ("Study day", {"fields": ["timezone", "rollover_hour"]}),
        ("Scheduling", {"fields": ["scheduler_by_admin"]}),
    ]
    inlines = [MembershipInline]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            obj.timezone = machine_zone()
            super().save_model(request, obj, form, change)
            return
        columns = [name for name in form.changed_data if name not in _STATUS_FIELDS]
        with writing(obj) as writer:
            access.change_status(obj, is_active=obj.is_active, is_admin=obj.is_admin)
            writer.save(obj, [*columns, "folded_username"])
            writer.mark_settings_changed()  # The user's groups are saved after this, in the same transaction.
        if "scheduler_by_admin" in form.changed_data:
            start_job(obj, "optimize")

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.is_leaving)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # Django's confirmation page would list all of the user's notes. Admins deactivate users instead.
        return False


@admin.register(Group, site=site)
class GroupAdmin(admin.ModelAdmin[Group]):
    search_fields = ["name"]
    inlines = [MembershipInline]

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        earlier = _member_ids([form.instance])
        super().save_related(request, form, formsets, change)
        record_admin_change(User.objects.filter(pk__in=earlier | _member_ids([form.instance])))

    def delete_model(self, request: HttpRequest, obj: Group) -> None:
        self.delete_queryset(request, Group.objects.filter(pk=obj.pk))

    @transaction.atomic
    def delete_queryset(self, request: HttpRequest, queryset: QuerySet[Group]) -> None:
        members, ids = _member_ids(queryset), [str(group.pk) for group in queryset]
        # A later group may get the same id, and must not inherit this one's history.
        LogEntry.objects.filter(content_type__model="group", object_id__in=ids).update(object_id=None)
        queryset.delete()
        record_admin_change(User.objects.filter(pk__in=members))


def _member_ids(groups: Iterable[Group]) -> set[int]:
    return set(Membership.objects.filter(group__in=groups).values_list("user", flat=True))
