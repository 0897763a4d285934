import sys
from argparse import ArgumentParser
from getpass import getpass
from typing import Any

from core.accounts import links, services
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand


class Command(SiteCommand):
    help = "Make a user, with an API token and a link that logs them in once."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        parser.add_argument("--admin", action="store_true")
        parser.add_argument(
            "--timezone", help="A time zone such as Europe/Berlin. By default, this computer's."
        )
        parser.add_argument(
            "--rollover",
            type=int,
            help="The hour at which a study day begins. By default 4, or the hour in an imported Anki file.",
        )

    def run(self, options: dict[str, Any]) -> CommandResult:
        user = services.create_user(
            options["name"],
            password=_ask_password() if sys.stdin.isatty() else None,
            is_admin=options["admin"],
            zone=options["timezone"],
            rollover_hour=options["rollover"],
        )
        token, url = services.create_token(user, "adduser"), links.login_url(user)
        lines = [
            f"Made {user}, in the time zone {user.timezone}.",
            f"Log in once with: {url}",
            f"API token: {token}",
        ]
        return CommandResult({"name": user.username, "token": token, "login_url": url}, lines)


def _ask_password() -> str | None:
    password = getpass("Password (leave empty to choose it in the browser): ")
    if password and password != getpass("Again: "):
        raise UserError("The two passwords are not the same.")
    return password or None
