"""Which reader takes which file. A reader is imported when its first file comes."""

from collections.abc import Callable
from pathlib import Path

from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.files import JSON_SUFFIXES, MARKS_NAME, SUFFIXES, TABLE_SUFFIXES, check_file
from skelrec.readers.finding import recordings_under
from skelrec.readers.options import ReadOptions

_VIDEO_SUFFIXES = (".mp4", ".mov", ".avi", ".mkv", ".webm", ".m4v", ".wmv", ".mpg", ".mpeg", ".flv")


def read_path(path: Path, options: ReadOptions) -> Recording:
    """Return the recording in a file, a folder of frame files or a `name_*.json` series."""
    try:
        if path.is_dir() or ("*" in path.name and not path.exists()):
            return _read_series(path, options)
        check_file(path)
        return _reader_for(path)(path, options)
    except OSError as error:
        raise RecordingError(f"{error.filename or path}: {error.strerror or error}") from error


def _read_series(path: Path, options: ReadOptions) -> Recording:
    from skelrec.readers.frame_files import frames_in, read_frame_files

    if files := frames_in(path):
        return read_frame_files(files, str(path), options)
    count = sum(1 for _ in recordings_under(path)) if path.is_dir() else 0
    found = f"{count:,} recordings, not the frames of one" if count else "no recordings"
    raise RecordingError(f"{path}: holds {found}")


def _reader_for(path: Path) -> Callable[[Path, ReadOptions], Recording]:
    suffix = path.suffix.casefold()
    if MARKS_NAME.fullmatch(path.name):
        raise RecordingError(f"{path}: holds marks, not joints; give the recording beside it")
    if suffix in _VIDEO_SUFFIXES:
        raise RecordingError(
            f"{path}: a video, but skelrec reads joint positions; find them first with "
            "python examples/video.py VIDEO --save NAME.npz"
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
    if suffix == ".c3d":
        from skelrec.readers.c3d_files import read_c3d

        return read_c3d
    if suffix in JSON_SUFFIXES:
        from skelrec.readers.json.documents import read_json

        return read_json
    if suffix in TABLE_SUFFIXES:
        from skelrec.readers.tables.table import read_table
        from skelrec.readers.ultralytics import is_label_file, read_labels

        return read_labels if suffix == ".txt" and is_label_file(path) else read_table
    raise RecordingError(f"{path}: not a known kind of recording ({', '.join(SUFFIXES)})")
