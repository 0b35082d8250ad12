"""A cleaned stretch of motion, and resampling it by time."""

from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats, Times

DEFAULT_FPS = 30.0


@dataclass(frozen=True, eq=False)
class Clip:
    """One or two people, each keeping their place on the people axis.

    Attributes:
        joints: (frames, people, joints, dims), NaN where missing.
        time_s: (frames,), never decreasing.
    """

    joints: Floats
    time_s: Times

    @property
    def duration_s(self) -> float:
        """The time covered, counting half a frame before the first and after the last."""
        count = len(self.time_s)
        span = float(self.time_s[-1] - self.time_s[0])
        return span * count / (count - 1) if span > 0 else count / DEFAULT_FPS

    def resampled(self, frames: int) -> Floats:
        """Return (frames, people, joints, dims), evenly spaced in time with half-frame centres."""
        middle = (self.time_s[0] + self.time_s[-1]) / 2
        offsets = (np.arange(frames) - (frames - 1) / 2) * (self.duration_s / frames)
        return sample_at(self.joints, self.time_s, middle + offsets)


def sample_at(joints: Floats, time_s: Times, wanted_s: Times) -> Floats:
    """Interpolate (frames, ...) joints linearly at times of any shape, holding both ends."""
    return blend_frames(joints, np.interp(wanted_s, time_s, np.arange(len(time_s))))


def blend_frames(joints: Floats, positions: Times) -> Floats:
    """Return (frames, ...) joints at fractional frame positions of any shape."""
    before = positions.astype(np.int64)
    share = (positions - before).astype(np.float32)
    first = joints.take(before, axis=0)
    blend = joints.take(before + (share > 0), axis=0)
    blend -= first
    blend *= share.reshape(share.shape + (1,) * (joints.ndim - 1))
    blend += first
    return blend
