"""A model's answer for one clip, and the rules that make it *unknown*."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Mask
from skelrec.model.info import ModelInfo
from skelrec.model.sample import Sample
from skelrec.motion.tracking import PersonId

SHORTEST_S = 0.25
_LONGEST_FACTOR = 3  # times the longest clip learned
_LEAST_SEEN = 0.4  # of the joints; the body from the waist up is enough


class ClassScore(NamedTuple):
    label: str
    score: float


@dataclass(frozen=True)
class Prediction:
    """What a clip shows.

    Attributes:
        label: the best class, or None for *unknown*.
        score: the best class's probability, supposing that the clip shows one of the classes.
        top: the best classes, best first, also when the clip is unknown.
        familiarity: from 0 to 1, how much the clip resembles what the model learned.
        reason: why `label` is None.
        person: who was judged: the source's id, or a number in order of appearance.
        dims: 2 or 3, which decides between the shipped models.
        notes: what was assumed in reading the source, and in choosing the person.
    """

    file: str
    label: str | None
    score: float
    top: tuple[ClassScore, ...]
    familiarity: float
    reason: str | None
    person: PersonId
    dims: int
    notes: tuple[str, ...] = ()

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `classify --json` prints."""
        return {
            "file": self.file,
            "label": self.label,
            "score": round(self.score, 4),
            "top": [{"label": label, "score": round(score, 4)} for label, score in self.top],
            "familiarity": round(self.familiarity, 4),
            "reason": self.reason,
            "person": self.person,
        }


def enough_seen(joints: Floats) -> Mask:
    """Return whether (..., frames, people, joints, dims) show enough of the first person."""
    lost = np.isnan(joints[..., 0, :, 0])
    return lost.sum(axis=(-2, -1)) <= (1 - _LEAST_SEEN) * lost.shape[-2] * lost.shape[-1]


def judge(
    sample: Sample, scores: Floats, familiarity: float, info: ModelInfo, threshold: float, top: int
) -> Prediction:
    """Return the prediction that a sample's (classes,) scores and familiarity amount to."""
    values = scores.tolist()
    ranking = sorted(range(len(values)), key=values.__getitem__, reverse=True)[:top]
    best = tuple(ClassScore(info.class_names[index], values[index]) for index in ranking)
    longest_s = info.duration_range_s[1]
    reason = None
    if not enough_seen(sample.joints):
        reason = "too little of the body is seen"
    elif sample.duration_s < SHORTEST_S:
        reason = f"{sample.duration_s:.2f} s is too short to show an action"
    elif sample.duration_s > _LONGEST_FACTOR * longest_s:
        reason = (
            f"{sample.duration_s:.0f} s is far longer than the {longest_s:.1f} s that the model "
            "learned; `stream` finds the actions in a long recording"
        )
    elif familiarity < threshold:
        reason = "it resembles no class"
    label = None if reason else best[0].label
    return Prediction(
        sample.file,
        label,
        best[0].score,
        best,
        familiarity,
        reason,
        sample.person,
        info.layout.dims,
        sample.notes,
    )
