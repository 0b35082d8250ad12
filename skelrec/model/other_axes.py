"""Naming the option when a clip would be known with other axes."""

from collections.abc import Sequence
from dataclasses import replace

from skelrec.layouts.axes import OtherAxes
from skelrec.model.model import Model
from skelrec.model.prediction import Prediction, predict
from skelrec.model.sample import Sample


def with_axes_hint(
    prediction: Prediction,
    sample: Sample,
    others: Sequence[OtherAxes],
    model: Model,
    threshold: float,
) -> Prediction:
    """Return the prediction, or *unknown* with the option under which the clip is better known.

    Args:
        others: the axes that the body left in doubt. Nearly always there are none.
    """
    if prediction.label is not None:
        others = [other for other in others if other.is_likely]
    if not others:
        return prediction
    found = predict(model, [_turned(sample, other) for other in others], threshold, 1)
    best = max(range(len(found)), key=lambda at: (bool(found[at].label), found[at].familiarity))
    label = found[best].label
    # Whoever lies still would, turned upright, stand still.
    if label in (None, prediction.label) or (prediction.label and label in model.info.background):
        return prediction
    reason = f"its axes may be turned: with {others[best].options} it is {label}"
    return replace(prediction, label=None, reason=reason)


def _turned(sample: Sample, axes: OtherAxes) -> Sample:
    clip = sample.clip and replace(sample.clip, joints=sample.clip.joints @ axes.matrix)
    return replace(sample, joints=sample.joints @ axes.matrix, clip=clip)
