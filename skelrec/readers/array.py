"""Arrays in memory."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.joint_order import unflatten
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions
from skelrec.readers.results import (
    are_alike,
    detections_of,
    has_keypoints,
    movenet_people,
    names_of,
    stacked,
)

_SHAPES = "(frames, joints, dims) or (frames, people, joints, dims)"


def read_array(array: ArrayLike, options: ReadOptions, source: str = "array") -> Recording:
    return recording_of(poses_of(array, options, source, "array"), options)


def poses_of(array: ArrayLike, options: ReadOptions, source: str, format: str) -> Poses:
    """Return the poses in an array of any accepted shape."""
    try:
        values = np.asarray(array) if _may_be_numbers(array) else None
    except (ValueError, TypeError):
        values = None
    if values is None or (values.dtype == object and not isinstance(array, np.ndarray)):
        return _poses_of_results(array, source, format)
    if values.dtype.kind not in "fiu":
        raise RecordingError(f"{source}: needs numbers of shape {_SHAPES}, not {values.dtype}")
    shape, usual = values.shape, tuple[str, ...]()
    if (people := movenet_people(values, 1)) is not None:
        values, usual = people, ("movenet",)
    elif values.ndim == 2 and shape[1] > 5:
        values = unflatten(values, options, source)
    elif not 3 <= values.ndim <= 4 or not 2 <= shape[-1] <= 5:
        raise RecordingError(f"{source}: has the shape {shape}, not {_SHAPES}")
    if values.ndim == 3:
        values = values[:, None]
    elif len(values) == 1 and values.shape[1] >= 10:
        values = values.swapaxes(0, 1)  # a batch of one clip
    # pyskl puts the people first, and ST-GCN the coordinates, with two people last.
    if values.shape[1] >= 10 and len(values) <= (3 if values.shape[3] == 2 else 2):
        raise RecordingError(f"{source}: the shape {shape} must have frames first: {_SHAPES}")
    if not values.size:
        raise RecordingError(f"{source}: holds no {'people' if len(values) else 'frames'}")
    if values.dtype != np.float32:
        check_size(source, *values.shape[:3])
        with np.errstate(over="ignore", invalid="ignore"):
            values = values.astype(np.float32)
    return Poses(values, source, format, usual=usual)


def _may_be_numbers(array: Any) -> bool:
    """Ultralytics' results can be indexed without end, which NumPy would try."""
    first = array[0] if isinstance(array, list | tuple) and array else None
    first = first[0] if isinstance(first, list) and first else first
    return not has_keypoints(first)


def _poses_of_results(frames: Any, source: str, format: str) -> Poses:
    """Return the poses in a list of what `Stream.push` takes, such as an estimator's results."""
    try:
        if isinstance(frames, Mapping):  # each joint's name, and its positions over time
            poses = zip(*frames.values(), strict=True)
            frames = [dict(zip(frames, pose, strict=True)) for pose in poses]
        found = [detections_of(frame) for frame in frames]
    except (RecordingError, TypeError, ValueError) as error:
        raise RecordingError(
            f"{source}: not a regular array of shape {_SHAPES}: {error}"
        ) from error
    seen = list(filter(None, found))
    if not seen:
        raise RecordingError(f"{source}: nobody is in any frame")
    if not all(are_alike(frame, seen[0]) for frame in seen):
        raise RecordingError(f"{source}: not a regular array: the frames have different joints")
    return stacked(found, names_of(seen), source, format)
