"""Fails any test in which the product writes a learner's data without `core.writes.writer.Writer`."""

import re
import sys
from pathlib import Path

from scheduling.study.cache import forget_all

ROOT = f"{Path(__file__).parents[2]}/"
PRODUCT = ("core/", "scheduling/", "collection/", "analytics/", "classes/", "integrations/", "srsweb/")
ALLOWED = ("core/writes/writer.py", "core/backups/restoring.py", "core/management/commands/migrate.py")
TABLES = (
    *("core_card", "core_note", "core_notetype", "core_deck", "core_preset", "core_review"),
    *("core_mediafile", "core_parameterset", "core_user", "scheduling_studyplan"),
)
_WRITE = re.compile(rf'(INSERT (OR IGNORE )?INTO|UPDATE|DELETE FROM) "?({"|".join(TABLES)})"?\s')
_NOT_IN_THE_FEED = re.compile(
    # Deleting an import clears the references to it.
    r'UPDATE "\w+" SET "imported_by_id" = NULL WHERE'
    # Deleting expired changes looks for their plans, but the changes of plans never expire.
    r'|DELETE FROM "scheduling_studyplan" WHERE "scheduling_studyplan"."change_id"'
    # Creating an account and logging in change nothing that a reader of the feed keeps.
    r'|INSERT INTO "core_user"'
    r'|UPDATE "core_user" SET "(last_login|password)" = %s WHERE'
)


class WriteAroundThePath(BaseException):
    """This is not an `Exception`, so that a job or a view cannot catch it."""


def guard(execute, sql, params, many, context):
    """Tests may prepare rows in any way, so only statements that come from the product are checked."""
    if _WRITE.match(sql) and not _NOT_IN_THE_FEED.match(sql):
        callers = [path for path in _project_files_on_the_stack() if path != "core/writes/sql.py"]
        caller = callers[0] if callers else ""
        if caller.startswith(PRODUCT) and caller not in ALLOWED and "/migrations/" not in caller:
            raise WriteAroundThePath(f"{caller} must use a Writer for: {sql}")
        if not caller.startswith(PRODUCT):
            forget_all()  # A test's own write raises no revision, so the study cache would not notice it.
    return execute(sql, params, many, context)


def _project_files_on_the_stack():
    """Yield the innermost caller first."""
    frame = sys._getframe(2)
    while frame:
        path = frame.f_code.co_filename.removeprefix(ROOT)
        if path.startswith((*PRODUCT, "tests/")) and path != "tests/support/write_guard.py":
            yield path
        frame = frame.f_back
