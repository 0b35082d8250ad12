"""Noticing that a person has begun to repeat a movement, and which."""

import math
from collections.abc import Iterator
from itertools import pairwise
from statistics import median
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.counting.limbs import RATE, Limbs
from skelrec.counting.repetitions import (
    Movement,
    Repetition,
    find_repetitions,
    gets_somewhere,
    turning_points,
)
from skelrec.counting.settings import CountSettings

_FEWEST_SAMPLES = 10
_AT_ONCE = 2  # a stroke that starts by this sample began before the recording did
_TURN = 0.35  # of a window's range
_TINY_LIKENESS = 0.9  # the least that repetitions of next to no size must have
_RECENT_S = 1.5  # a run that ended earlier has been judged already
_STAGES = np.linspace(0, 2, 9)  # of a repetition: 0 is its start, 1 its peak and 2 its end


class Discovery(NamedTuple):
    evidence: float
    movement: Movement
    repetitions: list[Repetition]


def discover(limbs: Limbs, start: int, end: int, settings: CountSettings) -> Discovery | None:
    """Return the most convincing run of repetitions that ends near `end`, if any convinces."""
    best = None
    for movement in _candidates(limbs, start, end, settings):
        run = _run_from_rest(limbs, movement, start, end, settings)
        if len(run) < 2 or end - run[-1].end > _RECENT_S * RATE:
            continue
        movement = Movement(np.mean([one.swing(limbs) for one in run[-4:]], 0), movement.weights)
        if gets_somewhere(limbs, run[0].start, run[-1].end, movement.swing, settings):
            continue
        evidence = _evidence(limbs, movement, run, settings)
        if evidence >= (best.evidence if best else settings.least_evidence):
            best = Discovery(evidence, movement, run)
    return best


def _candidates(limbs: Limbs, start: int, end: int, settings: CountSettings) -> Iterator[Movement]:
    """Yield the first principal component of windows of several lengths, if it swung twice."""
    for first in sorted({max(start, end - round(span_s * RATE)) for span_s in settings.windows_s}):
        if end - first < _FEWEST_SAMPLES:
            continue
        values, weights = limbs[first:end], limbs.weights(first, end)
        centred = (values - values.mean(axis=0)) * weights
        if np.vdot(centred, centred) < len(centred) * (settings.least_swing / 4) ** 2:
            continue
        signal = centred @ np.linalg.eigh(centred.T @ centred)[1][:, -1]
        points = turning_points(signal, _TURN * float(np.ptp(signal)))
        if len(points) >= 5:
            strokes = np.diff(values[points[-5:]], axis=0)
            swing = (strokes[0] - strokes[1] + strokes[2] - strokes[3]) / 4
            if (movement := Movement(swing, weights)).size >= settings.least_swing:
                yield movement


def _run_from_rest(
    limbs: Limbs, movement: Movement, start: int, end: int, settings: CountSettings
) -> list[Repetition]:
    """Return the latest run of repetitions, having decided at which end of the swing they start.

    As a rule that is the end where the person was first. But the first stroke may be cut by the
    start of the recording, or be the way into the exercise, such as reaching for the bar. Then
    the repetitions start from the end at which the body is straighter.
    """
    runs = [
        _latest_run(find_repetitions(limbs, one, start, end, settings), settings)
        for one in (movement, Movement(-movement.swing, movement.weights))
    ]
    run, other = sorted(runs, key=lambda run: run[0].peak if run else end)
    if len(run) < 2:
        return run
    first, second = run[:2]
    straighter_at_peak = limbs.flexion(first.end) - limbs.flexion(second.peak)
    if first.start <= _AT_ONCE:
        return other if straighter_at_peak > 0 else run
    strayed = min(
        np.linalg.norm((limbs[first.start] - limbs[one.end]) * movement.weights) for one in run[:3]
    )
    is_entry = strayed > settings.entry_distance * movement.size
    return other if is_entry and straighter_at_peak > settings.entry_flexion else run


def _latest_run(found: list[Repetition], settings: CountSettings) -> list[Repetition]:
    """Return the last repetitions that are of about one length, with no long pause between."""
    if not found:
        return found
    usual = median(one.length for one in found[-3:])
    pause, first = min(settings.rest_s * RATE, 2 * usual), len(found) - 1
    while (
        first > 0
        and found[first].start - found[first - 1].end <= pause
        and usual / 3 < found[first - 1].length < usual * 3
    ):
        first -= 1
    return found[first:]


def _evidence(
    limbs: Limbs, movement: Movement, run: list[Repetition], settings: CountSettings
) -> float:
    """Add up how much more alike neighbouring repetitions are than jitter of their size is."""
    chance = _TINY_LIKENESS * math.exp(-movement.size)
    total = 0.0
    for one, other in pairwise(_shape(limbs, one) * movement.weights for one in run):
        likeness = 2 * np.vdot(one, other) / (np.vdot(one, one) + np.vdot(other, other))
        total = max(total, 0) + (float(likeness) - chance) / (1 - chance)
    return total * min(movement.size / settings.full_swing, 1) ** 1.5


def _shape(limbs: Limbs, one: Repetition) -> Floats:
    """Return a repetition's poses at fixed stages, less their mean."""
    samples = np.interp(_STAGES, (0, 1, 2), one).round().astype(int)
    poses = limbs[one.start : one.end + 1][samples - one.start]
    return poses - poses.mean(axis=0)
