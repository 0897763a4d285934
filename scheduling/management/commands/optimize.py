from typing import Any

from core.jobs.queueing import create_job
from core.management.base import CommandResult, SiteCommand


class Command(SiteCommand):
    help = "Tune a learner's schedule to their past answers, and use the result if it predicts better."

    def run(self, options: dict[str, Any]) -> CommandResult:
        result = self.run_job(create_job(self.find_user(options["name"]), "optimize"))
        weights = ", ".join(f"{weight:g}" for weight in result["parameters"])
        return CommandResult(
            result,
            [
                result["reason"],
                *filter(None, [result["changes"]]),
                *["The tuned settings are better. To use them, open Dashboard › Your schedule."]
                * result["better_fit_waits"],
                *result["warnings"],
                f"The memory model in use is {result['model']}, with these weights: {weights}",
            ],
        )
