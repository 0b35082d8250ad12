"""Filling the short gaps in which a joint was lost."""

import numpy as np

from skelrec.base.arrays import Floats, Times

MAX_GAP_S = 1.0
MAX_HOLD_S = 0.4


def fill_gaps(joints: Floats, time_s: Times) -> Floats:
    """Return (frames, ..., dims) joints with short gaps interpolated.

    A longer or open-ended gap only holds the nearest sighting for MAX_HOLD_S, so no frame depends
    on one more than MAX_GAP_S away, and a stream can do the same with that much delay.
    """
    frames, dims = len(joints), joints.shape[-1]
    lost = np.isnan(joints[..., 0]).reshape(frames, -1)
    if not lost.any():
        return joints
    frame, point = np.argwhere(lost & ~lost.all(axis=0)).T
    if not len(frame):
        return joints
    index = np.arange(frames, dtype=np.int32)[:, None]
    before = np.maximum.accumulate(np.where(lost, -1, index))[frame, point]
    after = np.minimum.accumulate(np.where(lost, frames, index)[::-1])[::-1][frame, point]
    padded = np.concatenate([time_s, [np.inf, -np.inf]])  # at indices `frames` and -1
    since, until = time_s[frame] - padded[before], padded[after] - time_s[frame]

    bridged = since + until <= MAX_GAP_S
    nearest = np.where(since <= until, before, after)
    before, after = np.where(bridged, before, nearest), np.where(bridged, after, nearest)
    share = np.divide(since, since + until, np.zeros_like(since), where=bridged & (since > 0))
    filled = joints.reshape(frames, -1, dims).copy()
    first, last = filled[before, point], filled[after, point]
    reached = bridged | (np.minimum(since, until) <= MAX_HOLD_S)
    filled[frame[reached], point[reached]] = (first + (last - first) * share[:, None])[reached]
    return filled.reshape(joints.shape)
