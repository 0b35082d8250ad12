"""From a file's frame numbers, picture names and timestamps to frames and their times."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from skelrec.base.arrays import Ints, Times
from skelrec.base.text import shown
from skelrec.errors import RecordingError
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.readers.interpret.detections import PersonId
from skelrec.readers.interpret.poses import ASSUMED_FPS_NOTE
from skelrec.readers.interpret.vocabulary import TIME_STEMS, TIME_UNITS
from skelrec.readers.options import ReadOptions

Notes = tuple[str, ...]

_UNITS = {
    "seconds": 1.0,
    "milliseconds": 1e-3,
    "microseconds": 1e-6,
    "100 ns ticks": 1e-7,
    "nanoseconds": 1e-9,
}
_USUAL_FPS = (1, 400)
_COARSE_S = 0.5  # a clock that ticks no faster cannot tell frames apart
_HALF_DAY_S, _HOUR_S = 43_200, 3_600
# Only the time of day is used, so the order of day and month does not matter.
_CLOCK = re.compile(r"(?:(\d\d?):)?(\d\d?):(\d\d?)(?:[.,:](\d+))?")
_CLOCK_IN_NAME = re.compile(r"\d{4}.?\d\d.?\d\d[T_ -](\d\d).?(\d\d).?(\d\d)(?:[._-](\d+))?")


@dataclass(frozen=True, eq=False)
class Timeline:
    """The frame of each row, and each frame's time if the file gives any clue to it."""

    frame_of: Ints
    frames: int
    time_s: Times | None = None
    notes: Notes = ()


def timeline(
    rows: int,
    options: ReadOptions,
    source: str,
    labels: Sequence[str] | None = None,
    times: Sequence[str] | None = None,
    time_key: str = "",
    ids: Sequence[PersonId] | None = None,
) -> Timeline:
    """Group rows into frames, in the order of time.

    Args:
        labels: each row's frame number or picture name.
        times: each row's timestamp, from the column or key `time_key`.
    """
    clock, notes = _clock(times, time_key, source) if times else (None, ())
    numbers = None
    if labels and len(set(labels)) > 1:
        if (in_names := _times_of_day(labels, _CLOCK_IN_NAME)) is not None:
            clock = in_names if clock is None else clock
        elif (numbers := _frame_numbers(labels)).min() > 1e11 and clock is None:
            clock, notes = seconds_of(numbers, "")  # pictures named by their Unix time
    if numbers is None and clock is None and times:
        numbers = _counter(times)
    if numbers is None and clock is not None and np.median(np.diff(np.unique(clock))) >= _COARSE_S:
        numbers = _turns(ids) if ids else np.arange(rows, dtype=np.float64)
    if numbers is None and clock is None and ids and len(set(ids)) < rows:
        numbers = _turns(ids)
    keys = clock if numbers is None else numbers
    if keys is None:
        return Timeline(np.arange(rows), rows, notes=notes)

    _refuse_restart(keys, ids, labels or times, source)
    distinct, first_row, frame_of = np.unique(keys, return_index=True, return_inverse=True)
    time_s = None if clock is None else _evened(clock[first_row], distinct)
    if time_s is None:
        time_s = (distinct - distinct[0]) / (options.fps or DEFAULT_FPS)
        notes = () if options.fps else (ASSUMED_FPS_NOTE,)
    return Timeline(frame_of, len(distinct), time_s, notes)


@lru_cache(maxsize=64)
def stated_unit(key: str) -> float | None:
    """Return the unit, in seconds, that a squashed name such as "timestampms" states."""
    if key == "times":  # time_s, far more often than the plural
        return 1.0
    units = (key.removeprefix(stem) for stem in ("", *TIME_STEMS) if key not in TIME_STEMS)
    return next((TIME_UNITS[unit] for unit in units if unit in TIME_UNITS), None)


def seconds_of(times: Times, key: str) -> tuple[Times | None, Notes]:
    """Return timestamps in seconds, by the unit in their `key` or else by their steps."""
    if unit := stated_unit(key):
        return times * unit, ()
    distinct = np.unique(times[np.isfinite(times)])
    if len(distinct) < 2:
        return None, ()
    step = float(np.median(np.diff(distinct)))
    if step == 1 and len(times) < 5 * len(distinct):
        return None, ()  # it counts frames
    name = min(_UNITS, key=lambda name: abs(math.log(step) + math.log(_UNITS[name] * DEFAULT_FPS)))
    if not _USUAL_FPS[0] * step * _UNITS[name] <= 1 <= _USUAL_FPS[1] * step * _UNITS[name]:
        return None, ()
    return times * _UNITS[name], () if name == "seconds" else (f"its times are taken as {name}",)


