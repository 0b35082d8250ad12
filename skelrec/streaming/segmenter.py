"""Cutting one person's motion into actions.

Wherever the motion rests or slows there may be a cut. The model scores a few windows between cuts.
Of the windows that it knows, the set that explains the most motion without overlap is kept, and an
event is given out once the person has rested after it or has long moved on.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

from skelrec.head import remoteness
from skelrec.model_info import ModelInfo
from skelrec.streaming.events import Event
from skelrec.streaming.trail import TICK_S, Tick, Trail
from skelrec.tracking import PersonId

_SHORTEST_S, _LONGEST_S = 0.35, 16.0
_STARTS = 4  # the windows scored at a cut
_MOST_DOUBT = 1.6  # of a window's two cuts together
_DOUBT_COST, _EVENT_COST = 0.3, 0.1  # in seconds of motion explained
_LEAST_QUALITY, _REMOTENESS_COST = 0.2, 0.5
_SHORTER, _LONGER = 0.5, 1.5  # than the clips of its class, an action may be
_START_AGE_COST = 0.1
_CUT_EVERY_S = 1.0
# How long to wait for a better reading of an action: at rest in the pose that it began in, at rest
# in another, on the move, and with a hand still up.
_WAIT_BACK_S, _WAIT_REST_S, _WAIT_MOVING_S, _WAIT_RAISED_S = 0.35, 0.55, 1.8, 4.0
_SAME_POSE = 0.6  # body sizes
_LONG_REST_S = 1.5  # no action spans more, unless a hand is up


class Cut(NamedTuple):
    """`doubt` is 0 where an action plainly could start or end, and up to 2 in mid-motion."""

    tick: Tick
    doubt: float


class Window(NamedTuple):
    start: Cut
    end: Cut


@dataclass(frozen=True)
class _Reading:
    window: Window
    event: Event
    gain: float


class Segmenter:
    """After each `trail.add`: `windows()`, then `consider` for each, then `ripe_events()`."""

    def __init__(self, person: PersonId, info: ModelInfo) -> None:
        shortest_s, longest_s = info.duration_range_s
        self._shortest_s = max(_SHORTEST_S, 0.5 * shortest_s)
        self._longest_s = min(_LONGEST_S, max(2 * longest_s, longest_s + 2))
        self.trail = Trail(person, info.layout, self._longest_s)
        self._info = info
        self._durations_s = dict(zip(info.class_names, info.class_durations_s, strict=False))
        self._cuts: list[Cut] = []
        self._readings: list[_Reading] = []
        self._unfinished: Event | None = None  # its action goes on in the next reading
        self._moved_s = self._scored_s = -_LONGEST_S

    def windows(self, final: bool = False) -> list[Window]:
        """Return the windows that end at the newest cut, if the newest tick shows one."""
        ticks = self.trail.ticks
        now = ticks[-1]
        if now.moving:
            self._moved_s = now.time_s
        if len(ticks) == 1:
            self._cuts, self._scored_s = [Cut(now, 0.0)], now.time_s
            return []
        last = ticks[-2]
        overdue = now.time_s - self._scored_s >= _CUT_EVERY_S
        if final or (last.moving and not now.moving):
            return self._end_at(now, 0.0)
        if not now.moving:
            if self._info.held and overdue:
                return self._end_at(now, 0.0)
            self._forget_before_rest(now)
        elif not last.moving:
            if self._info.held and last.time_s > self._scored_s:
                return self._end_at(last, 0.0)
            self._add_cut(ticks[-3] if len(ticks) > 2 and not ticks[-3].moving else last, 0.0)
        elif len(ticks) > 2 and ticks[-3].step >= last.step < now.step:
            return self._end_at(last, last.pace)
        elif overdue:
            return self._end_at(now, now.pace)
        return []

    def consider(self, window: Window, label: str, score: float, familiarity: float) -> None:
        """Take the model's answer for a window that it did not call unknown."""
        start, end = window.start.tick, window.end.tick
        held = label in self._info.held
        if label in self._info.background or not (held or end.strides > start.strides):
            return
        explained_s = end.time_s - start.time_s if held else end.busy_s - start.busy_s
        doubt = 0 if held else window.start.doubt + window.end.doubt
        if not held and label in self._durations_s:
            shortest_s, longest_s = self._durations_s[label]
            length_s = end.time_s - start.time_s + TICK_S
            if not _SHORTER * shortest_s <= length_s <= _LONGER * longest_s + 2 * TICK_S:
                return
        quality = score * (1 - _REMOTENESS_COST * remoteness(familiarity))
        gain = explained_s * (quality - _LEAST_QUALITY)
        gain -= _DOUBT_COST * doubt + _EVENT_COST
        if gain > 0:
            times = float(start.frame_times[0]), float(end.frame_times[-1])
            self._readings.append(
                _Reading(window, Event(self.trail.person, label, score, *times), gain)
            )

    def ripe_events(self, final: bool = False) -> list[Event]:
        """Return the events that later frames are unlikely to change; with `final`, all."""
        events = []
        best = self._best_readings() if self._readings else []
        for reading, following in zip(best, [*best[1:], None], strict=False):
            if not (final or self._is_ripe(reading)):
                break
            event, end_s = reading.event, reading.window.end.tick.time_s
            self._readings = [
                one for one in self._readings if one.window.start.tick.time_s >= end_s
            ]
            self._cuts = [cut for cut in self._cuts if cut.tick.time_s >= end_s]
            if (earlier := self._unfinished) and _continues(earlier, event):
                event = replace(
                    event, start_s=earlier.start_s, score=max(event.score, earlier.score)
                )
            elif earlier:
                events.append(earlier)
            self._unfinished = event
            if not (following and _continues(event, following.event)):
                events.append(event)
                self._unfinished = None
        if self._unfinished and not self._readings:
            events.append(self._unfinished)
            self._unfinished = None
        return events

    def under_way(self) -> tuple[Window, Event | None] | None:
        """Return the window of the motion that is not yet an event, and its best reading so far."""
        now, best = self.trail.ticks[-1], self._best_readings()
        starts = [cut for cut in self._cuts if now.time_s - cut.tick.time_s >= _SHORTEST_S]
        at_rest = now.time_s - self._moved_s > _WAIT_REST_S and not self.trail.raised(now)
        if not starts or (at_rest and not best):
            return None
        start = min(reversed(starts), key=lambda cut: cut.doubt)
        if not best and start.tick.strides == now.strides:
            return None
        return Window(start, Cut(now, 0.0)), best[-1].event if best else None

    def _add_cut(self, tick: Tick, pace: float) -> Cut:
        cut = Cut(tick, pace + self.trail.raised(tick))
        self._cuts = [
            one
            for one in self._cuts
            if tick.time_s - one.tick.time_s <= self._longest_s and one.tick is not tick
        ]
        self._cuts.append(cut)
        return cut

    def _end_at(self, tick: Tick, pace: float) -> list[Window]:
        self._scored_s = tick.time_s
        end = self._add_cut(tick, pace)
        starts = [
            cut
            for cut in self._cuts
            if tick.time_s - cut.tick.time_s + TICK_S >= self._shortest_s
            and cut is not end
            and (cut.tick.strides < tick.strides or self._info.held)
            and cut.doubt + end.doubt <= _MOST_DOUBT
        ]
        # Of starts that enclose the same motion, the latest is enough.
        if not self._info.held:
            starts = list({cut.tick.strides: cut for cut in starts}.values())
        starts.sort(key=lambda cut: cut.doubt + _START_AGE_COST * (tick.time_s - cut.tick.time_s))
        wanted = _STARTS if end.doubt < 0.5 else _STARTS // 2 if end.doubt < 1 else 1
        return [Window(start, end) for start in starts[:wanted]]

    def _forget_before_rest(self, now: Tick) -> None:
        longest_rest_s = _WAIT_RAISED_S if self.trail.raised(now) else _LONG_REST_S
        if now.time_s - self._moved_s > longest_rest_s and not self._info.held:
            self._cuts.clear()

    def _best_readings(self) -> list[_Reading]:
        """Return the readings without overlap whose gains add up to the most."""
        chains: list[tuple[float, list[_Reading]]] = [(0.0, [])]
        for reading in self._readings:  # in the order of their ends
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
        since_s, rested_s = now.time_s - end.tick.time_s, now.time_s - self._moved_s
        if reading.event.label in self._info.held:
            return since_s > _CUT_EVERY_S + TICK_S or (now.moving and since_s > _WAIT_REST_S)
        if self.trail.raised(end.tick) > self.trail.raised(start.tick) and self.trail.raised(now):
            return since_s >= _WAIT_RAISED_S
        if rested_s >= _WAIT_REST_S or since_s >= _WAIT_MOVING_S:
            return True
        back = self.trail.distance(start.tick.pose, now.pose) < _SAME_POSE
        return back and rested_s >= _WAIT_BACK_S


def _continues(event: Event, following: Event) -> bool:
    return event.label == following.label and following.start_s <= event.end_s
