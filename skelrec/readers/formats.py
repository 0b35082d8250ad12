"""Which reader takes which file. A reader is imported when its first file comes."""

import re
import stat
from collections.abc import Callable
from pathlib import Path

from skelrec.base.limits import MAX_FILE_BYTES
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.options import ReadOptions

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
TABLE_SUFFIXES = (".csv", ".tsv", ".txt", ".trc")
SUFFIXES = (".skeleton", ".bvh", ".npy", ".npz", *JSON_SUFFIXES, *TABLE_SUFFIXES)
# A browser or a file manager adds "(1)" or "copy" to the name of a second file.
MARKS_NAME = re.compile(
    r"(.*)\.marks(?: ?\(\d+\)| (?:- )?copy| \d+)?(?:\.csv|\.tsv|\.txt|\.xlsx)+", re.IGNORECASE
)
_VIDEO_SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v", ".wmv", ".mpg", ".mpeg", ".flv")


def read_path(path: Path, options: ReadOptions) -> Recording:
    """Return the recording in a file, a folder of frame files or a `name_*.json` series."""
    try:
        if path.is_dir() or ("*" in path.name and not path.exists()):
            from skelrec.readers.frame_files import read_frame_files

            return read_frame_files(path, options)
        check_file(path)
        return _reader_for(path)(path, options)
    except OSError as error:
        raise RecordingError(f"{error.filename or path}: {error.strerror or error}") from error


def check_file(path: Path) -> None:
    """Refuse a file that is empty, too large, or a pipe or device that might never end."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise RecordingError(f"{path}: not a regular file")
    if status.st_size == 0:
        raise RecordingError(f"{path}: the file is empty")
    if status.st_size > MAX_FILE_BYTES:
        raise RecordingError(f"{path}: {status.st_size:,} bytes; the limit is {MAX_FILE_BYTES:,}")


def _reader_for(path: Path) -> Callable[[Path, ReadOptions], Recording]:
    suffix = path.suffix.casefold()
    if MARKS_NAME.fullmatch(path.name):
        raise RecordingError(f"{path}: holds marks, not joints; give the recording beside it")
    if suffix in _VIDEO_SUFFIXES:
        raise RecordingError(
            f"{path}: a video, but skelrec reads joint positions; find them first with "
            f"python examples/video.py VIDEO --save NAME.npz"
        )
    if suffix == ".skeleton":
        from skelrec.readers.skeleton import read_skeleton

        return read_skeleton
    if suffix in (".npy", ".npz"):
        from skelrec.readers.numpy_files import read_npy_file, read_npz_file

        return read_npy_file if suffix == ".npy" else read_npz_file
    if suffix == ".bvh":
        from skelrec.readers.bvh import read_bvh

        return read_bvh
    if suffix in JSON_SUFFIXES:
        from skelrec.readers.json.documents import read_json

        return read_json
    if suffix in TABLE_SUFFIXES:
        from skelrec.readers import ultralytics
        from skelrec.readers.tables import table

        return ultralytics.read_labels if ultralytics.is_label_file(path) else table.read_table
    raise RecordingError(f"{path}: not a known kind of recording ({', '.join(SUFFIXES)})")
