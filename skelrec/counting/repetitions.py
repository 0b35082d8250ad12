"""Finding the repetitions of a known movement: out along its swing, and back."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.counting.limbs import RATE, Limbs
from skelrec.counting.settings import CountSettings

_NEARLY = 0.9  # a repetition starts and ends this far from its peak, not in the rests around it
_OVERSHOOT = 1.2


class Repetition(NamedTuple):
    """Its first, farthest and last sample."""

    start: int
    peak: int
    end: int

    @property
    def length(self) -> int:
        return self.end - self.start

    def swing(self, limbs: Limbs) -> Floats:
        return (limbs[self.peak] - (limbs[self.start] + limbs[self.end]) / 2) / _NEARLY


@dataclass(frozen=True, eq=False)
class Movement:
    """The usual `swing` of a set's repetitions, and how far each of its values is trusted."""

    swing: Floats
    weights: Floats

    @property
    def size(self) -> float:
        return float(np.linalg.norm(self.swing * self.weights))

    def progress(self, values: Floats) -> Floats:
        """Project (samples, values) on the swing, so that a usual repetition rises by 1."""
        return values @ (self.swing * self.weights**2 / self.size**2)

    def unlike(self, swing: Floats) -> float:
        one, other = swing * self.weights, self.swing * self.weights
        return 1 - float(one @ other) / math.sqrt(float(one @ one) * float(other @ other) + 1e-12)


def turning_points(signal: Floats, least: float) -> list[int]:
    """Return the alternating lows and highs of a signal that lie at least `least` apart.

    The last is the extreme so far, which later samples may pass.
    """
    values = signal.tolist()
    points, low, high, direction = [], 0, 0, 0
    for index, value in enumerate(values):
        if direction >= 0 and value > values[high]:
            high = index
        if direction <= 0 and value < values[low]:
            low = index
        if direction >= 0 and values[high] - value >= least:
            points.append(high)
            direction, low = -1, index
        elif direction <= 0 and value - values[low] >= least:
            points.append(low)
            direction, high = 1, index
    return [*points, high if direction > 0 else low] if direction else []


def find_repetitions(
    limbs: Limbs, movement: Movement, start: int, end: int, settings: CountSettings
) -> list[Repetition]:
    """Return the repetitions of a movement between two samples."""
    progress = movement.progress(limbs[start:end])
    points = turning_points(progress, settings.turn)
    found = []
    for before, peak, after in zip(points, points[1:], points[2:], strict=False):
        top = float(progress[peak])
        out, back = top - float(progress[before]), top - float(progress[after])
        # A stroke that is cut by the first or the last sample has more to prove.
        least_out = settings.least_cut_out if before == 0 else settings.least_out
        least_back = settings.least_cut_back if after == len(progress) - 1 else settings.least_back
        if (
            out < least_out * min(abs(back), 1)
            or back < least_back * min(out, 1)
            or min(out, back) > settings.most_swing
        ):
            continue
        # A stroke that goes on beyond the swing, as in getting up after a set, is cut short.
        reach = _OVERSHOOT * min(out, back, _OVERSHOOT)
        first = peak - _foot(progress[before : peak + 1][::-1], min(out, reach))
        last = peak + _foot(progress[peak : after + 1], min(back, reach))
        one = Repetition(start + first, start + peak, start + last)
        swing = one.swing(limbs)
        if (
            one.length <= settings.longest_s * RATE
            and movement.unlike(swing) <= settings.most_unlike
            and not gets_somewhere(limbs, one.start, one.end, swing, settings)
        ):
            found.append(one)
    return found


def _foot(slope: Floats, depth: float) -> int:
    """Return where a signal that falls from a peak has nearly fallen by `depth`."""
    return int((slope <= slope[0] - _NEARLY * depth).argmax())


def gets_somewhere(
    limbs: Limbs, start: int, end: int, swing: Floats, settings: CountSettings
) -> bool:
    """Return whether the person walked or ran on, instead of coming back to where they were."""
    least = max(settings.step_length, settings.step_speed * (end - start) / RATE)
    return limbs.travel(start, end) > least and limbs.rise(swing) < settings.step_rise
