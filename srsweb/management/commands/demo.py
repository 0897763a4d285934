from argparse import ArgumentParser
from typing import Any

from collection.demo.learner import create_learner, plan_exam
from collection.demo.simulation import DAYS
from core.accounts import links
from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.models import User


class Command(SiteCommand):
    help = "Add a simulated learner, to show what srsweb looks like in use. Run it again to get a new link."

    def add_arguments(self, parser: ArgumentParser) -> None:
        pass

    def run(self, options: dict[str, Any]) -> CommandResult:
        user = User.objects.filter(is_simulated=True).first() or create_learner(now_ms=now_ms())
        if not user.active_parameters:
            self.run_job(create_job(user, "optimize"))
            user.refresh_from_db()
        plan_exam(user, now_ms=now_ms())
        url = links.login_url(user)
        lines = [
            f"{user} has {DAYS} days of simulated study.",
            "With the server running, open this link. It works once:",
            url,
        ]
        return CommandResult({"username": user.username, "login_url": url}, lines)
