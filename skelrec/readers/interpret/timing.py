"""From a file's frame numbers, picture names and timestamps to frames and their times."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

import numpy as np

from skelrec.base.arrays import Floats, Ints, Times, median, usual_step
from skelrec.base.limits import MAX_COORDINATE
from skelrec.base.text import shown
from skelrec.errors import RecordingError
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.geometry import body_size, mean_seen
from skelrec.readers.interpret.detections import PersonId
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
_COARSE_S = 0.015  # a clock that ticks no faster may give several frames one time
_SAME_PLACE = 0.3  # of a body's size: nobody moves further in a frame
_CROWD = 20  # how many rows back a place is looked for
_SLOWEST_STEP_S = 8  # no camera is this slow, so the times are in another unit
ASSUMED_FPS_NOTE = f"no frame rate is stated; {DEFAULT_FPS:g} a second assumed (--fps)"
COARSE_CLOCK_NOTE = "several frames share each time, so they are spread evenly"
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
    poses: Floats | None = None,
) -> Timeline:
    """Group rows into frames, in the order of time.

    Args:
        labels: each row's frame number or picture name.
        times: each row's timestamp, from the column or key `time_key`.
        poses: (rows, joints, columns), if every row is one detection and not a whole frame.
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
    if numbers is None and clock is not None and _is_coarse(clock):
        numbers = _turns(clock, ids) if ids and None not in ids else _frames_by_place(clock, poses)
    if numbers is None and clock is None and ids and len(set(ids)) < rows:
        numbers = _turns(np.zeros(rows), ids)
    keys = clock if numbers is None else numbers
    if keys is None:
        return Timeline(np.arange(rows), rows, notes=notes)

    _refuse_restart(keys, ids, labels or times, source)
    distinct, first_row, frame_of = np.unique(keys, return_index=True, return_inverse=True)
    time_s = None if clock is None else _evened(clock[first_row], distinct)
    if time_s is not None and clock is not None and (time_s != clock[first_row]).any():
        notes += (COARSE_CLOCK_NOTE,)
    if time_s is None:
        time_s = (distinct - distinct[0]) / (options.fps or DEFAULT_FPS)
        notes = () if options.fps else (ASSUMED_FPS_NOTE,)
    return Timeline(frame_of, len(distinct), time_s, notes)


def frame_times(
    time_s: Times | None, frames: int, options: ReadOptions, source: str
) -> tuple[Times, Notes]:
    """Return the frames' times from 0: the source's own if they are of use, or else by the rate."""
    if time_s is not None:
        time_s = np.asarray(time_s, np.float64)
        if not np.isfinite(time_s).all():
            raise RecordingError(f"{source}: frame {np.isfinite(time_s).argmin() + 1} has no time")
        steps = np.diff(time_s)
        if (steps > 0).all():
            return time_s - time_s[0], ()
        if (steps < 0).any():
            raise RecordingError(f"{source}: time runs backwards at frame {steps.argmin() + 2}")
        if (time_s := _evened(time_s, np.arange(frames, dtype=np.float64))) is not None:
            return time_s - time_s[0], (COARSE_CLOCK_NOTE,)
    time_s = np.arange(frames, dtype=np.float64) / (options.fps or DEFAULT_FPS)
    return time_s, () if options.fps else (ASSUMED_FPS_NOTE,)


@lru_cache(maxsize=64)
def stated_unit(key: str) -> float | None:
    """Return the unit, in seconds, that a squashed name such as "timestampms" states."""
    if key == "times":  # time_s, far more often than the plural
        return 1.0
    units = (key.removeprefix(stem) for stem in ("", *TIME_STEMS) if key not in TIME_STEMS)
    return next((TIME_UNITS[unit] for unit in units if unit in TIME_UNITS), None)


