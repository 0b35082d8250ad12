"""The times of live frames, read as those of a file would be."""

import math
from collections.abc import Callable

import numpy as np

from skelrec.errors import RecordingError
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.readers.interpret.timing import ASSUMED_FPS_NOTE, COARSE_CLOCK_NOTE, unit_of

LATE_S = 1.0  # a frame older than this means that the clock was reset
_FEW = 5  # steps are enough to judge a clock by
_SUSPICIOUS_RUN, _LONGEST_RUN = 8, 150  # frames with one time
_LATEST_S = 1e11  # Unix time in seconds stays below this, and in milliseconds is above it


class Stamp(float):
    """A time as a line of JSON gave it, whose unit follows from its `key` or from its steps."""

    key = ""


class Clock[Item]:
    """Gives each frame its time in seconds. Frames wait here while that is not yet known.

    Args:
        note: takes each assumption that is made.
    """

    def __init__(self, fps: float | None, note: Callable[[str], None]) -> None:
        self._fps, self._note = fps, note
        self._count = 0
        self._has_warned = False
        self._unit: float | None = None  # of stamps; 0 if they are no clock
        self._origin = 0.0
        self._stamped: list[tuple[Item, Stamp]] = []
        self._repeats: list[Item] = []  # the frames after the first that have the latest time
        self._latest_s = -math.inf
        self._step_s = math.inf  # the smallest so far
        self._pace_s = 1 / (fps or DEFAULT_FPS)
        self._slow_steps = 0

    def add(self, frame: Item, time: float | None) -> list[tuple[Item, float]]:
        """Take a frame, None for nobody, and return those whose times are now known.

        Raises:
            RecordingError: the time cannot be right; the clock goes on without this frame.
        """
        if not isinstance(time, Stamp):
            return self._spread(
                frame, self._by_rate() if time is None else self._checked(frame, time)
            )
        if self._unit is not None:
            return self._spread(frame, self._seconds(time))
        self._stamped.append((frame, time))
        distinct, count = len({stamp for _, stamp in self._stamped}), len(self._stamped)
        is_known = distinct > _FEW or count > (2 * _FEW if distinct > 1 else _LONGEST_RUN)
        return self._release_stamped() if is_known else []

    def flush(self) -> list[tuple[Item, float]]:
        """Return the frames that still wait. Time may then start afresh."""
        timed = self._release_stamped() + self._release_repeats()
        self._latest_s = -math.inf
        return timed

    def _by_rate(self) -> float:
        if not self._count and not self._fps:
            self._note(ASSUMED_FPS_NOTE)
        self._count += 1
        return (self._count - 1) / (self._fps or DEFAULT_FPS)

    def _checked(self, frame: Item, time_s: float) -> float:
        """Return a time that a program gave, unless it plainly is not one in seconds."""
        try:
            time_s = float(time_s)
        except (TypeError, ValueError) as error:
            raise RecordingError(f"a frame's time must be a number, not {time_s!r}") from error
        if not abs(time_s) < _LATEST_S:
            raise RecordingError(f"a frame's time is {time_s:.0f}, which cannot be seconds")
        if self._step_s >= 1 and frame is not None and not self._repeats:
            self._slow_steps += time_s > self._latest_s
            if self._slow_steps > _FEW and (step := time_s - self._latest_s) >= 1:
                self._latest_s = time_s
                raise RecordingError(
                    f"frames come {step:g} s apart, so their times cannot be seconds; divide "
                    "milliseconds by 1000, and frame numbers by the frame rate"
                )
        is_stuck = len(self._repeats) == _SUSPICIOUS_RUN and time_s == self._latest_s
        if is_stuck and not self._has_warned:
            self._has_warned = True
            raise self._stuck()
        return time_s

    def _stuck(self) -> RecordingError:
        return RecordingError(
            f"time does not advance: {len(self._repeats) + 2} frames have the time "
            f"{self._latest_s:g}; give each frame its own time in seconds, or none at all"
        )

    def _seconds(self, stamp: float) -> float:
        return (stamp - self._origin) * self._unit if self._unit else self._by_rate()

    def _release_stamped(self) -> list[tuple[Item, float]]:
        waiting, self._stamped = self._stamped, []
        if not waiting:
            return []
        stamps, key = np.array([stamp for _, stamp in waiting]), waiting[0][1].key
        unit, notes = unit_of(stamps, key)
        if unit is None and len(stamps) > 1 and np.median(np.diff(stamps)) == 1:
            unit = 1 / (self._fps or DEFAULT_FPS)  # they count frames
            notes = () if self._fps else (ASSUMED_FPS_NOTE,)
        for note in notes:
            self._note(note)
        self._unit = unit if unit and np.ptp(stamps) else 0
        # Events keep the clock of `time_s`. Other stamps count from the first, as in a file.
        self._origin = 0 if (key, unit) == ("times", 1) else stamps.item(0)
        return [
            one for frame, stamp in waiting for one in self._spread(frame, self._seconds(stamp))
        ]

    def _spread(self, frame: Item, time_s: float) -> list[tuple[Item, float]]:
        """Hold back frames that repeat a time, and spread them once the next time is known."""
        step_s = time_s - self._latest_s
        if step_s == 0:
            if len(self._repeats) >= _LONGEST_RUN:
                raise self._stuck()
            self._repeats.append(frame)
            return []
        if -LATE_S < step_s < 0:
            return []
        if 0 < step_s < self._step_s:
            self._step_s = step_s
        timed = []
        if self._repeats:
            if step_s > 0:  # a step of several ticks of the clock is a stall, not slower frames
                span_s = step_s if step_s < 1.5 * self._step_s else self._step_s
                self._pace_s, self._slow_steps = span_s / (len(self._repeats) + 1), 0
            timed = self._release_repeats()
        self._latest_s = time_s
        return [*timed, (frame, time_s)]

    def _release_repeats(self) -> list[tuple[Item, float]]:
        frames, self._repeats = self._repeats, []
        if any(frame is not None for frame in frames):
            self._note(COARSE_CLOCK_NOTE)
        return [(frame, self._latest_s + n * self._pace_s) for n, frame in enumerate(frames, 1)]
