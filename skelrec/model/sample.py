"""One input of a model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.motion.tracking import PersonId


@dataclass(frozen=True, eq=False)
class Sample:
    """A model's input, (frames, people, joints, dims), and where it came from."""

    joints: Floats
    duration_s: float
    file: str
    person: PersonId = 0
    notes: tuple[str, ...] = ()


def stacked(samples: Sequence[Sample]) -> tuple[Floats, Floats]:
    """Return the samples' joints and durations as one batch."""
    joints = np.array([sample.joints for sample in samples])
    return joints, np.array([sample.duration_s for sample in samples], np.float32)
