"""Recordings saved as a file per frame, as OpenPose, Ultralytics and many scripts do."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path

import numpy as np

from skelrec.base.arrays import npy_header
from skelrec.base.files import natural_key
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.array import poses_of
from skelrec.readers.files import check_file, list_folder
from skelrec.readers.interpret.poses import recording_of
from skelrec.readers.interpret.timing import timeline
from skelrec.readers.interpret.vocabulary import MAX_COLUMNS
from skelrec.readers.json.collector import Collector, Row
from skelrec.readers.json.documents import json_rows
from skelrec.readers.numpy_files import load_joints
from skelrec.readers.options import ReadOptions
from skelrec.readers.ultralytics import label_rows

_OPENPOSE = re.compile(r"(.*?)[0-9]{12}(_keypoints\.json)", re.IGNORECASE)
_NAMED_BY_PICTURE = re.compile(r"().*(_keypoints\.json)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)[0-9]+((?:[23]d|[^0-9])*\.(?:json|txt|npy))", re.IGNORECASE)
_SAMPLES = 8
_MAX_FRAME_BYTES = 2**20
_FEW_PEOPLE = 6
_CROWD = 16  # where nothing marks the frames, only their number tells people from frames


def frames_in(path: Path) -> list[Path]:
    """Return, in order, a folder's one series of frames or the series that a pattern names."""
    folder, wanted = (path, None) if path.is_dir() else (path.parent, path.name)
    start = (wanted or "").partition("*")[0]
    names = [name for name in list_folder(folder)[0] if name.startswith(start)]
    series = [
        members
        for pattern, members in _by_pattern(names).items()
        if wanted in (None, pattern) and _are_frames(folder, members)
    ]
    return (
        [folder / name for name in sorted(series[0], key=natural_key)] if len(series) == 1 else []
    )


def read_frame_files(files: Sequence[Path], source: str, options: ReadOptions) -> Recording:
    if files[0].suffix.casefold() == ".npy":
        return _read_arrays(files, source, options)
    collector = Collector(source)
    for file in files:
        rows = list(_rows(file))
        frame = rows[0] if rows else Row(str(file), [])
        frame.people, frame.label = [person for row in rows for person in row.people], file.name
        collector.add(frame)
    recording = collector.recording(options, "JSON", {})
    return replace(recording, format=f"{recording.format} frames")


def _read_arrays(files: Sequence[Path], source: str, options: ReadOptions) -> Recording:
    arrays = []
    for file in files:
        check_file(file)
        arrays.append(load_joints(file))
    largest = max(arrays, key=np.size)
    line = timeline(len(files), options, source, [file.name for file in files])
    check_size(source, line.frames, 1, largest.size // MAX_COLUMNS)
    stacked = np.full((line.frames, *largest.shape), np.nan, np.float32)
    for file, frame, array in zip(files, line.frame_of, arrays, strict=True):
        # Only the number of people may change, and a frame without any may be empty.
        fits = array.shape[largest.ndim == 3 :] == largest.shape[largest.ndim == 3 :]
        if array.size and not (fits and array.ndim and array.dtype.kind in "fiu"):
            raise RecordingError(f"{file}: needs numbers of the others' shape, {largest.shape}")
        if array.size:
            with np.errstate(over="ignore"):
                stacked[frame, : len(array)] = array
    poses = poses_of(stacked, options, source, "NumPy frames")
    return recording_of(replace(poses, time_s=line.time_s, notes=line.notes), options)


def split_series(folder: Path, names: Sequence[str]) -> tuple[list[str], list[str]]:
    """Return a pattern for each series of frame files among these names, and the other names."""
    series = {
        pattern: members
        for pattern, members in _by_pattern(names).items()
        if _are_frames(folder, members)
    }
    taken = {name for members in series.values() for name in members}
    return list(series), [name for name in names if name not in taken]


def _by_pattern(names: Iterable[str]) -> dict[str, list[str]]:
    series: dict[str, list[str]] = {}
    for name in sorted(names):
        match = _OPENPOSE.fullmatch(name) or _NAMED_BY_PICTURE.fullmatch(name)
        if match := match or _NUMBERED.fullmatch(name):
            series.setdefault(f"{match[1]}*{match[2]}", []).append(name)
    return series


def _are_frames(folder: Path, names: Sequence[str]) -> bool:
    """Return whether these files hold a frame each, unlike clip_1.json and clip_2.json."""
    if len(names) < 2:
        return False
    if _OPENPOSE.fullmatch(names[0]):
        return True
    samples = names[:: max(1, len(names) // _SAMPLES)]
    if names[0].casefold().endswith(".npy"):
        return _are_frame_arrays([folder / name for name in samples], len(names))
    for name in samples:
        try:
            if (folder / name).stat().st_size > _MAX_FRAME_BYTES:
                return False
            rows = list(islice(_rows(folder / name), _CROWD))
        except (RecordingError, OSError):
            continue
        if people := [person for row in rows for person in row.people]:
            labels = {row.label for row in rows}
            if people[0].tool in ("Ultralytics", "MMPose") and labels == {None}:
                return len(rows) < _CROWD
            return len(rows) == 1 or (len(labels) == 1 and None not in labels)
    return False


def _are_frame_arrays(samples: Sequence[Path], count: int) -> bool:
    """Return whether arrays are a flat pose, (joints, columns) or a few people's each."""
    shapes = []
    for path in samples:
        with suppress(RecordingError, OSError):
            check_file(path)
            with path.open("rb") as file:
                shapes.append(npy_header(file, path.stat().st_size, str(path))[0])
    # Many arrays of a few poses each are frames of several people, not very short clips.
    most = _FEW_PEOPLE if count >= _CROWD else 1
    return bool(shapes) and all(
        len(shape) == 1
        or (
            len(shape) > 1
            and (math.prod(shape[:-2]) <= most if shape[-1] <= MAX_COLUMNS else shape[:-1] == (1,))
        )
        for shape in shapes
    )


def _rows(path: Path) -> Iterator[Row]:
    is_labels = path.suffix.casefold() == ".txt"
    if is_labels and path.is_file() and path.stat().st_size == 0:
        return iter(())
    check_file(path)
    return label_rows(path) if is_labels else json_rows(path, {})
