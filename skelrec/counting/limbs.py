"""One person's recent motion as evenly sampled, smoothed limb vectors."""

import math

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.layouts import LAYOUTS, Layout
from skelrec.motion.geometry import mean_length, squared_length

RATE = 15  # samples a second
_SIZE_S = 3.0  # how slowly the body's size follows a change
_NOISE = 0.25  # the jitter, in limb lengths, at which a limb starts to count for less
_DEPTH = 4.0  # how many limb lengths a picture's person is taken to be from the camera
_MARGIN = 2  # the samples on each side that smoothing needs

# On the common layout, whose joints are the head and then left and right pairs: the neck, and
# pairs of trunk sides, upper arms, forearms, thighs and shins. The last row is the body's height.
_ENDS = [0, 1, 2, 3, 4, 5, 6, 9, 10, 11, 12]
_ROOTS = [1, 7, 8, 1, 2, 3, 4, 7, 8, 9, 10]
_TRUNK, _UPPER_ARMS, _FOREARMS, _THIGHS, _SHINS = ([row, row + 1] for row in range(1, 11, 2))
_HEIGHT = len(_ENDS)
_SHOULDER_SHARE = 0.4  # a raised arm is less of an effort than a bent one


def counting_layout(dims: int) -> Layout:
    return LAYOUTS["common13" if dims == 3 else "common13_2d"]


