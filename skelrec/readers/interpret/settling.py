"""Bringing joints into the conventions of a Recording."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats, Ids
from skelrec.base.limits import MAX_COORDINATE, check_size
from skelrec.errors import RecordingError
from skelrec.layouts import Layout
from skelrec.layouts.axes import Axes
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.recording import Recording
from skelrec.readers.options import ReadOptions


def are_fractions(joints: Floats) -> bool:
    """Return whether 2D joints are fractions of a picture. Guessed legs can lie far below it."""
    x = joints[..., 0]
    return not ((x > 4) & (x < MAX_COORDINATE)).any()


def settle_joints(
    joints: Floats,
    confidence: Floats | None,
    layout: Layout,
    options: ReadOptions,
    axes: Axes | None = None,
) -> tuple[Floats, Floats | None]:
    """Return new (..., joints, dims) joints in skelrec's axes with NaN for every missing mark."""
    # Column by column: NumPy reduces a short last axis slowly.
    extent = np.abs(joints[..., 0])
    for axis in range(1, layout.dims):
        np.maximum(extent, np.abs(joints[..., axis]), out=extent)
    missing = ~((extent > 0) & (extent < MAX_COORDINATE))
    if confidence is not None:
        missing |= confidence <= 0
    joints = joints.copy()
    joints[missing] = np.nan

    axes = axes or layout.axes
    if options.up or options.left_handed:
        axes = Axes(options.up or axes.up, options.left_handed)
    if options.aspect and layout.dims == 2 and are_fractions(joints):
        joints[..., 0] *= options.aspect
    joints = axes.to_standard(joints)
    if options.mirrored:
        joints = joints.take(layout.mirror, axis=-2)
        joints[..., 0] *= -1
        confidence = None if confidence is None else confidence.take(layout.mirror, axis=-1)
    return joints, confidence


def build_recording(
    joints: ArrayLike,
    layout: Layout,
    options: ReadOptions,
    *,
    source: str,
    format: str,
    time_s: ArrayLike | None = None,
    confidence: ArrayLike | None = None,
    ids: Ids | None = None,
    axes: Axes | None = None,
    notes: Sequence[str] = (),
) -> Recording:
    """Return the Recording of what a reader found.

    Args:
        joints: (frames, people, joints, dims) in the source's axes; zeros, NaN, infinity and a
            confidence of 0 mark a missing joint.
        time_s: (frames,) where the source has times; otherwise `options.fps` sets them.
        axes: the source's axes, if they are not those of the layout's own tool.
    """
    with np.errstate(over="ignore"):
        positions = np.asarray(joints, np.float32)
        scores = None if confidence is None else np.asarray(confidence, np.float32)
    frames, people, count, dims = positions.shape
    check_size(source, frames, people, count)
    if frames == 0:
        raise RecordingError(f"{source}: holds no frames")
    if (count, dims) != (len(layout), layout.dims):
        raise RecordingError(
            f"{source}: has {count} joints in {dims}D, "
            f"but the layout {layout.name} has {len(layout)} in {layout.dims}D"
        )
    positions, scores = settle_joints(positions, scores, layout, options, axes)
    if np.isnan(positions).all():
        raise RecordingError(f"{source}: nobody is in any frame")

    if time_s is None:
        times = np.arange(frames) / (options.fps or DEFAULT_FPS)
    else:
        times = np.asarray(time_s, np.float64)
        if not np.isfinite(times).all():
            raise RecordingError(f"{source}: frame {np.isfinite(times).argmin() + 1} has no time")
        times = times - times[0]
        if (backwards := np.diff(times) < 0).any():
            raise RecordingError(f"{source}: time runs backwards at frame {backwards.argmax() + 2}")
    return Recording(positions, times, layout, scores, ids, source, format, tuple(notes))
