"""Django's admin, for users and groups only: nobody's cards can be read or answered here."""

from typing import Any

from django.contrib import admin
from django.contrib.auth import admin as auth_admin
from django.contrib.auth import models as auth_models
from django.http import HttpRequest

from core.accounts.services import leaving_users
from core.jobs.queueing import start_job
from core.models import Group, HistoryEdition, Membership, User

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
        super().save_model(request, obj, form, change)
        if not change:
            HistoryEdition.renew(obj.pk)
        if "scheduler_by_admin" in form.changed_data:
            start_job(obj, "optimize")

    def has_change_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and leaving_users().contains(obj))

    def has_delete_permission(self, request: HttpRequest, obj: User | None = None) -> bool:
        return False  # The confirmation page would list all their notes. Deactivate them instead.


@admin.register(Group)
class GroupAdmin(admin.ModelAdmin[Group]):
    search_fields = ["name"]
    inlines = [MembershipInline]
