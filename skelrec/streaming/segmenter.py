"""Turning the model's answers for one person's windows into events.

Of the windows that the model knows, the set that explains the most motion without overlap is kept.
An event is given out once the person has rested after it, or has moved on to something else.
"""

from dataclasses import replace
from typing import NamedTuple

from skelrec.fitting.solver import remoteness
from skelrec.model.info import ModelInfo
from skelrec.motion.tracking import PersonId
from skelrec.streaming.cuts import CUT_EVERY_S, LONGEST_S, Cutter, Window
from skelrec.streaming.events import Event
from skelrec.streaming.trail import TICK_S, Trail

_LEAST_QUALITY, _REMOTENESS_COST = 0.42, 0.5
_DOUBT_COST, _EVENT_COST = 0.5, 0.12  # in seconds of motion explained
_SHORTER, _LONGER = 0.6, 1.6  # than the clips of its class, an action may be
# How long to wait for a better reading of an action: at rest in the pose that it began in, at rest
# in another, on the move, and with a hand still up.
_WAIT_BACK_S, _WAIT_REST_S, _WAIT_MOVING_S, _WAIT_RAISED_S = 0.35, 0.55, 0.75, 3.0
_SAME_POSE = 0.6  # body sizes
# Two readings are one action if the cuts between them are doubtful, and this near each other.
_UNFINISHED_DOUBT, _OVERLAP_S, _GAP_S = 0.1, 0.5, 1.0


class _Reading(NamedTuple):
    window: Window
    event: Event
    gain: float


