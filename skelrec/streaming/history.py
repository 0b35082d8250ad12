"""One person's recent frames, and when they last moved."""

import math

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.motion.cleaning import Track
from skelrec.motion.gaps import MAX_GAP_S, fill_gaps
from skelrec.motion.geometry import body_size, mean_seen, squared_length
from skelrec.motion.tracking import PersonId
from skelrec.streaming.intake import TICK_S


class History:
    """Keeps the last `span_s` of a person. A joint has moved once it is `still` body sizes away.

    Attributes:
        ticks, passed: the ticks since the person was first seen, and since the sighting before.
    """

    def __init__(self, person: PersonId, joints: Floats, span_s: float, still: float) -> None:
        self.person, self._span_s, self._still = person, span_s + MAX_GAP_S, still
        self._joints, self._time_s = joints[:0], np.empty(0)
        self.pose = self._rest_pose = np.full(joints.shape[1:], np.nan, np.float32)
        self._squared_reach = self._moved_s = self.last_seen_s = 0.0
        self._first_s, self.ticks, self.passed = math.nan, 0, 1

    @property
    def rested_s(self) -> float:
        return self.last_seen_s - self._moved_s

    def add(self, joints: Floats, time_s: Times) -> None:
        """Take a tick's (frames, joints, dims)."""
        self.last_seen_s = float(time_s[-1])
        if not len(self._time_s):
            self._first_s = self.last_seen_s
        ticks = round((self.last_seen_s - self._first_s) / TICK_S)
        self.ticks, self.passed = ticks, ticks - self.ticks
        kept = self._time_s.searchsorted(self.last_seen_s - self._span_s)
        self._joints = np.concatenate([self._joints[kept:], joints])
        self._time_s = np.concatenate([self._time_s[kept:], time_s])

        # The mean over a tick takes most of the jitter out.
        self.pose = mean_seen(joints.reshape(len(joints), -1)).reshape(joints.shape[1:])
        squares = squared_length(self.pose - self._rest_pose)
        if not np.fmax.reduce(squares) <= self._squared_reach:
            self._rest_pose, self._moved_s = self.pose, self.last_seen_s
            self._squared_reach = float(self._still * body_size(self.pose)) ** 2
        elif np.isnan(squares).any():  # A joint that comes into view is watched from then on.
            self._rest_pose = np.where(np.isnan(self._rest_pose), self.pose, self._rest_pose)

    def track(self, start_s: float) -> Track:
        """Return the frames since a little before `start_s`, with their gaps filled."""
        first = self._time_s.searchsorted(min(start_s, self.last_seen_s) - MAX_GAP_S)
        time_s = self._time_s[first:]
        return Track(self.person, fill_gaps(self._joints[first:], time_s), time_s)
