from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.conf import settings

from analytics.comparison.report import is_report, report_html
from analytics.evaluation.catalogue import asks_for_text, chosen_models
from analytics.evaluation.content.embeddings import DEFAULT_EMBEDDING_MODEL
from analytics.evaluation.model_files import files_by_model
from analytics.evaluation.runner import Results, run_benchmark
from analytics.evaluation.sources import find_learners
from analytics.evaluation.summary import METRICS, summarise
from analytics.evaluation.table import table_lines
from analytics.management.input_files import (
    add_reading_options,
    file_errors_explained,
    reading_options,
    skip_and_warning_lines,
)
from core.basics.errors import UserError
from core.basics.output_files import check_replaceable, private_file
from core.management.base import CommandResult, SiteCommand


class Command(SiteCommand):
    help = "Measure how well memory models predict the answers in review logs or Anki files."
    needs_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "paths",
            nargs="+",
            type=Path,
            metavar="PATH",
            help="Files, or folders of files. Each file holds one learner.",
        )
        parser.add_argument(
            "--models", default="all", help="The models to score, with commas between them, or `all`."
        )
        parser.add_argument(
            "--model-file",
            action="append",
            default=[],
            type=Path,
            metavar="F.py",
            help="Run this Python file, and also score the models that it defines. You can give several.",
        )
        parser.add_argument(
            "--embedding-model",
            default=DEFAULT_EMBEDDING_MODEL,
            metavar="NAME",
            help="The sentence-transformers model for `content`: a folder, or a name on Hugging Face.",
        )
        parser.add_argument(
            "--predictions", type=Path, metavar="DIR", help="Save every prediction to this path."
        )
        parser.add_argument(
            "--report", type=Path, metavar="F.html", help="Save a web page with charts to this path."
        )
        parser.add_argument(
            "--no-outlier-filter",
            action="store_true",
            help="Also score cards whose first review came after an unusual gap.",
        )
        parser.add_argument(
            "--weights",
            action="append",
            default=[],
            metavar="DIR",
            help=(
                "A folder that `pretrain` made. If you give several, "
                "each learner is scored with the first one that was not trained on that learner."
            ),
        )
        add_reading_options(parser)
        parser.add_argument(
            "--processes",
            type=int,
            metavar="N",
            help="How many processes to run. By default, one for each core.",
        )

    def run(self, options: dict[str, Any]) -> CommandResult:
        report, predictions = options["report"], options["predictions"]
        weights = tuple(options["weights"])
        protocol = replace(
            reading_options(options),
            outlier_filter=not options["no_outlier_filter"],
            weights=weights,
            embedding_model=options["embedding_model"],
        )
        if options["processes"] is not None and options["processes"] < 1:
            raise UserError("Give at least 1 process.")
        if not protocol.embedding_model.strip():
            raise UserError("--embedding-model needs a folder or a name.")
        files, named = files_by_model(options["model_file"]), options["models"].split(",")
        own = {kind.name: kind for kind in files}
        models = chosen_models(named, own)
        with file_errors_explained():
            learners = find_learners(options["paths"])
            if report and (report.is_dir() or not report.parent.is_dir()):
                raise UserError(f"Cannot write {report}: name a file in a folder that exists.")
            if report:
                check_replaceable(report, "an earlier report", is_report)
            if predictions:
                predictions.mkdir(parents=True, exist_ok=True)
            results = run_benchmark(
                learners,
                list(models),
                protocol,
                cache=settings.DATA_DIR / "benchmark",
                predictions=predictions,
                model_files={kind.name: path for kind, path in files.items()},
                requires_text=asks_for_text(named, own),
                processes=options["processes"] or -1,
                on_progress=self._progress,
            )
            if not results.scores:
                name, reason = next(iter(results.skipped.items()))
                raise UserError(f"No learner can be scored. {name}: {reason}")
            summary = summarise(list(results.scores.values()), models)
            if report:
                with private_file(report) as file:
                    file.write(
                        report_html(summary, results.skipped, outlier_filter=protocol.outlier_filter).encode()
                    )
        data = {"models": summary.as_json(), "outlier_filter": protocol.outlier_filter} | _by_learner(results)
        return CommandResult(data, table_lines(summary) + _closing_lines(results))

    def _progress(self, done: int, total: int) -> None:
        if 50 * done // total > 50 * (done - 1) // total or done % 100 == 0:
            self.stderr.write(f"{done / total:4.0%} {done:,} of {total:,} scores", style_func=str)


def _by_learner(results: Results) -> dict[str, Any]:
    learners = {
        name: {model: {key: dict(score)[key] for key in ("n", *METRICS)} for model, score in scores.items()}
        for name, scores in results.scores.items()
    }
    weights = {
        name: {model: score["weights"] for model, score in scores.items() if "weights" in score}
        for name, scores in results.scores.items()
    }
    return {
        "learners": learners,
        "weights": weights,
        "skipped": results.skipped,
        "warnings": results.warnings,
    }


def _closing_lines(results: Results) -> list[str]:
    return [
        *skip_and_warning_lines(results.skipped, results.warnings),
        *[f"Scores kept from an earlier run: {results.resumed:,}."] * bool(results.resumed),
    ]
