"""Marked motion, and joining it end to end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from recipe.editing import FPS, continued, lengths, mirrored
from skelrec.base.arrays import Floats

NO_LABEL = -1


class Stretch(NamedTuple):
    """A marked action, in frames.

    Attributes:
        label: one of LABELS.
        cycle: the least part of it that shows what it is; 0 means all of it.
        pseudo_class: its place among the classes that only teach the embedding, or NO_LABEL.
    """

    start: int
    end: int
    label: str
    cycle: float = 0
    pseudo_class: int = NO_LABEL

    def shifted(self, frames: int) -> "Stretch":
        return self._replace(start=self.start + frames, end=self.end + frames)


class Take(NamedTuple):
    motion: Floats
    stretches: tuple[Stretch, ...]

    @classmethod
    def whole(cls, motion: Floats, label: str, cycle: float = 0) -> "Take":
        return cls(motion, (Stretch(0, len(motion), label, cycle),))

    def mirrored(self) -> "Take":
        return Take(mirrored(self.motion), self.stretches)


def joined(takes: Sequence[Take]) -> Take:
    """Let each take go on from where the last ends; unlike poses are eased for longer."""
    motions, stretches = [takes[0].motion], list(takes[0].stretches)
    for take in takes[1:]:
        gap = lengths(continued(motions[-1], take.motion[:2], 1)[1] - motions[-1][-1]).max()
        stretches += [one.shifted(sum(map(len, motions))) for one in take.stretches]
        motions.append(
            continued(motions[-1], take.motion, int(FPS * (0.2 + 0.6 * gap.clip(max=1))))
        )
    return Take(np.concatenate(motions), tuple(stretches))
