"""Moves the data of release 0.1.0 into the tables and columns that the previous migration added."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

from django.db import migrations
from django.db.models import QuerySet

_BATCH = 900
_CARD_COLUMNS = (
    *("due_day", "due_ms", "steps_left", "interval_days", "reps", "lapses"),
    *("new_position", "suspended", "buried_until_day", "burial"),
)
# An overwrite is a model, the id of a row, and the values of that row before and after.
_Overwrite = tuple[str, int, dict[str, Any], dict[str, Any]]


def _in_batches(rows: QuerySet[Any], *columns: str) -> Iterator[list[tuple[Any, ...]]]:
    """Yield tuples of the id and the columns. Each batch is its own query, so the caller may write."""
    last_id = 0
    while batch := list(rows.filter(pk__gt=last_id).order_by("pk").values_list("pk", *columns)[:_BATCH]):
        yield batch
        last_id = batch[-1][0]


def _update(editor: Any, model: Any, columns: list[str], rows: list[list[Any]]) -> None:
    """Each row holds its values and then its id. `bulk_update` would take many minutes for a large site."""
    changes = ", ".join(f"{editor.quote_name(column)} = %s" for column in columns)
    with editor.connection.cursor() as cursor:
        cursor.executemany(f"UPDATE {model._meta.db_table} SET {changes} WHERE id = %s", rows)


def create_feeds(apps: Any, editor: Any) -> None:
    """Existing rows have revision 0, so the feeds begin at 1."""
    feed, users = apps.get_model("core", "ChangeFeed"), apps.get_model("core", "User").objects
    feed.objects.bulk_create(feed(learner_id=pk, revision=1) for pk in users.values_list("pk", flat=True))


def mark_leaving_users(apps: Any, editor: Any) -> None:
    jobs = apps.get_model("core", "Job").objects.filter(kind="delete_account")
    apps.get_model("core", "User").objects.filter(pk__in=jobs.values("owner")).update(is_leaving=True)


def convert_review_details(apps: Any, editor: Any) -> None:
    review, burial = apps.get_model("core", "Review"), apps.get_model("core", "SiblingBurial")
    cards = apps.get_model("core", "Card").objects
    columns = [
        *(f"{name}_before" for name in _CARD_COLUMNS),
        *("added_leech_tag", "suspended_as_leech", "initial_stability", "from_fading"),
    ]
    for batch in _in_batches(review.objects.filter(before__isnull=False), "owner", "before"):
        rows, burials = [], []
        for pk, owner_id, before in batch:
            details = before or {}
            card, leech = details.get("card", {}), details.get("leech", {})
            extras = [
                leech.get("tagged"),
                leech.get("suspended"),
                details.get("initial"),
                details.get("fading"),
            ]
            rows.append([*map(card.get, _CARD_COLUMNS), *extras, pk])
            burials += [
                burial(
                    owner_id=owner_id,
                    answer_id=pk,
                    card_id=card_id,
                    buried_until_day_before=day,
                    burial_before=kind,
                )
                for card_id, day, kind in details.get("buried", [])
            ]
        _update(editor, review, columns, rows)
        existing = cards.only("pk").in_bulk({each.card_id for each in burials})
        burial.objects.bulk_create(each for each in burials if each.card_id in existing)


def rename_correction_in_card_states(apps: Any, editor: Any) -> None:
    card = apps.get_model("core", "Card")
    for batch in _in_batches(card.objects.filter(model_state__has_key="tilt"), "model_state"):
        for _, state in batch:
            state["correction"] = state.pop("tilt")
        _update(editor, card, ["model_state"], [[json.dumps(state), pk] for pk, state in batch])


def trim_change_parts(apps: Any, editor: Any) -> None:
    """Keep only the columns that changed. All parts are written again, because their ids give their order."""
    part_model = apps.get_model("core", "ChangePart")
    part_model.objects.filter(change__undone=True).delete()
    for pk in list(part_model.objects.order_by("pk").values_list("pk", flat=True)):
        part = part_model.objects.get(pk=pk)
        part_model.objects.filter(pk=pk).delete()
        if part.model == "core.review":
            part_model.objects.create(change_id=part.change_id, model=part.model, columns=[], rows=part.rows)
        else:
            overwrites = (
                (
                    part.model,
                    row_id,
                    dict(zip(part.columns, before, strict=True)),
                    dict(zip(part.columns, after, strict=True)),
                )
                for row_id, before, after in part.rows
            )
            _add_parts(part_model, part.change_id, overwrites)


def convert_import_changes(apps: Any, editor: Any) -> None:
    old_rows = apps.get_model("core", "ImportChange").objects
    for entry in list(apps.get_model("core", "Import").objects.filter(pk__in=old_rows.values("made_by"))):
        change = apps.get_model("core", "Change").objects.create(
            owner_id=entry.owner_id,
            made_by_import=entry,
            created_ms=round(entry.created_at.timestamp() * 1000),
            is_kept=True,
        )
        for batch in _in_batches(old_rows.filter(made_by=entry), "model", "row_id", "before", "after"):
            _add_parts(apps.get_model("core", "ChangePart"), change.pk, (row[1:] for row in batch))


def _add_parts(part_model: Any, change_id: int, overwrites: Iterable[_Overwrite]) -> None:
    """Store one part for each model and set of changed columns."""
    groups, times_seen = defaultdict(list), defaultdict[tuple[str, int], int](int)
    for model, row_id, before, after in overwrites:
        if columns := tuple(name for name in after if before[name] != after[name]):
            # A row that was overwritten twice needs two parts, with the second overwrite in the later one.
            times_seen[model, row_id] += 1
            values = [[side[name] for name in columns] for side in (before, after)]
            groups[times_seen[model, row_id], model, columns].append([row_id, *values])
    for (_, model, columns), rows in sorted(groups.items(), key=lambda group: group[0][0]):
        part_model.objects.create(change_id=change_id, model=model, columns=columns, rows=rows)


class Migration(migrations.Migration):
    dependencies = [("core", "0004_change_feed_and_typed_columns")]

    operations = [
        migrations.RunPython(create_feeds),
        migrations.RunPython(mark_leaving_users),
        migrations.RunPython(convert_review_details),
        migrations.RunPython(rename_correction_in_card_states),
        migrations.RunPython(trim_change_parts),
        migrations.RunPython(convert_import_changes),
    ]
