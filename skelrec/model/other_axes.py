"""Naming the option when a clip would be known with other axes."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from skelrec.layouts.axes import Evidence, OtherAxes
from skelrec.model.model import Model
from skelrec.model.prediction import Prediction, predict
from skelrec.model.sample import Sample, stacked

# By how much other axes must fit better to overrule a label. Turned upright, a sit-up is a good
# squat and a push-up a good pull-up, so a repeated action is given more room.
_BETTER, _MUCH_BETTER = 0.15, 0.3
_UNMISTAKABLE = 0.7  # the window score that makes up for having no evidence from the body


def with_axes_hint(
    prediction: Prediction,
    sample: Sample,
    others: Sequence[OtherAxes],
    model: Model,
    threshold: float,
) -> Prediction:
    """Return the prediction, or *unknown* with the option under which the clip is better known.

    Args:
        others: the axes that the source may have. A known, upright clip tries none of them.
    """
    least = Evidence.POSSIBLE if prediction.label else Evidence.SLIGHT
    doubts = [other for other in others if other.evidence >= least]
    hint = _hint(prediction, sample, doubts, model, threshold)
    if hint is None and prediction.label is None:
        turns = [other for other in others if other.evidence == Evidence.NONE]
        hint = _hint(prediction, sample, _repeating(sample, turns, model), model, threshold)
    return prediction if hint is None else replace(prediction, label=None, reason=hint)


def _hint(
    own: Prediction, sample: Sample, others: Sequence[OtherAxes], model: Model, threshold: float
) -> str | None:
    """Return the reason that names the best of the other axes, if they beat the clip's own."""
    if not others:
        return None
    turned = [_turned(sample, other) for other in others]
    found = predict(model, turned, threshold, 1)
    known = [at for at, one in enumerate(found) if one.label]
    if not known:
        return None
    *fits, own_fit = _fits(model, [*turned, sample], [*found, own])
    best = max(known, key=fits.__getitem__)
    label = found[best].label
    # Whoever lies still would, turned upright, stand still.
    background = model.info.background
    if label == own.label or (
        label in background and (own.label or own.top[0].label in background)
    ):
        return None
    if own.label:
        if own.label in model.info.ongoing:
            needed = _MUCH_BETTER
        else:
            needed = _BETTER if others[best].evidence < Evidence.LIKELY else -np.inf
        if fits[best] - own_fit <= needed:
            return None
    return f"its axes may be turned: with {others[best].options} it is {label}"


def _fits(model: Model, samples: list[Sample], found: list[Prediction]) -> list[float]:
    """Return from 0 to 1 how well each sample fits its best class."""
    names, rows = model.info.class_names, model.window_scores(*stacked(samples)).tolist()
    return [
        (one.score * one.familiarity + row[names.index(one.top[0].label)]) / 2
        for one, row in zip(found, rows, strict=True)
    ]


def _repeating(sample: Sample, turns: list[OtherAxes], model: Model) -> list[OtherAxes]:
    """Return the turns that plainly show a repeated action, such as push-ups.

    Other classes prove nothing: on its side, nearly any unknown action is a fall or lying still.
    """
    if not (turns and model.info.ongoing):
        return []
    scores = model.window_scores(*stacked([_turned(sample, turn) for turn in turns]))
    best = scores[:, np.isin(model.info.class_names, model.info.ongoing)].max(axis=1)
    return [turn for turn, score in zip(turns, best, strict=True) if score > _UNMISTAKABLE]


def _turned(sample: Sample, axes: OtherAxes) -> Sample:
    clip = sample.clip and replace(sample.clip, joints=sample.clip.joints @ axes.matrix)
    return replace(sample, joints=sample.joints @ axes.matrix, clip=clip)
