"""Runs the Python files in which researchers define models. Only the command line uses this."""

import ast
import inspect
import runpy
import sys
import traceback
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from pathlib import Path

from analytics.evaluation.own_models import FaultyModel, check_definition
from core.basics.errors import UserError
from scheduling.memory.model import Model

_MODULE_NAME = "srsweb_model_file"


def models_in(path: Path) -> dict[str, type[Model]]:
    """Return the file's models by name. A class without a name of its own only serves as a base class."""
    if not path.is_file():
        raise UserError(f"There is no file {path}.")
    if (folder := str(path.resolve().parent)) not in sys.path:
        sys.path.append(folder)  # The file can import the modules beside it.
    with mistakes_explained(path):
        defined = runpy.run_path(str(path), run_name=_MODULE_NAME).values()
    kinds = [each for each in defined if inspect.isclass(each) and issubclass(each, Model)]
    found: dict[str, type[Model]] = {}
    for kind in dict.fromkeys(kinds):
        is_base = "name" not in vars(kind) and any(kind in other.__bases__ for other in kinds)
        if kind.__module__ == _MODULE_NAME and not is_base:
            with mistakes_explained(path, kind):
                check_definition(kind)
                if kind.name in found:
                    raise FaultyModel(f"Two models are named “{kind.name}”.")
            found[kind.name] = kind
    if not found:
        raise UserError(
            f"{path} defines no model. It needs a subclass of `srsweb.research.CardModel` or `Model`."
        )
    return found


def files_by_model(paths: Sequence[Path]) -> dict[type[Model], Path]:
    found: dict[type[Model], Path] = {}
    for path in dict.fromkeys(paths):
        for name, kind in models_in(path).items():
            if earlier := [file for other, file in found.items() if other.name == name]:
                raise UserError(f"{earlier[0]} and {path} both have a model named “{name}”.")
            found[kind] = path
    return found


@contextmanager
def mistakes_explained(path: Path, kind: type[Model] | None = None) -> Iterator[None]:
    """Turn any error into a message that names a line of the file. What the file prints goes to stderr."""
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Exception, SystemExit) as error:
        line = _line_of_error(error, path) or (kind and _line_of_class(kind, path))
        raise UserError(f"{path}{f', line {line}' if line else ''}: {_description(error)}") from None


def _line_of_error(error: BaseException, path: Path) -> int | None:
    if isinstance(error, SyntaxError) and error.filename == str(path):
        return error.lineno
    lines = [
        frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == str(path)
    ]
    return lines[-1] if lines else None


def _line_of_class(kind: type[Model], path: Path) -> int | None:
    classes = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.ClassDef))
    return next((node.lineno for node in classes if node.name == kind.__name__), None)


def _description(error: BaseException) -> str:
    if isinstance(error, FaultyModel):
        return str(error)
    message = f"{type(error).__name__}: {error.msg if isinstance(error, SyntaxError) else error}"
    if "truth value of an array" in message or "converted to Python scalars" in message:
        message = message.partition(". ")[0] + (
            ". A model gets arrays of many cards. Use `where`, `minimum`, `maximum`, `exp` and `log` from "
            "srsweb.research in place of `if`, `min`, `max` and the `math` module."
        )
    if "read-only" in message:
        message += ". A model must not change the history. Change a copy instead."
    return message
