"""Packs Markdown files from this machine's disk, with the media that they use, into a ZIP file to import."""

import os
import shutil
from functools import partial
from io import FileIO
from pathlib import Path
from typing import IO
from zipfile import ZipFile

from collection.formats import limits
from collection.formats.markdown.reader import read_markdown
from collection.formats.markdown.vault import (
    MACROS,
    Vault,
    VaultFile,
    is_hidden,
    is_markdown_name,
    media_kind,
)
from collection.formats.warnings import Warnings
from core.text.characters import UNSTORABLE, normalized


def pack_folder(folder: Path, target: IO[bytes]) -> None:
    paths = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not is_hidden(name)]
        paths += [Path(parent, name) for name in names if not is_hidden(name)]
        limits.check_count("entries", len(paths), limits.PACKAGE_ENTRIES)
    _pack(folder, paths, target)


def pack_with_neighbours(file: Path, target: IO[bytes]) -> bool:
    """Pack a file with the media and macros that it names in its own folder. Return False if it has none."""
    vault, folder = _vault_of(file.parent, [file]), file.parent.resolve()
    read_markdown(vault, Warnings())
    named = [name for name in [*vault.missing, MACROS] if name == MACROS or media_kind(name)]
    neighbours = [folder / name for name in named if not is_hidden(name) and (folder / name).is_file()]
    if neighbours:
        _pack(folder, [folder / file.name, *neighbours], target)
    return bool(neighbours)


def _pack(folder: Path, paths: list[Path], target: IO[bytes]) -> None:
    vault = _vault_of(folder, paths)
    read_markdown(vault, Warnings())
    with ZipFile(target, "w", strict_timestamps=False) as archive:
        for path in vault.files:
            if is_markdown_name(path) or path == MACROS or path in vault.used_paths:
                with (
                    vault.files[path].open() as source,
                    archive.open(f"folder/{path}", "w", force_zip64=True) as copy,
                ):
                    shutil.copyfileobj(source, copy)


def _vault_of(folder: Path, paths: list[Path]) -> Vault:
    """A link to a file outside the folder is not followed."""
    inside = (path for path in paths if path.is_file() and path.resolve().is_relative_to(folder.resolve()))
    return Vault(
        {
            normalized(UNSTORABLE.sub("", path.relative_to(folder).as_posix())): VaultFile(
                path.stat().st_size, partial(FileIO, path)
            )
            for path in inside
        }
    )
