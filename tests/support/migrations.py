from importlib import import_module

from core.backups.schema import known_migrations


def migration_named(app, name):
    """Return the module of the app's migration that has this name after its number."""
    [found] = (each for label, each in known_migrations() if (label, each.partition("_")[2]) == (app, name))
    return import_module(f"{app}.migrations.{found}")
