"""The names of the files that may hold a recording, and the checks on any of them."""

import os
import re
import stat
from pathlib import Path

from skelrec.base.limits import MAX_FILE_BYTES
from skelrec.errors import RecordingError

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".trc", ".xlsx", ".parquet")
SUFFIXES = (".skeleton", ".bvh", ".c3d", ".npy", ".npz", *JSON_SUFFIXES, *TABLE_SUFFIXES)
# A browser or a file manager adds "(1)" or "copy" to the name of a second file.
MARKS_NAME = re.compile(
    r"(.*)\.marks(?: ?\(\d+\)| (?:- )?copy| \d+)?(?:\.csv|\.tsv|\.txt|\.xlsx)+", re.IGNORECASE
)
_CLUTTER = ("__MACOSX", "__pycache__")


def check_file(path: Path) -> None:
    """Refuse a file that is empty, too large, or a pipe or device that might never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise RecordingError(f"{path}: not a regular file")
    if status.st_size == 0:
        raise RecordingError(f"{path}: the file is empty")
    if status.st_size > MAX_FILE_BYTES:
        raise RecordingError(f"{path}: {status.st_size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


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
