from typing import Any

from core.accounts import links
from core.management.base import CommandResult, SiteCommand


class Command(SiteCommand):
    help = "Print a link that logs a user in once and lets them choose a new password."

    def run(self, options: dict[str, Any]) -> CommandResult:
        url = links.login_url(self.find_user(options["name"]))
        return CommandResult({"login_url": url}, [url])