class Limbs:
    """Lengths are in units of the person's mean limb. Samples are numbered from the first ever.

    Frames may come in blocks of any size, with the same result.
    """

    def __init__(self, dims: int) -> None:
        self.dims = dims
        self.first = 0  # the oldest sample that is kept
        self._values = np.empty((0, (_HEIGHT + 1) * dims), np.float32)
        self._jitter = np.empty((0, _HEIGHT + 1), np.float32)
        self._places = np.empty((0, 2), np.float32)
        self._pending = np.empty((0, self._values.shape[1] + 2), np.float32)
        # Each limb as it was first seen. Values count from here, so a first sighting is no motion.
        self._origin = np.full(self._values.shape[1], np.nan, np.float32)
        self._start_s, self._last_s, self._taken = math.nan, math.nan, 0
        self._pose = np.full((1, 13, dims), np.nan, np.float32)
        self._swapped = np.zeros(2, bool)
        self._vectors = np.full((1, _HEIGHT + 1, dims), np.nan, np.float32)
        self._size, self._sized = 0.0, 0
        self._centre = np.full((1, dims), np.nan, np.float32)
        self._travelled = np.zeros(dims, np.float32)

    @property
    def end(self) -> int:
        """The number of the next sample."""
        return self.first + len(self._values)

    def time_s(self, sample: int) -> float:
        return self._start_s + sample / RATE

    def __getitem__(self, samples: int | slice) -> Floats:
        """Return (samples, values), or one sample's values."""
        if isinstance(samples, slice):
            return self._values[samples.start - self.first : samples.stop - self.first]
        return self._values[samples - self.first]

    def weights(self, start: int, end: int) -> Floats:
        """Return how far each value can be trusted between two samples, from 0 to 1."""
        jitter = self._jitter[start - self.first : end - self.first].mean(axis=0)
        return np.repeat(1 / np.sqrt(1 + np.square(jitter / _NOISE)), self.dims)

    def travel(self, start: int, end: int) -> float:
        """Return how far the person got over the floor between two samples."""
        return math.dist(self._places[start - self.first], self._places[end - self.first])

    def rise(self, change: Floats) -> float:
        """Return how much of a change of values is the whole body going up or down."""
        return abs(float(change[_HEIGHT * self.dims + 1]))

    def flexion(self, sample: int) -> float:
        """Return the sum of the joints' angles from an upright pose with hanging arms."""
        limbs = (self[sample] + self._origin).reshape(-1, self.dims)
        unit = limbs / np.sqrt(squared_length(limbs) + 1e-9)[:, None]

        def angles(one: Floats, other: Floats) -> float:
            return float(np.nansum(np.arccos(np.clip((one * other).sum(axis=1), -1, 1))))

        down, arms, thighs = -unit[_TRUNK], unit[_UPPER_ARMS], unit[_THIGHS]
        bent = angles(arms, unit[_FOREARMS]) + angles(thighs, unit[_SHINS]) + angles(down, thighs)
        return bent + _SHOULDER_SHARE * angles(down, arms)

    def add(self, joints: Floats, time_s: Times) -> None:
        """Take the next (frames, joints, dims) on the `counting_layout`."""
        if math.isnan(self._start_s):
            self._start_s = self._last_s = float(time_s[0])
        joints = self._unswapped(joints)
        shoulders = (joints[:, 1] + joints[:, 2]) / 2
        vectors = np.concatenate([joints[:, _ENDS] - joints[:, _ROOTS], shoulders[:, None]], axis=1)
        vectors[:, 0] = joints[:, 0] - shoulders
        vectors = _held(np.concatenate([self._vectors, vectors]))
        known_s = np.concatenate([[self._last_s], time_s])
        self._vectors, self._last_s = vectors[-1:], float(time_s[-1])
        taken = int((self._last_s - self._start_s) * RATE) + 1
        if taken > self._taken:
            wanted_s = self._start_s + np.arange(self._taken, taken) / RATE
            before = np.searchsorted(known_s, wanted_s).clip(1, len(time_s)) - 1
            steps_s = np.diff(known_s).clip(min=1e-9)
            share = (wanted_s - known_s[before]) / steps_s[before]
            one, other = vectors[before], vectors[before + 1]
            one = np.where(np.isnan(one), other, one)
            rows = self._scaled(one + (other - one) * share[:, None, None].astype(np.float32))
            self._smooth(rows if self._taken else np.concatenate([rows[:1]] * _MARGIN + [rows]))
            self._taken = taken

    def finish(self) -> None:
        """Give out the last samples, which were waiting for their successors."""
        self._smooth(self._pending[-1:].repeat(_MARGIN, axis=0))

    def forget(self, before: int) -> None:
        if (count := before - self.first) > 0:
            self._values, self._jitter = self._values[count:], self._jitter[count:]
            self._places, self.first = self._places[count:], before

    def _unswapped(self, joints: Floats) -> Floats:
        """Undo an estimator's sudden swaps of left and right, in the arms or in the legs."""
        poses = np.concatenate([self._pose, joints])
        self._pose = poses[-1:]
        pairs = poses[:, 1:].reshape(len(poses), 2, 3, 2, self.dims)  # half, joint, side
        steps = np.stack([pairs[1:], pairs[1:, :, :, ::-1]])
        steps -= pairs[:-1]
        steps = np.abs(steps)
        kept, crossed = np.nansum(steps, axis=(3, 4, 5))
        whole = np.isnan(pairs[..., 0, 0]) == np.isnan(pairs[..., 1, 0])
        swaps = (2 * crossed < kept) & whole[1:].all(axis=2)
        swapped = np.logical_xor.accumulate(swaps) ^ self._swapped
        self._swapped = swapped[-1]
        if not swapped.any():
            return joints
        sides = np.where(swapped[..., None, None, None], pairs[1:, :, :, ::-1], pairs[1:])
        return np.concatenate([joints[:, :1], sides.reshape(len(joints), -1, self.dims)], axis=1)

    def _scaled(self, vectors: Floats) -> Floats:
        """Return rows of the values, followed by the place on the floor."""
        lengths = mean_length(vectors[:, 1:_HEIGHT])
        sizes = np.full(len(vectors), np.nan, np.float32)
        for index, length in enumerate(lengths.tolist()):
            if length > 0:
                self._sized += 1
                self._size += (length - self._size) / min(self._sized, _SIZE_S * RATE)
                sizes[index] = self._size
        centres = np.concatenate([self._centre, vectors[:, _HEIGHT]])
        steps = np.nan_to_num(np.diff(centres, axis=0) / sizes[:, None])
        path = self._travelled + np.cumsum(steps, axis=0)
        self._centre, self._travelled = centres[-1:], path[-1]

        limbs = vectors / sizes[:, None, None]
        limbs[:, _HEIGHT] = 0
        limbs[:, _HEIGHT, 1] = path[:, 1]
        values = limbs.reshape(len(limbs), -1)
        if (unseen := np.isnan(self._origin)).any():
            first = values[np.isfinite(values).argmax(axis=0), np.arange(values.shape[1])]
            self._origin[unseen] = first[unseen]
        # In a picture, coming nearer shows as growing.
        depth = path[:, 2] if self.dims == 3 else _DEPTH * np.log(np.fmax(lengths, 1e-9))
        return np.column_stack([np.nan_to_num(values - self._origin), path[:, 0], depth])

    def _smooth(self, rows: Floats) -> None:
        """Append rows after a median of three, which drops a wild sample, and a short blur."""
        rows = np.concatenate([self._pending, rows])
        self._pending = rows[-2 * _MARGIN :]
        before, now, after = rows[:-2], rows[1:-1], rows[2:]
        median = np.clip(now, np.minimum(before, after), np.maximum(before, after))
        smooth = (median[:-2] + 2 * median[1:-1] + median[2:]) / 4
        kinks = (now - (before + after) / 2)[1:-1, :-2].reshape(len(smooth), _HEIGHT + 1, self.dims)
        self._values = np.concatenate([self._values, smooth[:, :-2]])
        self._places = np.concatenate([self._places, smooth[:, -2:]])
        self._jitter = np.concatenate([self._jitter, np.sqrt(squared_length(kinks))])


def _held(vectors: Floats) -> Floats:
    """Return (frames, limbs, dims) in which a lost limb stays as it was last seen."""
    seen = np.where(np.isnan(vectors[..., 0]), 0, np.arange(len(vectors))[:, None])
    return vectors[np.maximum.accumulate(seen), np.arange(vectors.shape[1])]
