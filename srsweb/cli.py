"""The entry point of the `srsweb` command and of `manage.py`."""

import gc
import sys
from importlib import import_module
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

_COMMANDS = (
    "serve",
    "adduser",
    "loginlink",
    "importfile",
    "undoimport",
    "exportfile",
    "optimize",
    "downscale",
    "benchmark",
    "pretrain",
    "backup",
    "restore",
    "migrate",
    "demo",
)


def main() -> None:
    arguments = sys.argv[1:]
    if arguments == ["--version"]:
        return print(version("srsweb"))
    wants_help = arguments in (["-h"], ["--help"])
    if not arguments or arguments[0].startswith("-"):
        arguments = ["serve", *arguments]
    try:
        if "--settings" not in arguments:
            # Importing the settings here reveals their errors. Django would hide them and say "Unknown
            # command".
            import_module("srsweb.settings")
        if wants_help:
            return print(_usage())
        execute_from_command_line(["srsweb", *arguments])
        gc.freeze()  # Python would otherwise search all objects for cycles several times as it exits.
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)


def _usage() -> str:
    django.setup()
    lines = (f"  {name:<12}{load_command_class(get_commands()[name], name).help}" for name in _COMMANDS)
    return "\n".join(
        [
            "usage: srsweb [COMMAND] [OPTIONS]\n",
            *lines,
            "\nWithout a command, srsweb starts the site. --host and --port choose its address.",
            "`srsweb COMMAND --help` lists a command’s options, "
            "and `srsweb help` also lists Django’s commands.",
        ]
    )
