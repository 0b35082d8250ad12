"""Skeletons in the compact form that the player reads (assets/common/motion.js)."""

import math
from typing import Any

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask, Times
from skelrec.layouts import Layout, sources_of
from skelrec.layouts.anatomy import TORSO, split_side
from skelrec.motion.clips import Clip
from skelrec.motion.geometry import are_present
from skelrec.pages.document import packed

_MISSING, _STEPS = -32768, 32767
_STRAY_SHARE = 0.001  # of the joints may lie outside the picture, so that a glitch cannot shrink it
_POSES_FOR_BOUNDS = 4000


def figure_of(layout: Layout) -> dict[str, Any]:
    """Return how to draw a layout. Each end of a bone is the mean of a group of joints."""
    index = {name: joint for joint, name in enumerate(layout.joint_names)}
    head = next(iter(sources_of("head", layout)), ())
    shoulders, hips = (
        [index[name] for name in pair if name in index] for pair in (TORSO[:2], TORSO[2:])
    )
    sides = [split_side(name)[0].rstrip("_") for name in layout.joint_names]
    # In a layout without a neck, the shoulders hang from the face.
    from_face = [
        (joint, parent)
        for joint, parent in layout.bones
        if joint in shoulders and layout.joint_names[parent] in ("head", "nose")
    ]
    bones = [
        ([joint], [parent]) for joint, parent in layout.bones if (joint, parent) not in from_face
    ]
    if from_face:
        bones += [([joint], shoulders) for joint in (from_face[0][1], *shoulders)]
    if "pelvis" not in index:
        bones += [([joint], hips) for joint in hips]
    return {
        "dims": layout.dims,
        "sides": sides,
        "bones": bones,
        "head": head,
        "torso": shoulders + hips[::-1],
    }


def motion_of(
    joints: Floats,
    time_s: Times,
    most_points: int,
    people: Ints | None = None,
    doubtful: Mask | None = None,
) -> dict[str, Any]:
    """Pack the poses that are present, dropping frames evenly to keep about `most_points` joints.

    Args:
        joints: (frames, places, joints, dims), NaN where missing.
        people: (frames, places), whose each pose is, or -1. By default a place is a person.
        doubtful: (frames, places, joints), the joints to draw faintly.
    """
    present = are_present(joints)
    stride = max(1, math.ceil(present.sum() * joints.shape[2] / most_points))
    # Starting at a frame with somebody in it leaves at least one pose.
    kept = np.arange(present.any(axis=1).argmax() % stride, len(joints), stride)
    rows, places = np.nonzero(present[kept])
    frames = kept[rows]
    poses = joints[frames, places]
    faint = None if doubtful is None else doubtful[frames, places]

    low, high, body_size = _extent(poses, faint)
    centre, unit = (low + high) / 2, 2 * max(float((high - low).max()), body_size) / _STEPS
    steps = np.rint((poses - centre) / np.float32(unit)).clip(-_STEPS, _STEPS)
    duration_s, waits_s = Clip(joints, time_s).duration_s, np.diff(np.unique(time_s))
    return {
        "duration_s": duration_s,
        "frame_s": float(np.median(waits_s)) if len(waits_s) else duration_s / len(time_s),
        "stride": stride,
        "reach": ((high - low) / 2 / unit).tolist(),
        "body_size": body_size / unit,
        "time_s": packed(time_s[kept] - time_s[0], "<f8"),
        "starts": packed(np.searchsorted(rows, np.arange(len(kept) + 1)), "<i4"),
        "people": packed(places if people is None else people[frames, places], "<i4"),
        "points": packed(np.nan_to_num(steps, copy=False, nan=_MISSING), "<i2"),
        "doubtful": "" if faint is None else packed(np.packbits(faint, bitorder="little"), "u1"),
    }


def _extent(poses: Floats, faint: Mask | None) -> tuple[Floats, Floats, float]:
    """Return the corners of the scene, and a body's usual length."""
    step = math.ceil(len(poses) / _POSES_FOR_BOUNDS)
    sample = poses[::step]
    if faint is not None:
        trusted = np.where(faint[::step, :, None], np.nan, sample)
        sample = sample if np.isnan(trusted).all() else trusted
    seen = sample[~np.isnan(sample[..., 0])]
    low, high = np.quantile(seen, (_STRAY_SHARE, 1 - _STRAY_SHARE), axis=0).astype(np.float32)
    lengths = (np.fmax.reduce(sample, axis=1) - np.fmin.reduce(sample, axis=1)).max(axis=1)
    return low, high, float(np.nanmedian(lengths)) or 1.0
