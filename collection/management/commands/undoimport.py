from typing import Any

from collection.importing.uploads import undoable_import
from core.basics.errors import UserError
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.models import Change


class Command(SiteCommand):
    help = "Undo a user's latest import that changed anything."

    def run(self, options: dict[str, Any]) -> CommandResult:
        user = self.find_user(options["name"])
        if (entry := undoable_import(user)) is None:
            raise UserError("There is no finished import to undo.")
        left = self.run_job(create_job(user, "undo_import", import_id=entry.pk))["left"]
        change = Change.objects.filter(made_by_import=entry).first()
        line = f"Undid the import of {entry.file_name}. {change.left_message if change else ''}".strip()
        return CommandResult({"file_name": entry.file_name, "left": left}, [line])
