"""The `srsweb` command, which is also `manage.py`."""

import sys
from importlib import import_module

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

_HELP = ("-h", "--help", "--version")


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or (arguments[0].startswith("-") and arguments[0] not in _HELP):
        arguments = ["serve", *arguments]
    try:
        if "--settings" not in arguments:
            import_module("srsweb.settings")  # Django would hide the error and say "Unknown command".
        execute_from_command_line(["srsweb", *arguments])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
