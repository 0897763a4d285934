from typing import Any

from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand


class Command(SiteCommand):
    help = "Fit a learner's model, test it on held-out reviews, and activate it if it is better."

    def run(self, options: dict[str, Any]) -> CommandResult:
        result = self.run_job(create_job(self.find_user(options["name"]), "optimize"))
        weights = ", ".join(f"{weight:g}" for weight in result["parameters"])
        return CommandResult(
            result,
            [
                result["reason"],
                *filter(None, [result["changes"]]),
                *["The new fit is better. To use it, open Dashboard › Your model."]
                * result["better_fit_waits"],
                *result["warnings"],
                f"{result['model']}: {weights}",
            ],
        )
