"""Finding the recordings among the files that a user names."""

import json
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skelrec.base.files import PathLike, natural_key
from skelrec.base.text import open_text
from skelrec.errors import RecordingError
from skelrec.readers.files import JSON_SUFFIXES, MARKS_NAME, SUFFIXES, TABLE_SUFFIXES, list_folder

_HEAD = 2**16
_PAPERWORK = re.compile(r"(readme|licen[cs]e|notes?|changelog|requirements)([ ._-].*)?\.txt")
_JSON_POSITIONS = re.compile(
    r'\[\s*(-?[0-9.]+\s*,\s*-?[0-9]*\.|\[\s*-?[0-9])|x"\s*:|"(people|bodies|keypoints|instances)"',
    re.IGNORECASE,
)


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
    if any(name.casefold().endswith((".npy", *JSON_SUFFIXES, *TABLE_SUFFIXES)) for name in files):
        from skelrec.readers.frame_files import split_series

        series, files = split_series(folder, files)
        files = [name for name in files if not _is_stray(folder / name)]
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


def _holds_any(folder: Path) -> bool:
    return any(
        name.casefold().endswith(SUFFIXES) for _, _, names in os.walk(folder) for name in names
    )


def _is_stray(path: Path) -> bool:
    """Return whether a file is a README, a list of labels or settings, and not a recording.

    When in doubt it counts as a recording, so that a damaged one gets its error.
    """
    from skelrec.readers.tables.opening import CONVERTED_SUFFIXES, open_table
    from skelrec.readers.tables.text import looks_like_poses

    name = path.name.casefold()
    if not name.endswith(JSON_SUFFIXES + TABLE_SUFFIXES) or not path.is_file():
        return False
    if _PAPERWORK.fullmatch(name):
        return True
    try:
        is_sheet = name.endswith(CONVERTED_SUFFIXES)
        opened = open_table(path, looks_like_poses, only_head=True) if is_sheet else open_text(path)
        with opened as file:
            head = file.read(_HEAD)
    except (RecordingError, OSError):
        return False
    if not head.strip():
        return name.endswith(".xlsx")
    if name.endswith(JSON_SUFFIXES):
        return len(head) < _HEAD and not _JSON_POSITIONS.search(head) and _is_json_object(head)
    lines = head.splitlines()
    return not any(map(looks_like_poses, lines)) and (name.endswith(".txt") or len(lines) > 1)


def _is_json_object(text: str) -> bool:
    try:
        return bool(json.loads(text))
    except (ValueError, RecursionError):
        return False
