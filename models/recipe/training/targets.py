"""What a window should score, given the marked stretches of its scene."""

from typing import NamedTuple

import torch
from torch import Tensor

from recipe.classes import BACKGROUND, CLASSES, LABELS, OTHER, PASSING, SLOW, UNLABELLED
from recipe.editing import FPS
from recipe.takes import NO_LABEL
from recipe.training.draws import Draws

_FIRST_RESTING = LABELS.index(BACKGROUND[0])
_LIMBS = {"": 0, "arm": 1, "arms": 1, "legs": 2}  # places in `bodies.shares_seen`


def by_label(values: list[float], labels: Tensor, others: float = 0) -> Tensor:
    """Look up a value for each class; `others` serves the labels that are none."""
    table = (*values, *[others] * (len(LABELS) - len(CLASSES)))
    return Draws(0, labels.device).constant(*table)[labels]


class Stretches(NamedTuple):
    """The fields of `Stretch` as (N, STRETCHES), and each one's (lead, hold) in frames."""

    start: Tensor
    end: Tensor
    label: Tensor
    cycle: Tensor
    pseudo_class: Tensor
    margins: Tensor

    @classmethod
    def of(cls, rows: Tensor) -> "Stretches":
        start, end, label, cycle, pseudo_class = rows.unbind(-1)
        label = label.long()
        lead = by_label([kind.lead_s * FPS for kind in CLASSES.values()], label)
        hold = by_label([kind.hold_s * FPS for kind in CLASSES.values()], label)
        return cls(start, end, label, cycle, pseudo_class.long(), torch.stack([lead, hold], -1))


class Targets(NamedTuple):
    """Attributes:
    label: the window's class as a clip; len(CLASSES) is none of them, and NO_LABEL is unclear.
    window_scores: (N, classes), which count only where `sure`.
    pseudo_class, pseudo_score: that of the scene's own action, and the window's score for it.
    posture: at the window's end, or NO_LABEL.
    """

    label: Tensor
    window_scores: Tensor
    sure: Tensor
    pseudo_class: Tensor
    pseudo_score: Tensor
    posture: Tensor


def ramp(value: Tensor, low: float, high: float) -> Tensor:
    return ((value - low) / (high - low)).clamp(0, 1)


def targets_of(
    s: Stretches, bounds: Tensor, whole: Tensor, posture: Tensor, seen: Tensor
) -> Targets:
    """Return the targets of windows.

    Args:
        bounds: (N, 2), the part of the scene that each window shows.
        whole: (N, 2), the same with the time for which its first and last pose are held.
        seen: (N, 3), how much the sensor saw of the body, the arms' motion and the legs'.
    """
    first, last, length = bounds[:, :1], bounds[:, 1:], whole.diff().clamp(min=1)
    overlap = (s.end.minimum(last) - s.start.maximum(first)).clamp(min=0)
    shown = overlap / torch.where(s.cycle > 0, s.cycle, s.end - s.start).clamp(min=1)
    resting = (s.label >= _FIRST_RESTING) & (s.label < len(CLASSES))

    lead, hold = s.margins.unbind(-1)
    urgent = by_label([kind.urgent_s * FPS for kind in CLASSES.values()], s.label)
    start, end = s.start - lead, s.end + hold
    start = torch.where(urgent > 0, start.maximum((end - urgent).minimum(whole[:, :1])), start)
    shared = (end.minimum(whole[:, 1:]) - start.maximum(whole[:, :1])).clamp(min=0)
    once = ramp(shared / (end - start + length - shared), 0.3, 0.75) * ramp(
        shared / (end - start).clamp(min=1), 0.35, 0.65
    )
    once = once * (1 - 0.3 * (urgent > 0) * ramp(whole[:, 1:] - end, 0.15 * FPS, 0.7 * FPS))
    once = once * torch.where(
        hold > 0, ramp((whole[:, 1:] - s.end) / hold.clamp(min=1), 0.2, 0.9), 1
    )
    once = once * torch.where(
        lead > 0, ramp((s.start - whole[:, :1]) / lead.clamp(min=1), 0.1, 0.7), 1
    )
    # Two stretches of one ongoing class, such as two walks, fill a window together.
    together = (overlap[:, None] * (s.label[:, None] == s.label[..., None])).sum(-1)
    # Less than a cycle scores too little to raise an event, but enough to keep one going. A stream
    # traces a slow class with windows that are too short to raise one, so those score fully.
    slow = by_label([kind.durations_s == SLOW for kind in CLASSES.values()], s.label)
    least = 0.35 + 0.65 * slow * (1 - ramp(length, 1.2 * FPS, 1.7 * FPS))
    cycles = ramp(together / s.cycle.clamp(min=1), 0.55, 0.85).maximum(least)
    ongoing = ramp(together / length, 0.3, 0.75) * cycles
    score = torch.where(s.cycle > 0, ongoing, once) * (overlap > 0) * ~resting
    scores = score.new_zeros(len(score), len(LABELS)).scatter_reduce(1, s.label, score, "amax")
    at_rest = (overlap * resting).sum(1) / bounds.diff()[:, 0].clamp(min=1)
    postures = posture[:, None] == torch.arange(len(BACKGROUND), device=posture.device)
    scores[:, _FIRST_RESTING : len(CLASSES)] = ramp(at_rest, 0.8, 1)[:, None] * postures

    # A clip takes the class of the action that it shows; walking counts only if it shows no other.
    rank = by_label([(n not in BACKGROUND) * (2 - (n == "walk")) for n in CLASSES], s.label, 2)
    rank = rank * (s.label != LABELS.index(PASSING))
    needed = torch.where(s.label == LABELS.index(OTHER), overlap / (1.2 * FPS), 0).maximum(shown)
    best = ((needed > 0.7) * (rank > 0) * (rank + overlap / length / 2)).max(1, keepdim=True)
    label, found = s.label.gather(1, best.indices), best.values > 0
    rivals = (needed > 0.25) & (s.label != label) & (rank >= best.values.floor())
    label = torch.where(found & ~rivals.any(1, keepdim=True), label, NO_LABEL)[:, 0]
    label = torch.where(
        (at_rest > 0.9) & (posture >= 0) & ~found[:, 0], _FIRST_RESTING + posture, label
    )

    # Nothing is learned about an action whose limbs the sensor missed, or about unlabelled motion.
    limbs = by_label([_LIMBS[kind.shown_by] for kind in CLASSES.values()], s.label).long()
    missed = ((seen.gather(1, limbs) < 0.45) & (shown > 0.3)).any(1) | (seen[:, 0] < 0.3)
    unlabelled = (overlap * (s.label == LABELS.index(UNLABELLED))).sum(1) > 0.2 * length[:, 0]
    sure = ~missed & ~unlabelled
    label = torch.where(sure & (label <= len(CLASSES)), label, NO_LABEL)
    pseudo_class = torch.where(seen[:, 1] > 0.45, s.pseudo_class[:, 0], NO_LABEL)
    return Targets(label, scores[:, : len(CLASSES)], sure, pseudo_class, score[:, 0], posture)
