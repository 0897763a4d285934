"""Hooks that make a process kill itself with SIGKILL at exact moments, which a test could not time from
outside.
"""

import os
import signal
from unittest import mock

from django.conf import settings
from django.db import connection, transaction
from django.utils.module_loading import import_string

from analytics.evaluation.catalogue import MODELS


def die():
    os.kill(os.getpid(), signal.SIGKILL)


def few_models():
    """Return a patch that limits a comparison to the `avg` model, because all models would take minutes."""
    return mock.patch("analytics.comparison.jobs.installed_models", return_value={"avg": MODELS["avg"]})


def die_on_request(get_response):
    def die_once_the_card_is_written(execute, sql, *arguments):
        result = execute(sql, *arguments)
        return die() if sql.startswith('UPDATE "core_card"') else result

    def die_at_the_named_statement(execute, sql, *arguments):
        """Anki's apps cannot send a header of ours, so there a file names the statement."""
        result = execute(sql, *arguments)
        if (file := settings.DATA_DIR / "die-at").exists() and sql.startswith(file.read_text()):
            file.unlink()
            die()
        return result

    def handle(request):
        if "anki-sync" in request.headers:
            with connection.execute_wrapper(die_at_the_named_statement):
                return get_response(request)
        if request.headers.get("Die") == "before commit":
            connection.execute_wrappers.append(die_once_the_card_is_written)
        response = get_response(request)
        return die() if request.headers.get("Die") == "before reply" else response

    return handle


def run_and_die(run):
    """Run the real job, but kill the process in the job's first two attempts.

    The first attempt is killed after its first write is committed, and the second after all its work is done.
    """

    def record_and_die():
        with (settings.DATA_DIR / "deaths").open("a") as deaths:
            deaths.write(f"{run.job.pk}\n")
        die()

    def die_after_a_write(execute, sql, *arguments):
        result = execute(sql, *arguments)
        if sql.startswith(("INSERT", "UPDATE", "DELETE")) and '"core_job"' not in sql:
            transaction.on_commit(record_and_die)
        return result

    if run.job.attempt == 1:
        connection.execute_wrappers.append(die_after_a_write)
    with few_models():
        result = import_string(settings.REAL_JOBS[run.job.kind])(run)
    return record_and_die() if run.job.attempt <= 2 else result
