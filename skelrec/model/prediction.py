"""A model's answer for one clip, and the rules that make it *unknown*."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Mask, Times
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.sample import Sample, active_span, stacked, windows_of
from skelrec.model.windows import WindowPlan
from skelrec.motion.clips import sample_at
from skelrec.motion.geometry import squared_length
from skelrec.motion.tracking import PersonId

SHORTEST_S = 0.1
_LONGEST_FACTOR = 3  # times the longest clip learned
_ONE_ACTION = 0.55  # of a clip's time or motion must be one class, for a window to speak for it
_STEP_S = 0.2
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


def predict(
    model: Model, samples: Sequence[Sample], threshold: float, top: int
) -> list[Prediction]:
    """Judge each sample; one that is loosely cut is judged by the window that holds its action."""
    predictions = _judged(model, samples, threshold, top)
    for index, sample in enumerate(samples):
        if sample.clip is None:
            continue
        if span := active_span(sample.joints, sample.duration_s):
            start_s, length_s = np.array([[0, span[0]], [sample.duration_s, span[1] - span[0]]])
            if action := _best_window(model, sample, start_s, length_s, 0):
                predictions[index] = _judged(model, [action], threshold, top)[0]
        if predictions[index].label in (None, *model.info.background):
            starts_s, lengths_s = WindowPlan.of(model.info).tiled(sample.duration_s)
            if action := _best_window(model, sample, starts_s, lengths_s, threshold):
                predictions[index] = _judged(model, [action], threshold, top)[0]
    return predictions


def _best_window(
    model: Model, sample: Sample, start_s: Times, length_s: Times, least: float
) -> Sample | None:
    """Return the window that is most like a whole action, unless other motion outweighs it."""
    info, clip = model.info, sample.clip
    if clip is None or not len(start_s):
        return None
    joints = windows_of(clip, clip.time_s[0] + start_s, length_s, info.frames)
    scores = model.window_scores(joints, length_s.astype(np.float32))
    scores *= enough_seen(joints)[:, None] & ~np.isin(info.class_names, info.background)
    # Where nothing scores, the later window wins: it is the one without the still ends.
    best = len(scores) - 1 - int(scores.max(axis=1)[::-1].argmax())
    if scores[best].max() < least:
        return None
    if least:
        time_s = np.arange(0, sample.duration_s, _STEP_S)
        since_s = time_s[1:, None] - start_s
        covering = scores.max(axis=1) * ((since_s >= 0) & (since_s < length_s))
        own = scores.argmax(axis=1)[covering.argmax(axis=1)] == scores[best].argmax()
        own &= covering.max(axis=1) >= least
        poses = sample_at(clip.joints[:, 0], clip.time_s, clip.time_s[0] + time_s)
        motion = np.nansum(squared_length(np.diff(poses, axis=0)), axis=1)
        if max(own.mean(), motion[own].sum() / (motion.sum() + 1e-20)) < _ONE_ACTION:
            return None
    return replace(sample, joints=joints[best], duration_s=float(length_s[best]))


def _judged(
    model: Model, samples: Sequence[Sample], threshold: float, top: int
) -> list[Prediction]:
    scores, familiarity = model.score(*stacked(samples))
    rows = zip(samples, scores, familiarity.tolist(), strict=True)
    return [judge(*row, model.info, threshold, top) for row in rows]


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
