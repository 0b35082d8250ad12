"""Checking the frames that an application pushes, and packing a tick's frames into one block."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats, Ids, Times
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.layouts import Layout
from skelrec.motion.tracking import PersonId
from skelrec.readers.interpret.joint_order import split_confidence
from skelrec.readers.interpret.settling import settle_joints
from skelrec.readers.options import ReadOptions

FrameIds = Sequence[PersonId | None] | None
_SHAPES = "(joints, dims) or (people, joints, dims)"


class Frame(NamedTuple):
    values: Floats  # (people, joints, columns), as the source gave them
    time_s: float
    ids: FrameIds


class Block(NamedTuple):
    """Consecutive frames, as a Recording holds them."""

    joints: Floats
    confidence: Floats | None
    time_s: Times
    ids: Ids | None


def frame_values(joints: ArrayLike | None, ids: FrameIds) -> Floats | None:
    """Return a copy of a frame as (people, joints, columns), or None if nobody is in it."""
    if joints is None:
        return None
    try:
        values = np.array(joints, np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        raise RecordingError(f"a frame must be numbers of shape {_SHAPES}") from error
    if not values.size:
        return None
    if values.ndim == 2:
        values = values[None]
    if values.ndim != 3:
        raise RecordingError(f"a frame has the shape {values.shape}, not {_SHAPES}")
    if ids is not None and len(ids) != len(values):
        raise RecordingError(f"a frame has {len(values)} people but {len(ids)} ids")
    check_size("a frame", 1, len(values), values.shape[1])
    return values


def block_of(frames: Sequence[Frame], layout: Layout, options: ReadOptions) -> Block:
    """Return frames that all have the same joints and columns, in skelrec's axes."""
    people = max(len(frame.values) for frame in frames)
    values = np.full((len(frames), people, *frames[0].values.shape[1:]), np.nan, np.float32)
    named = any(frame.ids is not None for frame in frames)
    ids = np.full((len(frames), people), None, object) if named else None
    for index, frame in enumerate(frames):
        values[index, : len(frame.values)] = frame.values
        if ids is not None and frame.ids is not None:
            ids[index, : len(frame.ids)] = frame.ids
    joints, confidence = settle_joints(*split_confidence(values, layout), layout, options)
    return Block(joints, confidence, np.array([frame.time_s for frame in frames]), ids)
