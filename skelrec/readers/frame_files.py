"""Recordings saved as a file per frame, as OpenPose and Ultralytics do."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path

from skelrec.base.files import natural_key
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.finding import list_folder, recordings_under
from skelrec.readers.formats import check_file
from skelrec.readers.json.collector import Collector, Row
from skelrec.readers.json.documents import json_rows
from skelrec.readers.options import ReadOptions
from skelrec.readers.ultralytics import label_rows

_OPENPOSE = re.compile(r"(.*?)[0-9]{12}(_keypoints\.json)", re.IGNORECASE)
_NAMED_BY_PICTURE = re.compile(r"().*(_keypoints\.json)", re.IGNORECASE)
_NUMBERED = re.compile(r"(.*?)[0-9]+((?:[23]d|[^0-9])*\.(?:json|txt))", re.IGNORECASE)
_SAMPLES = 8
_MAX_FRAME_BYTES = 2**20
_CROWD = 16  # where nothing marks the frames, only their number tells people from frames


def read_frame_files(path: Path, options: ReadOptions) -> Recording:
    """Read a folder that holds one series of frames, or the series that a pattern names."""
    folder, wanted = (path, None) if path.is_dir() else (path.parent, path.name)
    start = (wanted or "").partition("*")[0]
    names = [name for name in list_folder(folder)[0] if name.startswith(start)]
    series = [
        members
        for pattern, members in _by_pattern(names).items()
        if wanted in (None, pattern) and _are_frames(folder, members)
    ]
    if len(series) != 1:
        count = 0 if wanted else sum(1 for _ in recordings_under(folder))
        found = f"{count:,} recordings, not the frames of one" if count else "no recordings"
        raise RecordingError(f"{path}: holds {found}")
    gathering = Collector(str(path))
    for name in sorted(series[0], key=natural_key):
        rows = list(_rows(folder / name))
        frame = rows[0] if rows else Row(str(folder / name), [])
        people = [person for row in rows for person in row.people]
        gathering.add(replace(frame, people=people, label=name))
    recording = gathering.recording(options, "JSON", {})
    return replace(recording, format=f"{recording.format} frames")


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
    for name in names[:: max(1, len(names) // _SAMPLES)]:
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


def _rows(path: Path) -> Iterator[Row]:
    is_labels = path.suffix.casefold() == ".txt"
    if is_labels and path.is_file() and path.stat().st_size == 0:
        return iter(())
    check_file(path)
    return label_rows(path) if is_labels else json_rows(path, {})
