"""Arrays in memory."""

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.joint_order import choose_layout, split_confidence, unflatten
from skelrec.readers.interpret.settling import build_recording
from skelrec.readers.options import ReadOptions

_SHAPES = "(frames, joints, dims) or (frames, people, joints, dims)"


def read_array(array: ArrayLike, options: ReadOptions, source: str = "array") -> Recording:
    values = frames_of(array, options, source)
    layout, notes = choose_layout(values, options, source)
    joints, confidence = split_confidence(values, layout)
    return build_recording(
        joints, layout, options, source=source, format="array", confidence=confidence, notes=notes
    )


def frames_of(array: ArrayLike, options: ReadOptions, source: str) -> Floats:
    """Return an array of any accepted shape as (frames, people, joints, columns)."""
    try:
        values = np.asarray(array)
    except (ValueError, TypeError) as error:
        raise RecordingError(f"{source}: not a regular array of shape {_SHAPES}") from error
    if values.dtype.kind not in "fiu":
        raise RecordingError(f"{source}: needs numbers of shape {_SHAPES}, not {values.dtype}")
    shape = values.shape
    if values.ndim == 2 and shape[1] > 5:
        values = unflatten(values, options, source)
    if values.ndim == 3:
        values = values[:, None]
    if values.ndim != 4 or not 2 <= values.shape[3] <= 5:
        raise RecordingError(f"{source}: has the shape {shape}, not {_SHAPES}")
    # pyskl puts the people first, and ST-GCN the coordinates, with two people last.
    if values.shape[1] >= 10 and len(values) <= (3 if values.shape[3] == 2 else 2):
        raise RecordingError(f"{source}: the shape {shape} must have frames first: {_SHAPES}")
    if not values.size:
        raise RecordingError(f"{source}: holds no {'people' if len(values) else 'frames'}")
    if values.dtype == np.float32:
        return values
    check_size(source, *values.shape[:3])
    with np.errstate(over="ignore", invalid="ignore"):
        return values.astype(np.float32)
