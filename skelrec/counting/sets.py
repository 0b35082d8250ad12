"""Grouping one person's repetitions into sets, as their frames arrive."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean, median

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.counting.discovery import discover
from skelrec.counting.limbs import RATE, Limbs, counting_layout
from skelrec.counting.repetitions import Movement, Repetition, find_repetitions
from skelrec.counting.results import Span
from skelrec.counting.settings import CountSettings
from skelrec.layouts import Layout, map_joints

_STEP = 6  # the samples from one look at the motion to the next
_OVERDUE = 1.3  # periods without a repetition, after which another movement is looked for
_SAME_MOVEMENT = 0.3  # how unlike two swings may be
_BUSY = 0.6  # of the usual period or speed: what a body that never rested would show
_DEFAULTS = CountSettings()


@dataclass(eq=False)
class OpenSet:
    """A set as far as it has been seen. `scatter` is how unlike the usual its swings tend to be."""

    movement: Movement
    repetitions: list[Repetition]
    scatter: float
    ended: bool = False

    @property
    def period(self) -> float:
        """The usual number of samples from one of the latest repetitions to the next."""
        return median(other.peak - one.peak for one, other in pairwise(self.repetitions[-5:]))


class SetFinder:
    """Counts for one person, causally and in flat memory. It needs no model."""

    def __init__(self, layout: Layout, settings: CountSettings = _DEFAULTS) -> None:
        self._layout, self._settings = layout, settings
        self._limbs = Limbs(layout.dims)
        self._open: OpenSet | None = None
        self._now = 0
        self._free = 0  # the samples before this belong to a set

    def add(self, joints: Floats, time_s: Times) -> list[OpenSet]:
        """Take the next (frames, joints, dims), and return the sets that have grown or ended."""
        self._limbs.add(
            map_joints(joints, self._layout, counting_layout(self._layout.dims)), time_s
        )
        changed: list[OpenSet] = []
        while self._now + _STEP <= self._limbs.end:
            self._now += _STEP
            changed += self._look()
        self._limbs.forget(self._oldest)
        return list(dict.fromkeys(changed))

    def finish(self) -> list[OpenSet]:
        """Return the last sets, all ended."""
        self._limbs.finish()
        self._now = self._limbs.end
        return list(dict.fromkeys([*self._look(), *self._end_set()]))

    def times_s(self, found: OpenSet) -> tuple[Span, ...]:
        """Return when each repetition of a set starts and ends."""
        time_s = self._limbs.time_s
        return tuple((time_s(one.start), time_s(one.end)) for one in found.repetitions)

    @property
    def oldest_s(self) -> float:
        """No repetition that starts before this time is still to be found."""
        return self._limbs.time_s(self._oldest)

    @property
    def _oldest(self) -> int:
        return max(0, self._now - round(max(self._settings.windows_s) * RATE))

    def _look(self) -> Iterator[OpenSet]:
        if current := self._open:
            if self._follow(current):
                yield current
            self._free = current.repetitions[-1].end
            if self._now - self._free < _OVERDUE * current.period:
                return
        found = discover(self._limbs, max(self._free, self._oldest), self._now, self._settings)
        if found is None or (current and found.evidence < self._settings.interrupting_evidence):
            if current and self._is_over(current):
                yield from self._end_set()
            return
        _, movement, run = found
        if (
            current
            and run[0].start - self._free <= self._longest_pause(current)
            and current.movement.unlike(movement.swing) < _SAME_MOVEMENT
        ):
            current.movement = movement
            current.repetitions += run
            yield current
        else:
            yield from self._end_set()
            # A swing is nearer to a mean that it is part of than the next one will be.
            scatter = 2 * fmean(movement.unlike(one.swing(self._limbs)) for one in run)
            self._open = OpenSet(movement, run, scatter)
            yield self._open

    def _end_set(self) -> Iterator[OpenSet]:
        if self._open:
            self._open.ended = True
            yield self._open
        self._open = None

    def _longest_pause(self, current: OpenSet) -> float:
        return max(self._settings.rest_s * RATE, 2 * current.period)

    def _is_over(self, current: OpenSet) -> bool:
        """Return whether the pause is too long, and no repetition that began in time is open."""
        late = self._now - self._free - self._longest_pause(current)
        if late <= 0 or late > self._settings.longest_s * RATE:
            return late > 0
        progress = current.movement.progress(self._limbs[max(self._free, self._oldest) : self._now])
        return bool(progress[-1] - progress.min() < self._settings.turn / 2)

    def _follow(self, current: OpenSet) -> bool:
        """Add the repetitions since the last one, and return whether there are any."""
        limbs, settings, run = self._limbs, self._settings, current.repetitions
        before, start = len(run), max(run[-1].peak, self._oldest)
        for one in find_repetitions(limbs, current.movement, start, self._now, settings):
            pause, swing, usual = one.start - run[-1].end, one.swing(limbs), current.movement
            if pause > self._longest_pause(current):
                break
            unlike = usual.unlike(swing)
            if unlike > settings.tolerance + 3 * current.scatter:
                continue
            current.scatter += settings.adaptation * (unlike - current.scatter)
            run += [*self._hidden_before(one, current), one]
            weights = limbs.weights(one.start, one.end + 1)
            current.movement = Movement(
                usual.swing + settings.adaptation * (swing - usual.swing),
                usual.weights + settings.adaptation * (weights - usual.weights),
            )
        return len(run) > before

    def _hidden_before(self, one: Repetition, current: OpenSet) -> list[Repetition]:
        """Return the beats of a steady rhythm that an estimator garbled while the body went on."""
        run, period = current.repetitions, current.period
        beats = round((one.peak - run[-1].peak) / period)
        if not (
            len(run) >= 3
            and median(past.length for past in run[-3:]) > _BUSY * period
            and 2 <= beats <= self._settings.most_hidden + 1
            and one.start - run[-1].end > period / 2
            and run[-3].start >= self._oldest
        ):
            return []

        def speed(start: int, end: int) -> float:
            steps = np.diff(self._limbs[start : end + 1], axis=0) * current.movement.weights
            return float(np.linalg.norm(steps, axis=1).mean())

        if speed(run[-1].end, one.start) < speed(run[-3].start, run[-1].end) * _BUSY:
            return []
        edges = np.linspace(run[-1].end, one.start, beats).round().astype(int).tolist()
        return [Repetition(start, (start + end) // 2, end) for start, end in pairwise(edges)]


def find_sets(joints: Floats, time_s: Times, layout: Layout) -> list[tuple[Span, ...]]:
    """Return the start and end of each repetition in each set of one person's track."""
    finder = SetFinder(layout)
    sets = dict.fromkeys(finder.add(joints, time_s) + finder.finish())
    return [finder.times_s(one) for one in sets]
