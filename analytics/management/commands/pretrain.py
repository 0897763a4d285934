from argparse import ArgumentParser
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from analytics.evaluation.catalogue import MODELS, require_installed
from analytics.evaluation.neural.progress import Progress
from analytics.evaluation.neural.rwkv.sizes import SIZES
from analytics.evaluation.neural.weight_selection import folder_of_weights
from analytics.evaluation.pretraining import PretrainingRequest, pretrain, scan_learners
from analytics.evaluation.sources import find_learners
from analytics.management.input_files import (
    add_reading_options,
    file_errors_explained,
    reading_options,
    skip_and_warning_lines,
)
from core.basics.errors import UserError
from core.management.base import CommandResult, SiteCommand
from core.text.plain import counted

_NEURAL = [name for name, kind in MODELS.items() if kind.network]
_LIMITS = {"steps": (1, 10**8), "simulated": (0, 10_000), "seed": (0, 2**32 - 1)}


class Command(SiteCommand):
    help = "Train a neural model on the answers of many learners."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "model", type=str.lower, choices=_NEURAL, metavar="MODEL", help=", ".join(_NEURAL)
        )
        parser.add_argument(
            "paths",
            nargs="*",
            type=Path,
            metavar="PATH",
            help="Files, or folders of files. Each file holds one learner.",
        )
        parser.add_argument(
            "--out",
            type=Path,
            default=Path("weights"),
            metavar="DIR",
            help="The folder to save the weights in. By default ./weights.",
        )
        parser.add_argument("--replace", action="store_true", help="Overwrite the weights that are there.")
        parser.add_argument("--simulated", type=int, default=0, metavar="N", help="Add N simulated learners.")
        parser.add_argument(
            "--start-from",
            metavar="DIR",
            help="Start from existing weights: a folder, `shipped` or `simulated`.",
        )
        parser.add_argument("--size", choices=SIZES, help="The size of the RWKV model. By default small.")
        parser.add_argument(
            "--steps",
            type=int,
            metavar="N",
            help="How long to train: the number of epochs, Reptile rounds or RWKV batches.",
        )
        parser.add_argument(
            "--seed",
            type=int,
            default=0,
            help="The seed for all random choices, so that a run can be repeated.",
        )
        add_reading_options(parser)

    def run(self, options: dict[str, Any]) -> CommandResult:
        require_installed(options["model"])
        request, folder = _request_from(options), options["out"]
        load_options = replace(reading_options(options), outlier_filter=False)
        path = folder / f"{request.network}.npz"
        progress = Progress(partial(self.stderr.write, style_func=str))
        with file_errors_explained():
            if folder.is_file():
                raise UserError(f"{folder} is not a folder.")
            if path.exists() and not options["replace"]:
                raise UserError(f"{path} is there already. Give another --out, or --replace.")
            scan = scan_learners(find_learners(options["paths"]), load_options, progress)
            folder.mkdir(parents=True, exist_ok=True)
            weights = pretrain(request, scan, load_options, path, progress)
        run, count = weights.runs[-1], weights.parameter_count
        trained_on = [f"{counted(len(run['logs']), 'log')} of {counted(scan.reviews, 'review')}"] * bool(
            run["logs"]
        )
        trained_on += [counted(request.simulated, "simulated learner")] * bool(request.simulated)
        return CommandResult(
            {"model": request.network, "path": str(path), "parameters": count, **run}
            | {"skipped": scan.skipped, "warnings": scan.warnings},
            [
                f"Trained {count:,} parameters on {' and '.join(trained_on)} in {run['seconds']:,} s.",
                f"Wrote {path}. To score other learners with it: srsweb benchmark PATH… --weights {folder}",
                *skip_and_warning_lines(scan.skipped, scan.warnings),
            ],
        )


def _request_from(options: dict[str, Any]) -> PretrainingRequest:
    network, start = MODELS[options["model"]].network, None
    for name, (lowest, highest) in _LIMITS.items():
        if options[name] is not None and not lowest <= options[name] <= highest:
            raise UserError(f"--{name} is a number from {lowest} to {highest:,}.")
    if not options["paths"] and not options["simulated"]:
        raise UserError("Name some logs to train on, or give --simulated N.")
    if options["size"] and (network != "rwkv" or options["start_from"]):
        raise UserError("--size works only for an RWKV model that is trained from scratch.")
    if options["start_from"]:
        start = folder_of_weights(options["start_from"]) / f"{network}.npz"
    return PretrainingRequest(
        network, options["size"], start, options["simulated"], options["steps"], options["seed"]
    )
