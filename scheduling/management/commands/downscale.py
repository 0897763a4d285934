from argparse import ArgumentParser
from typing import Any

from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.text.plain import counted
from scheduling.reading_decks.cycles import is_due, readers
from scheduling.reading_decks.rule import site_rule


class Command(SiteCommand):
    help = "Fade the reading cards that were not opened lately, for each learner whose turn has come."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("name", nargs="?", help="The user's name. By default, everyone.")

    def run(self, options: dict[str, Any]) -> CommandResult:
        users, rule = [self.find_user(options["name"])] if options["name"] else readers(), site_rule()
        counts = [
            self.run_job(create_job(user, "downscale"))["downscaled"]
            for user in users
            if is_due(user, rule, now_ms())
        ]
        line = f"Faded {counted(sum(counts), 'reading card')} of {counted(len(counts), 'learner')}."
        return CommandResult(
            {"downscaled": sum(counts), "cycles": len(counts)},
            [line if counts else "It is not yet time to fade anyone’s reading cards."],
        )
