"""Describes and builds the database schema for a set of migrations, which may be older than the models."""

from collections.abc import Iterable

from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.db.models import Model

Migration = tuple[str, str]  # The two parts are the app label and the migration name.


def known_migrations() -> set[Migration]:
    return set(MigrationLoader(None).graph.nodes)


def applied_migrations() -> set[Migration]:
    return set(MigrationRecorder(connection).applied_migrations())


def models_after(migrations: Iterable[Migration]) -> dict[str, type[Model]]:
    """Return the models as they are after these migrations, keyed by table name."""
    state = MigrationLoader(None).project_state(sorted(migrations))
    return {model._meta.db_table: model for model in state.apps.get_models(include_auto_created=True)}


def rebuild_empty(migrations: set[Migration]) -> None:
    """Drop the site's tables, and create them again with the schema that these migrations produce."""
    with connection.schema_editor() as editor:
        for table in models_after(applied_migrations()):
            editor.execute(editor.sql_delete_table % {"table": editor.quote_name(table)})
        if (recorder := MigrationRecorder(connection)).has_table():
            recorder.flush()
    executor = MigrationExecutor(connection)
    leaves = executor.loader.graph.leaf_nodes()
    plan = [
        step for step in executor.migration_plan(leaves) if (step[0].app_label, step[0].name) in migrations
    ]
    executor.migrate(leaves, plan)