class Segmenter:
    """After each `trail.add`: `cutter.windows()`, `consider` for each, then `ripe_events()`."""

    def __init__(self, person: PersonId, info: ModelInfo) -> None:
        longest_s = info.duration_range_s[1]
        self.trail = Trail(person, info.layout, min(LONGEST_S, max(2 * longest_s, longest_s + 2)))
        self.cutter = Cutter(self.trail, info)
        self._info = info
        self._durations_s = dict(zip(info.class_names, info.class_durations_s, strict=False))
        self._readings: list[_Reading] = []  # also those with no gain: they show what goes on
        self._unfinished: _Reading | None = None  # ripe, but its action may go on

    def consider(self, window: Window, label: str, score: float, familiarity: float) -> None:
        """Take the model's answer for a window that it did not call unknown."""
        start, end = window.start.tick, window.end.tick
        held = label in self._info.held
        if label in self._info.background or not (held or end.strides > start.strides):
            return
        length_s, distance = end.time_s - start.time_s + TICK_S, remoteness(familiarity)
        quality = score * (1 - _REMOTENESS_COST * distance) - _LEAST_QUALITY
        shortest_s, longest_s = self._durations_s.get(label, (0, LONGEST_S))
        if held:
            gain = (end.time_s - start.time_s) * quality
        elif _SHORTER * shortest_s <= length_s <= _LONGER * longest_s + 2 * TICK_S:
            doubt = (window.start.doubt + window.end.doubt) * distance
            gain = (end.busy_s - start.busy_s) * quality - _DOUBT_COST * doubt
        else:
            gain = 0
        event = Event(self.trail.person, label, score, *window.times_s)
        oldest_s = event.end_s - LONGEST_S
        self._readings = [one for one in self._readings if one.event.end_s > oldest_s]
        self._readings.append(_Reading(window, event, gain - _EVENT_COST))

    def ripe_events(self, final: bool = False) -> list[Event]:
        """Return the events that later frames are unlikely to change; with `final`, all."""
        events = []
        best = self._best_readings()
        while best and (final or self._is_ripe(best[0])):
            reading = best.pop(0)
            end_s = reading.window.end.tick.time_s
            self.cutter.forget_before(end_s)
            self._readings = [
                one if one.window.start.tick.time_s >= end_s else one._replace(gain=0)
                for one in self._readings
                if one.window.end.tick.time_s > end_s
            ]
            if (earlier := self._unfinished) and self._continues(earlier, reading):
                reading = _joined(earlier, reading)
            elif earlier:
                events.append(earlier.event)
            self._unfinished = reading
        if self._unfinished:
            self._unfinished, may_go_on = self._followed(self._unfinished)
            if final or not may_go_on:
                events.append(self._unfinished.event)
                self._unfinished = None
        return events

    def under_way(self) -> tuple[Window | None, Event | None]:
        """Return the window of the motion that is not yet an event, and its best reading so far."""
        now, window = self.trail.ticks[-1], self.cutter.open_window()
        best = self._unfinished
        for reading in self._best_readings():
            best = _joined(best, reading) if best and self._continues(best, reading) else reading
        at_rest = self.trail.rested_s > _WAIT_REST_S and not self.trail.raised(now)
        if window and not best and (at_rest or window.start.tick.strides == now.strides):
            window = None
        return window, best.event if best else None

    def _best_readings(self) -> list[_Reading]:
        """Return the readings without overlap whose gains add up to the most."""
        chains: list[tuple[float, list[_Reading]]] = [(0.0, [])]
        for reading in self._readings:  # in the order of their ends
            if reading.gain <= 0:
                continue
            start_s = reading.window.start.tick.time_s
            gain, chain = next(
                (gain, chain)
                for gain, chain in reversed(chains)
                if not chain or chain[-1].window.end.tick.time_s <= start_s
            )
            if gain + reading.gain > chains[-1][0]:
                chains.append((gain + reading.gain, [*chain, reading]))
        return chains[-1][1]

    def _is_ripe(self, reading: _Reading) -> bool:
        now, (start, end) = self.trail.ticks[-1], reading.window
        since_s, rested_s = now.time_s - end.tick.time_s, self.trail.rested_s
        if reading.event.label in self._info.held:
            return since_s > CUT_EVERY_S + TICK_S or (now.moving and since_s > _WAIT_REST_S)
        if self.trail.raised(end.tick) > self.trail.raised(start.tick) and self.trail.raised(now):
            return since_s >= _WAIT_RAISED_S
        if rested_s >= _WAIT_REST_S or since_s >= _WAIT_MOVING_S:
            return True
        back = self.trail.distance(start.tick.pose, now.pose) < _SAME_POSE
        return back and rested_s >= _WAIT_BACK_S

    def _followed(self, earlier: _Reading) -> tuple[_Reading, bool]:
        """Return a ripe reading, lengthened by weaker ones, and whether its action may go on."""
        now, (start, end) = self.trail.ticks[-1], earlier.window
        raised = self.trail.raised(end.tick if now.moving else now)  # lowering it is part of it
        still_up = raised > max(0.5, self.trail.raised(start.tick))
        lately_s = now.time_s - (_WAIT_RAISED_S if still_up else CUT_EVERY_S + TICK_S)
        may_go_on = still_up and earlier.event.end_s > lately_s
        for one in self._readings:
            if self._continues(earlier, one):
                earlier = earlier._replace(event=_joined(earlier, one).event)
                may_go_on |= one.gain > 0 or one.event.end_s > lately_s
        return earlier, may_go_on

    def _continues(self, earlier: _Reading, later: _Reading) -> bool:
        first, second, cut = earlier.event, later.event, earlier.window.end
        adjoins = cut.tick.time_s - _OVERLAP_S <= second.start_s <= first.end_s + _GAP_S
        if first.label != second.label or not adjoins:
            return False
        doubt = min(cut.doubt, later.window.start.doubt)
        return doubt > _UNFINISHED_DOUBT or first.label in self._info.held


def _joined(earlier: _Reading, later: _Reading) -> _Reading:
    score = max(earlier.event.score, later.event.score)
    event = replace(earlier.event, score=score, end_s=max(earlier.event.end_s, later.event.end_s))
    return _Reading(Window(earlier.window.start, later.window.end), event, earlier.gain)