def unit_of(times: Times, key: str) -> tuple[float | None, Notes]:
    """Return the stamps' unit in seconds, by their `key` or steps; None if they are no clock."""
    stated = stated_unit(key)
    times = times[np.isfinite(times)]
    step, distinct = usual_step(times), len(set(times.tolist()))
    if distinct < 2 or (stated and (step * stated < _SLOWEST_STEP_S or distinct < 4)):
        return stated, ()
    if step == 1 and len(times) < 5 * distinct:
        return None, ()  # it counts frames
    name = min(_UNITS, key=lambda name: abs(math.log(step) + math.log(_UNITS[name] * DEFAULT_FPS)))
    if step in (1e3, 1e6, 1e9) and len(times) >= 5 * distinct:  # rounded to whole seconds
        name = min(_UNITS, key=lambda name: abs(math.log(step * _UNITS[name])))
    if not _USUAL_FPS[0] * step * _UNITS[name] <= 1 <= _USUAL_FPS[1] * step * _UNITS[name]:
        return stated, ()
    return _UNITS[name], () if name == "seconds" else (f"times are taken as {name}",)


def seconds_of(times: Times, key: str) -> tuple[Times | None, Notes]:
    """Return the frames' timestamps in seconds; None if they are no clock."""
    unit, notes = unit_of(times, key)
    return None if unit is None else times * unit, notes


def stamp_of(text: str) -> float | None:
    """Return one timestamp as a number, or a time of day in seconds; None if it is neither."""
    if ":" in text:
        seconds = _times_of_day([text], _CLOCK)
        return None if seconds is None else seconds.item()
    try:
        number = float(text.replace(",", "."))
    except ValueError:
        return None
    return number if abs(number) < 1e30 else None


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
    return numbers if numbers is not None and usual_step(numbers) == 1 else None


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


def _turns(clock: Times, ids: Sequence[PersonId]) -> Times:
    """Return frame numbers for rows that share stamps: a frame ends when an id comes again."""
    numbers, frame, present, last = [], -1, set[PersonId](), math.nan
    for stamp, name in zip(clock.tolist(), ids, strict=True):
        if stamp != last or name in present:
            frame, present, last = frame + 1, set(), stamp
        present.add(name)
        numbers.append(frame)
    return np.array(numbers, np.float64)


def _is_coarse(clock: Times) -> bool:
    """Return whether rows in the order of time share stamps that may span several frames."""
    return bool(np.diff(clock).min() == 0 and usual_step(clock) >= _COARSE_S)


def _frames_by_place(clock: Times, poses: Floats | None) -> Times:
    """Return frame numbers for rows that share stamps: a frame ends when a place comes again."""
    if poses is None:
        return np.arange(len(clock), dtype=np.float64)
    points = poses[..., :2] if poses.ndim == 3 else poses[..., None]
    points = np.where((points != 0) & (np.abs(points) < MAX_COORDINATE), points, np.nan)
    centres, reaches = mean_seen(points).tolist(), (_SAME_PLACE * body_size(points)).tolist()
    # With a clock that can keep pace with a camera, a place that comes again is a double detection.
    is_fine = usual_step(clock) < 3 * _COARSE_S
    numbers, frame, taken, last = [], -1, list[list[float]](), math.nan
    for stamp, centre, reach in zip(clock.tolist(), centres, reaches, strict=True):
        if stamp != last or not (is_fine or all(math.dist(centre, at) > reach for at in taken)):
            frame, taken, last = frame + 1, [], stamp
        taken = [*taken[-_CROWD:], centre]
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
    if len(ticks) == len(steps):
        return time_s
    if len(ticks) < 2:
        return None if len(ticks) < len(steps) / 2 else time_s
    # The frames before the first tick and after the last go at the usual pace.
    pace = median((np.diff(time_s[ticks]) / np.diff(numbers[ticks])).tolist())
    inside = numbers.clip(numbers[ticks[0]], numbers[ticks[-1]])
    return np.interp(inside, numbers[ticks], time_s[ticks]) + (numbers - inside) * pace
