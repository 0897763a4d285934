"""Configures Django's admin for users and groups only. It gives no access to anyone's cards."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import models as auth_models
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from core.jobs.queueing import start_job
from core.models import Group, Membership, User
from core.writes.writer import record_admin_change, writing

admin.site.site_header = admin.site.site_title = "srsweb"
admin.site.index_title = "Users and groups"
admin.site.unregister(auth_models.Group)


class MembershipInline(admin.TabularInline[Membership, Any]):
    model = Membership
    extra = 1


@admin.register(User)
class UserAdmin(auth_admin.UserAdmin):  # type: ignore[type-arg]
    list_display = ["username", "is_admin", "is_active", "timezone", "last_login"]
    list_filter = ["is_admin", "is_active"]
    search_fields = ["username"]
    filter_horizontal = []
    fieldsets = [
        (None, {"fields": ["username", "password", "is_active", "is_admin"]}),
        ("Study day", {"fields": ["timezone", "rollover_hour"]}),
        ("Scheduling", {"fields": ["scheduler_by_admin"]}),
    ]
    inlines = [MembershipInline]

    def save_model(self, request: HttpRequest, obj: User, form: Any, change: bool) -> None:
        if not change:
            super().save_model(request, obj, form, change)
            return
        with writing(obj) as writer:
            writer.save(obj, form.changed_data)
            writer.mark_settings_changed()  # The user's groups are saved after this, in the same transaction.
        if "scheduler_by_admin" in form.changed_data:
            start_job(obj, "optimize")

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.is_leaving)

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        # Django's confirmation page would list all of the user's notes. Admins deactivate users instead.
        return False


@admin.register(Group)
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
        members = _member_ids(queryset)
        queryset.delete()
        record_admin_change(User.objects.filter(pk__in=members))


def _member_ids(groups: Iterable[Group]) -> set[int]:
    return set(Membership.objects.filter(group__in=groups).values_list("user", flat=True))
