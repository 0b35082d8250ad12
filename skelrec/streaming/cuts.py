"""Where one person's actions may start and end: wherever the motion rests or slows."""

from typing import NamedTuple

from skelrec.model.info import ModelInfo
from skelrec.streaming.trail import TICK_S, Tick, Trail

SHORTEST_S, LONGEST_S = 0.35, 16.0
CUT_EVERY_S = 0.75
_STARTS = 4  # the windows scored at a cut
_START_AGE_COST = 0.2  # in doubt a second
_RAISED_DOUBT = 0.75
_MOST_DOUBT = 1.6  # of a window's two cuts together
_LONG_REST_S, _LONG_RAISED_REST_S = 1.5, 6.0  # no action spans more


class Cut(NamedTuple):
    """`doubt` is 0 where an action plainly could start or end, and above 1 in mid-gesture."""

    tick: Tick
    doubt: float


class Window(NamedTuple):
    start: Cut
    end: Cut

    @property
    def times_s(self) -> tuple[float, float]:
        """When its first and last frames were seen."""
        return float(self.start.tick.frame_times[0]), float(self.end.tick.frame_times[-1])


class Cutter:
    """Proposes the few windows of a trail that are worth the model's time."""

    def __init__(self, trail: Trail, info: ModelInfo) -> None:
        self._trail, self._has_poses = trail, bool(info.held)
        self._shortest_s = max(SHORTEST_S, 0.5 * info.duration_range_s[0])
        self._cuts: list[Cut] = []
        self._scored_s = 0.0

    def windows(self, final: bool = False) -> list[Window]:
        """Return the windows that end at the newest cut, if the newest tick shows one."""
        ticks = self._trail.ticks
        now = ticks[-1]
        if len(ticks) == 1:
            self._cuts, self._scored_s = [Cut(now, 0.0)], now.time_s
            return []
        last = ticks[-2]
        overdue = now.time_s - self._scored_s >= CUT_EVERY_S
        if final or (last.moving and not now.moving):
            return self._end_at(now, 0.0)
        if not now.moving:
            if self._has_poses:
                return self._end_at(now, 0.0) if overdue else []
            longest_s = _LONG_RAISED_REST_S if self._trail.raised(now) else _LONG_REST_S
            if self._trail.rested_s > longest_s:
                self._cuts.clear()
        elif not last.moving:
            if self._has_poses and last.time_s > self._scored_s:
                return self._end_at(last, 0.0)
            self._add(ticks[-3] if len(ticks) > 2 and not ticks[-3].moving else last, 0.0)
        elif len(ticks) > 2 and ticks[-3].step >= last.step < now.step:
            return self._end_at(last, last.pace)
        elif overdue:
            return self._end_at(now, now.pace)
        return []

    def open_window(self) -> Window | None:
        """Return the window from the likeliest start until now."""
        now = self._trail.ticks[-1]
        starts = [cut for cut in self._cuts if now.time_s - cut.tick.time_s >= SHORTEST_S]
        start = min(reversed(starts), key=lambda cut: cut.doubt, default=None)
        return start and Window(start, Cut(now, 0.0))

    def forget_before(self, time_s: float) -> None:
        self._cuts = [cut for cut in self._cuts if cut.tick.time_s >= time_s]

    def _add(self, tick: Tick, pace: float) -> Cut:
        oldest_s = tick.time_s - self._trail.span_s
        self._cuts = [c for c in self._cuts if c.tick.time_s >= oldest_s and c.tick is not tick]
        self._cuts.append(Cut(tick, pace + _RAISED_DOUBT * self._trail.raised(tick)))
        return self._cuts[-1]

    def _end_at(self, tick: Tick, pace: float) -> list[Window]:
        self._scored_s = tick.time_s
        end = self._add(tick, pace)
        starts = [
            cut
            for cut in self._cuts[:-1]
            if tick.time_s - cut.tick.time_s + TICK_S >= self._shortest_s
            and (cut.tick.strides < tick.strides or self._has_poses)
            and cut.doubt + end.doubt <= _MOST_DOUBT
        ]
        if not self._has_poses:  # of starts that enclose the same motion, the latest is enough
            starts = list({cut.tick.strides: cut for cut in starts}.values())
        # A pose needs no clear start, so the latest cut comes first whatever its doubt.
        latest = [starts.pop()] if self._has_poses and not tick.moving and starts else []
        starts = latest + sorted(starts, key=lambda c: c.doubt - _START_AGE_COST * c.tick.time_s)
        wanted = _STARTS if end.doubt < 0.5 else _STARTS // 2 if end.doubt < 1 else 1
        return [Window(start, end) for start in starts[:wanted]]
