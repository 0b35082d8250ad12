"""Finding the recordings among the files that a user names."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from skelrec.base.files import PathLike, natural_key
from skelrec.readers.formats import JSON_SUFFIXES, MARKS_NAME, SUFFIXES, TABLE_SUFFIXES

_CLUTTER = ("__MACOSX", "__pycache__")


def find_recordings(paths: Iterable[PathLike]) -> Iterator[Path]:
    """Yield the recordings under each folder, and any other path as it is.

    A folder without recordings is yielded too, so that reading it reports that.
    """
    named = [Path(path) for path in paths]
    # A shell's *.csv also names the marks files.
    for path in [path for path in named if not MARKS_NAME.fullmatch(path.name)] or named:
        yield from (path.is_dir() and list(recordings_under(path))) or [path]


def recordings_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """Yield a folder's recordings in natural order, passing over stray files.

    A folder of frame files is one recording; if it holds anything else, each series of frames is a
    `name_*.json` pattern.
    """
    resolved = folder.resolve()
    if resolved in above:  # a link back up the tree
        return
    try:
        files, folders = list_folder(folder)
    except OSError:
        yield folder  # reading it reports the cause
        return
    if any(name.casefold().endswith(JSON_SUFFIXES + TABLE_SUFFIXES) for name in files):
        from skelrec.readers.frame_files import split_series
        from skelrec.readers.strays import is_stray

        series, files = split_series(folder, files)
        files = [name for name in files if not is_stray(folder / name)]
        if (
            len(series) == 1
            and not files
            and not any(_holds_any(folder / name) for name in folders)
        ):
            yield folder
            return
        files += series
    inner = set(folders)
    for name in sorted([*files, *folders], key=natural_key):
        if name in inner:
            yield from recordings_under(folder / name, above | {resolved})
        else:
            yield folder / name


def list_folder(folder: Path) -> tuple[list[str], list[str]]:
    """Return the names of a folder's files that might be recordings, and of its folders."""
    files, folders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            if entry.name.startswith((".", "~$")) or entry.name in _CLUTTER:
                continue
            if entry.is_dir():
                folders.append(entry.name)
            elif entry.name.casefold().endswith(SUFFIXES) and not MARKS_NAME.fullmatch(entry.name):
                files.append(entry.name)
    return files, folders


def _holds_any(folder: Path) -> bool:
    return any(
        name.casefold().endswith(SUFFIXES) for _, _, names in os.walk(folder) for name in names
    )
