"""Marks, which say what happens when in a recording."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import Times
from skelrec.motion.clips import DEFAULT_FPS


@dataclass(frozen=True)
class Mark:
    """One action, from `start_s` up to `end_s`, counted from the recording's first frame.

    `person` is an id as events give it; None leaves open who acts.
    """

    start_s: float
    end_s: float
    label: str
    person: int | str | None = None

    def frames(self, time_s: NDArray[np.floating]) -> tuple[int, int]:
        """Return the first frame inside the mark and the frame after its last."""
        # Marks are often rounded to milliseconds, which must not move them by a frame.
        first, end = np.searchsorted(time_s, [self.start_s - 1e-3, self.end_s - 1e-3])
        return int(first), int(end)


Marks = tuple[Mark, ...]


def frame_ends(time_s: Times) -> Times:
    """Return when each frame ends: at the next one, or after the usual step if that is sooner."""
    steps = np.diff(time_s)
    usual = np.median(steps[steps > 0]) if steps.any() else 1 / DEFAULT_FPS
    return time_s + np.minimum(np.append(steps, usual), usual)
