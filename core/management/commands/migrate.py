from typing import Any

from django.core.management.base import CommandError, CommandParser
from django.core.management.commands import migrate
from django.db import connection
from django.utils import timezone

from core.backups.automatic import back_up_before_upgrade, drop_old_upgrade_backups
from core.backups.schema import applied_migrations, known_migrations
from core.basics.errors import UserError


class Command(migrate.Command):
    help = "Bring the database up to date, after backing it up. The other commands do this by themselves."

    def add_arguments(self, parser: CommandParser) -> None:
        super().add_arguments(parser)
        parser.add_argument(
            "--no-backup", action="store_true", help="Skip the backup. Use this if you have made your own."
        )

    def handle(self, *arguments: Any, **options: Any) -> None:
        is_read_only = options["plan"] or options["check_unapplied"]
        backs_up = not (options["no_backup"] or is_read_only) and _is_upgrade()
        if backs_up:
            try:
                path = back_up_before_upgrade(timezone.now())
            except (UserError, OSError) as error:
                raise CommandError(
                    f"The database was not upgraded, as it could not be backed up: {error} "
                    "(`srsweb migrate --no-backup` upgrades it without a backup.)"
                ) from None
            self.stderr.write(f"Upgrading the database. Its backup is {path}", style_func=str)
        super().handle(*arguments, **options)
        if backs_up:
            drop_old_upgrade_backups()


def _is_upgrade() -> bool:
    is_behind = bool(known_migrations() - applied_migrations())
    if not is_behind or "core_user" not in connection.introspection.table_names():
        return False
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM core_user LIMIT 1")
        return cursor.fetchone() is not None
