from typing import Any

from django.db import migrations, models

_DELETION = 3  # This is the action flag of a deletion in the log of Django's admin.


def detach_logs_of_deleted_groups(apps: Any, schema_editor: object) -> None:
    """A later group may have got a deleted group's id already, or may yet get it."""
    changes = apps.get_model("scheduling", "RetentionChange").objects
    history = apps.get_model("admin", "LogEntry").objects.filter(content_type__model="group")
    for deletion in history.filter(action_flag=_DELETION, object_id__isnull=False):
        deleted_ms = deletion.action_time.timestamp() * 1000
        changes.filter(group_id=deletion.object_id, made_ms__lte=deleted_ms).update(group=None)
        history.filter(object_id=deletion.object_id, pk__lte=deletion.pk).update(object_id=None)
    changes.exclude(group__in=apps.get_model("core", "Group").objects.all()).update(group=None)


def mark_managers_locks(apps: Any, schema_editor: object) -> None:
    """Find in the log who set each lock. It is an admin's, unless a present manager of the group set it."""
    managers = apps.get_model("core", "Membership").objects.filter(role="manager", user__is_admin=False)
    names = set(managers.values_list("group", "user__username"))
    changes = apps.get_model("scheduling", "RetentionChange").objects
    by_manager: dict[int, bool] = {}
    for change in changes.filter(group__isnull=False, reverted_ms=None).order_by("pk"):
        if change.before:
            change.before["locked_by_manager"] = by_manager.get(change.group_id, False)
        is_locked = bool(change.after and change.after["locked"])
        by_manager[change.group_id] = is_locked and (change.group_id, change.made_by) in names
        if change.after:
            change.after["locked_by_manager"] = by_manager[change.group_id]
        change.save()
    rules = apps.get_model("scheduling", "RetentionRule").objects
    rules.filter(group__in=[pk for pk in by_manager if by_manager[pk]]).update(locked_by_manager=True)


class Migration(migrations.Migration):
    dependencies = [
        ("admin", "0003_logentry_add_action_flag_choices"),
        ("scheduling", "0005_plain_help_texts"),
    ]

    operations = [
        migrations.AddField(
            model_name="retentionrule",
            name="locked_by_manager",
            field=models.BooleanField(default=False, help_text="A manager’s lock gives way to an admin’s."),
        ),
        migrations.RunPython(detach_logs_of_deleted_groups, migrations.RunPython.noop),
        migrations.RunPython(mark_managers_locks, migrations.RunPython.noop),
    ]
