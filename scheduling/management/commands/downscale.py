from argparse import ArgumentParser
from typing import Any

from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.text.plain import counted
from scheduling.reading_decks.cycles import is_due, readers
from scheduling.reading_decks.rule import site_rule


class Command(SiteCommand):
    help = "Run the downscale cycle of reading cards where one is due."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", help="The user's name. By default, everyone.")

    def run(self, options: dict[str, Any]) -> CommandResult:
        users, rule = [self.find_user(options["name"])] if options["name"] else readers(), site_rule()
        counts = [
            self.run_job(create_job(user, "downscale"))["downscaled"]
            for user in users
            if is_due(user, rule, now_ms())
        ]
        line = f"Ran {counted(len(counts), 'cycle')}, and downscaled {counted(sum(counts), 'card')}."
        return CommandResult(
            {"downscaled": sum(counts), "cycles": len(counts)}, [line if counts else "No cycle is due."]
        )