def is_clock(text: str) -> bool:
    return _CLOCK.search(text) is not None


def _numbers(texts: Sequence[str]) -> Times | None:
    try:
        numbers = np.array([float(text.replace(",", ".")) for text in texts])
    except ValueError:
        return None
    return numbers if (np.abs(numbers) < 1e30).all() else None


def _clock(texts: Sequence[str], key: str, source: str) -> tuple[Times | None, Notes]:
    if len(set(texts)) < 2:
        return None, ()
    if (numbers := _numbers(texts)) is not None:
        seconds, notes = seconds_of(numbers, key)
    elif (seconds := _times_of_day(texts, _CLOCK)) is not None:
        notes = ()
    else:
        wrong = (text for text in texts if _numbers([text]) is None and not is_clock(text))
        raise RecordingError(f"{source}: {shown(next(wrong, texts[-1]))} is not a time")
    return (seconds, notes) if seconds is not None and np.ptp(seconds) else (None, ())


def _times_of_day(texts: Sequence[str], pattern: re.Pattern[str]) -> Times | None:
    seconds, period = [], _HALF_DAY_S
    for text in texts:
        if not (match := pattern.search(text)):
            return None
        hour, minute, second, fraction = match.groups()
        if hour is None:
            period = _HOUR_S
        seconds.append(
            int(hour or 0) * 3600 + int(minute) * 60 + float(f"{second}.{fraction or 0}")
        )
    return np.unwrap(seconds, period=period)


def _counter(times: Sequence[str]) -> Times | None:
    """Return the frame numbers in a time column that turned out to count frames."""
    numbers = _numbers(times)
    steps = np.diff(np.unique([] if numbers is None else numbers))
    return numbers if steps.size and np.median(steps) == 1 else None


def _frame_numbers(labels: Sequence[str]) -> Times:
    """Return the one number that changes between labels, or else count the changes of label."""
    numbers = _numbers(labels)
    if numbers is not None:
        return numbers
    digits = [re.findall(r"[0-9]{1,20}", label) for label in labels]
    if len(set(map(len, digits))) == 1:
        changing = [column for column in zip(*digits, strict=True) if len(set(column)) > 1]
        if len(changing) == 1:
            return np.array(changing[0], np.float64)
    return np.cumsum([0.0, *(a != b for a, b in pairwise(labels))])


def _turns(ids: Sequence[PersonId]) -> Times:
    """Return frame numbers for rows that only have ids: a frame ends when somebody comes again."""
    numbers, frame, present = [], 0, set[PersonId]()
    for name in ids:
        if name in present:
            frame, present = frame + 1, set()
        present.add(name)
        numbers.append(frame)
    return np.array(numbers, np.float64)


def _refuse_restart(
    keys: Times, ids: Sequence[PersonId] | None, labels: Sequence[str] | None, source: str
) -> None:
    """Refuse recordings that were appended to each other, which would pass for several people."""
    steps = np.diff(keys)
    if not labels or not (steps < 0).any():
        return
    runs = np.flatnonzero(np.concatenate([[True], steps != 0])).tolist()
    seen = {(keys[row], ids[row] if ids else None) for row in runs}
    if len(seen) < 0.9 * len(runs):
        row = int((steps < 0).argmax())
        raise RecordingError(
            f"{source}: starts again, at {shown(labels[row + 1])} after {shown(labels[row])}; "
            "save each recording in a file of its own"
        )


def _evened(time_s: Times, numbers: Times) -> Times | None:
    """Return the frames' times, spread evenly if the clock is coarse; None if they are no use."""
    steps = np.diff(time_s)
    ticks = np.flatnonzero(steps) + 1
    if (steps < 0).any():
        return None
    if len(ticks) >= 0.9 * len(steps):
        return time_s
    if len(ticks) < 2:
        return None
    first, last = ticks[[0, -1]]
    return (
        (numbers - numbers[0]) * (time_s[last] - time_s[first]) / (numbers[last] - numbers[first])
    )
