"""Writes the files that a command's user names."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO

from core.basics.errors import UserError


def check_replaceable(path: Path, kind: str, is_of_kind: Callable[[Path], bool]) -> None:
    """Refuse a path that holds anything but an empty file or an earlier output of the same kind."""
    if path.exists() and not (path.is_file() and (not path.stat().st_size or is_of_kind(path))):
        raise UserError(f"{path} exists and is not {kind}. Choose another name, or remove it.")


def starts_with(path: Path, start: str) -> bool:
    with path.open("rb") as file:
        return file.read(len(start.encode())) == start.encode()


@contextmanager
def private_file(path: Path) -> Iterator[IO[bytes]]:
    """Yield a file that only its owner can read. It takes the place of `path` if the block succeeds."""
    path = path.resolve()
    file = NamedTemporaryFile(dir=path.parent, prefix=".srsweb-", suffix=".partial", delete=False)  # noqa: SIM115
    try:
        with file:
            yield file.file
        Path(file.name).replace(path)
    finally:
        Path(file.name).unlink(missing_ok=True)
