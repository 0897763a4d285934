from argparse import ArgumentParser
from typing import Any

from classes.demo import CLASS_USERNAMES, simulated_teacher
from collection.demo.learner import create_learner, plan_exam
from collection.demo.simulation import DAYS
from core.accounts import links
from core.basics.days import now_ms
from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand
from core.models import User


class Command(SiteCommand):
    help = "Add a simulated learner and class, to show srsweb in use. Run it again to get new links."

    def add_arguments(self, parser: ArgumentParser) -> None:
        pass

    def run(self, options: dict[str, Any]) -> CommandResult:
        simulated = User.objects.filter(is_simulated=True).exclude(username__regex=CLASS_USERNAMES)
        user = simulated.first() or create_learner(now_ms=now_ms())
        if not user.active_parameters:
            self.run_job(create_job(user, "optimize"))
            user.refresh_from_db()
        plan_exam(user, now_ms=now_ms())
        teacher = simulated_teacher(now_ms=now_ms())
        urls = {"login_url": links.login_url(user), "teacher_login_url": links.login_url(teacher)}
        lines = [
            "With the server running, open one of these links. Each works once.",
            f"{user} has {DAYS} days of simulated study:",
            urls["login_url"],
            f"{teacher} has a simulated class:",
            urls["teacher_login_url"],
        ]
        return CommandResult({"username": user.username, **urls}, lines)
