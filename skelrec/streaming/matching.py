"""Scoring events against the marks of a recording."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from skelrec.streaming.events import Event

MIN_IOU = 0.3


class Action(Protocol):
    """What truly happened, such as a mark."""

    @property
    def label(self) -> str: ...
    @property
    def start_s(self) -> float: ...
    @property
    def end_s(self) -> float: ...


class Match(NamedTuple):
    """A marked action and its event. A miss has no event, and a false event has no mark."""

    mark: Action | None
    event: Event | None

    @property
    def label(self) -> str:
        return next(one for one in self if one is not None).label


def match_events(
    events: Sequence[Event], marks: Sequence[Action], min_iou: float = MIN_IOU
) -> list[Match]:
    """Pair one person's events with marks of the same class, one to one, best overlap first."""
    starts, ends = np.array([(mark.start_s, mark.end_s) for mark in marks]).reshape(-1, 2).T
    pairs = []
    for place, event in enumerate(events):
        shared = np.minimum(ends, event.end_s) - np.maximum(starts, event.start_s)
        union = np.maximum(ends, event.end_s) - np.minimum(starts, event.start_s)
        for index in np.flatnonzero((shared > 0) & (shared >= min_iou * union)).tolist():
            if marks[index].label == event.label:
                pairs.append((-shared[index] / union[index], index, place))
    found: dict[int, Event] = {}
    left = dict(enumerate(events))
    for _, index, place in sorted(pairs):
        if index not in found and place in left:
            found[index] = left.pop(place)
    matches = [Match(mark, found.get(index)) for index, mark in enumerate(marks)]
    return matches + [Match(None, event) for event in left.values()]


@dataclass(frozen=True)
class EventScores:
    """How well events match marks. Shares run from 0 to 1, and are None with nothing to count.

    Attributes:
        found: the marked actions that got their event.
        delays_s: for each of those, the time from its end until its event was given.
    """

    actions: int
    events: int
    found: int
    delays_s: tuple[float, ...]

    @classmethod
    def of(cls, matches: Iterable[Match]) -> "EventScores":
        pairs = list(matches)
        delays_s = tuple(
            event.given_s - mark.end_s for mark, event in pairs if mark is not None and event
        )
        actions = sum(mark is not None for mark, _ in pairs)
        return cls(actions, sum(event is not None for _, event in pairs), len(delays_s), delays_s)

    @property
    def precision(self) -> float | None:
        return self.found / self.events if self.events else None

    @property
    def recall(self) -> float | None:
        return self.found / self.actions if self.actions else None

    @property
    def f1(self) -> float | None:
        return 2 * self.found / (self.actions + self.events) if self.actions + self.events else None

    def delay_s(self, quantile: float = 0.5) -> float | None:
        return float(np.quantile(self.delays_s, quantile)) if self.delays_s else None
