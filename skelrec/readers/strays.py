"""Telling a README, a list of labels or a settings file from a recording with the same suffix.

When in doubt a file counts as a recording, so that a damaged one gets its error.
"""

import json
import re
from pathlib import Path

from skelrec.base.text import NUMBER, open_text
from skelrec.errors import RecordingError
from skelrec.readers.formats import JSON_SUFFIXES, TABLE_SUFFIXES
from skelrec.readers.interpret.point_columns import find_points

_HEAD = 2**16
_PAPERWORK = re.compile(r"(readme|licen[cs]e|notes?|changelog|requirements)([ ._-].*)?\.txt")
_JSON_POSITIONS = re.compile(
    r'\[\s*(-?[0-9.]+\s*,\s*-?[0-9]*\.|\[\s*-?[0-9])|x"\s*:|"(people|bodies|keypoints|instances)"',
    re.IGNORECASE,
)


def is_stray(path: Path) -> bool:
    name = path.name.casefold()
    if not name.endswith(JSON_SUFFIXES + TABLE_SUFFIXES) or not path.is_file():
        return False
    if _PAPERWORK.fullmatch(name):
        return True
    try:
        with open_text(path) as file:
            head = file.read(_HEAD)
    except (RecordingError, OSError):
        return False
    if not head.strip() or (len(head) == _HEAD and name.endswith(JSON_SUFFIXES)):
        return False
    if name.endswith(JSON_SUFFIXES):
        return not _JSON_POSITIONS.search(head) and _is_json_object(head)
    lines = head.splitlines()
    if any(map(_looks_like_poses, lines)):
        return False
    return name.endswith(".txt") or len(lines) > 1


def _is_json_object(text: str) -> bool:
    try:
        return bool(json.loads(text))
    except (ValueError, RecursionError):
        return False


def _looks_like_poses(line: str) -> bool:
    """Return whether a line is mostly numbers, or is a header with x and y columns."""
    cells = re.split(r"[,;|\s]+", line.strip())
    numbers = len(NUMBER.findall(line))
    if numbers >= 3 and numbers > 0.7 * len(cells):
        return True
    return "x" in line.casefold() and find_points(tuple(cells)) is not None
