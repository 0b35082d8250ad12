"""C3D motion capture, read by the `c3d` library."""

import warnings
from pathlib import Path

import c3d
import numpy as np

from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.interpret.vocabulary import positive_number
from skelrec.readers.options import ReadOptions

# Beside its markers, a gait model stores its results as if they were points.
_NOT_POSITIONS = ("ANGLES", "FORCES", "MOMENTS", "POWERS", "SCALARS", "REACTIONS")


def read_c3d(path: Path, options: ReadOptions) -> Recording:
    """Read the named points. Where names start with "Anna:" and "Ben:", those are two people."""
    try:
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            reader = c3d.Reader(file)
            count, stated, fps = int(reader.point_used), reader.frame_count, reader.point_rate
            labels = _texts(reader, "LABELS", "LABELS2", "LABELS3", "LABELS4")[:count]
            results = set(_texts(reader, *_NOT_POSITIONS))
            check_size(str(path), int(stated), 1, count)
            frames = [points for _, points, _ in reader.read_frames(analog_transform=False)]
    except (RecordingError, OSError):
        raise
    except Exception as error:  # the library has no error of its own
        raise RecordingError(f"{path}: not a whole C3D file ({error})") from error
    if len(frames) < stated - 1 or not frames:
        raise RecordingError(f"{path}: cut off after {len(frames):,} of its {stated:,} frames")
    points = np.array(frames)
    points[points[..., 3] < 0] = np.nan  # a negative residual marks a hidden marker

    subjects: dict[str, dict[str, int]] = {}
    for index, label in enumerate(labels):
        subject, _, name = label.rpartition(":")
        if label not in results and not name.startswith("*"):
            subjects.setdefault(subject, {}).setdefault(name, index)
    if not subjects:
        raise RecordingError(f"{path}: holds no named points")
    names = max(map(list, subjects.values()), key=len)
    # A prop, such as a ball or a box, has few of the body's markers.
    people = {key: own for key, own in subjects.items() if 2 * len(own.keys() & names) > len(names)}
    columns = np.array([[own.get(name, -1) for name in names] for own in people.values()])
    values = np.where(columns[..., None] < 0, np.nan, points[:, columns, :3])
    ids = np.array([list(people)] * len(values), object) if len(people) > 1 else None
    time_s = np.arange(len(values)) / float(fps) if positive_number(fps) else None
    return recording_of(Poses(values, str(path), "C3D", 3, names, time_s=time_s, ids=ids), options)


def _texts(reader: c3d.Reader, *keys: str) -> list[str]:
    lists = (reader.get(f"POINT:{key}") for key in keys)
    return [str(text).strip() for one in lists if one is not None for text in one.string_array]
