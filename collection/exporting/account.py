"""Exports everything that the site stores about one learner as a ZIP archive."""

import json
from collections.abc import Callable, Iterator
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZipFile

from django.apps import apps
from django.core.serializers.json import DjangoJSONEncoder
from django.db.models import QuerySet

from core.backups.rows import write_rows
from core.models import ApiToken, ChangePart, User

_README = """\
collection.apkg  Notes, cards, media, presets and history. Anki and srsweb import it.
reviews.csv      Your answers, for FSRS tools.
account.json     Your settings, groups and the names of your API tokens.
tables/          Every row that the site stores about you, as JSON Lines under a line of column names.
"""


def write_account(user: User, target: IO[bytes], write_as: Callable[[str, IO[bytes]], None]) -> None:
    """Write the account archive to `target`.

    `write_as(format, file)` must export the user's whole collection in the given format.
    """
    with ZipFile(target, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("README.txt", _README)
        archive.writestr("account.json", json.dumps(_account(user), cls=DjangoJSONEncoder, indent=1))
        for name, format in (("collection.apkg", "package"), ("reviews.csv", "log")):
            with archive.open(name, "w", force_zip64=True) as member:
                write_as(format, member)
        for rows in _rows_about(user):
            with archive.open(f"tables/{rows.model._meta.db_table}.jsonl", "w", force_zip64=True) as member:
                write_rows(rows, member)


def _account(user: User) -> dict[str, Any]:
    columns = {field.attname: getattr(user, field.attname) for field in User._meta.concrete_fields}
    del columns["password"]
    return columns | {
        "groups": dict(user.memberships.values_list("group__name", "role")),
        "tokens": list(ApiToken.objects.owned_by(user).values("name", "created_at")),
    }


def _rows_about(user: User) -> Iterator[QuerySet[Any]]:
    """Yield a queryset for each table with rows about the user, except those of tokens, links and keys.

    Tables are found through their foreign keys to User, so new tables are included automatically.
    """
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if field.related_model is User and not getattr(model, "HOLDS_SECRETS", False):
                yield model._base_manager.filter(**{field.name: user})
    yield ChangePart.objects.filter(change__owner=user)
