"""Checking live frames and gathering them into ticks, each of which is a short Recording.

All further work is done once a tick, so a push is cheap, and the results do not depend on whether
frames come singly or from a file.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.errors import RecordingError
from skelrec.layouts import Layout, get_layout
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import PersonId
from skelrec.readers.interpret.joint_order import choose_layout, fits, split_confidence
from skelrec.readers.interpret.settling import settle_joints
from skelrec.readers.options import ReadOptions

TICK_S = 0.2
MAX_FPS = 5_000
_LATE_S = 1.0  # a frame older than this means that the clock was reset
_TICK_SLACK = 1e-3  # keeps a frame that falls on a tick's edge from going either way by rounding
_SHAPES = "(joints, dims) or (people, joints, dims)"
_SOURCE = "the stream"

FrameIds = Sequence[PersonId | None] | None


class Tick(NamedTuple):
    """About 0.2 s of frames.

    Attributes:
        recording: the frames, with times on the stream's clock; None if nobody was in them.
        now_s: the time of the frame that follows. It is infinite where the stream ends or starts
            afresh, so that whatever is open has to end.
    """

    recording: Recording | None
    now_s: float


class _Frame(NamedTuple):
    values: Floats  # (people, joints, columns), as the source gave them
    time_s: float
    ids: FrameIds


class Intake:
    """Turns one camera's frames into ticks.

    Attributes:
        layout: the layout of every tick; None until it is known.
        notes: what has been assumed about the frames so far. It only grows.
    """

    def __init__(self, options: ReadOptions) -> None:
        self._options = options
        self.layout: Layout | None = None if options.layout is None else get_layout(options.layout)
        self.notes: tuple[str, ...] = ()
        self._frames: list[_Frame] = []
        self._count, self._tick = 0, 0
        self._first_s = self._latest_s = -math.inf

    def push(
        self, joints: ArrayLike | None, time_s: float | None = None, ids: FrameIds = None
    ) -> list[Tick]:
        """Take a frame, and return the ticks that it ends: mostly none or one, but maybe several.

        Raises:
            RecordingError: the frame is malformed; the intake goes on without it.
        """
        if time_s is None:
            time_s = self._count / (self._options.fps or DEFAULT_FPS)
        self._count += 1
        if not math.isfinite(time_s):
            raise RecordingError(f"a frame's time is {time_s}")
        values = _frame_values(joints, ids)
        if values is not None and not (
            self._frames and values.shape[1:] == self._frames[0].values.shape[1:]
        ):
            self._check(values)

        ticks = []
        if time_s < self._latest_s or self._first_s == -math.inf:
            if time_s > self._latest_s - _LATE_S and self._first_s > -math.inf:
                return []
            ticks = self.close()
            self._first_s, self._tick = time_s, 0
        elif (tick := _tick_of(time_s - self._first_s)) > self._tick:
            ticks, self._tick = [self._end_tick(time_s)], tick
        self._latest_s = time_s
        if values is not None:
            if len(self._frames) >= MAX_FPS * TICK_S:
                raise RecordingError(f"more than {MAX_FPS:,} frames a second; is time in seconds?")
            self._frames.append(_Frame(values, float(time_s), ids if ids is None else list(ids)))
        return ticks

    def close(self) -> list[Tick]:
        """Return the last ticks. The intake can then be used afresh."""
        started = self._first_s > -math.inf
        self._first_s = self._latest_s = -math.inf
        return [self._end_tick(math.inf)] if started else []

    def _check(self, values: Floats) -> None:
        count, columns = values.shape[1:]
        if self.layout is None:
            self.layout, self.notes = choose_layout(values[None], self._options, _SOURCE)
        elif not fits(self.layout, count, columns):
            raise RecordingError(
                f"a frame has {count} joints of {columns} values, but the layout "
                f"{self.layout.name} has {len(self.layout)} in {self.layout.dims}D"
            )
        elif self._frames:
            raise RecordingError(f"a frame has {columns} values a joint, unlike those before it")

    def _end_tick(self, now_s: float) -> Tick:
        frames, self._frames = self._frames, []
        if not frames or self.layout is None:
            return Tick(None, now_s)
        people = max(len(frame.values) for frame in frames)
        values = np.full((len(frames), people, *frames[0].values.shape[1:]), np.nan, np.float32)
        named = any(frame.ids is not None for frame in frames)
        ids = np.full((len(frames), people), None, object) if named else None
        for index, frame in enumerate(frames):
            values[index, : len(frame.values)] = frame.values
            if ids is not None and frame.ids is not None:
                ids[index, : len(frame.ids)] = frame.ids
        parts = split_confidence(values, self.layout)
        joints, confidence = settle_joints(*parts, self.layout, self._options)
        time_s = np.array([frame.time_s for frame in frames])
        return Tick(Recording(joints, time_s, self.layout, confidence, ids, _SOURCE), now_s)


def ticks_of(recording: Recording) -> Iterator[Tick]:
    """Yield the ticks that pushing a recording's frames one by one would give."""
    time_s, confidence, ids = recording.time_s, recording.confidence, recording.ids
    starts = np.flatnonzero(np.diff(_tick_of(time_s - time_s[0]))) + 1
    for start, end in pairwise([0, *starts.tolist(), len(time_s)]):
        part = replace(
            recording,
            joints=recording.joints[start:end],
            time_s=time_s[start:end],
            confidence=None if confidence is None else confidence[start:end],
            ids=None if ids is None else ids[start:end],
        )
        yield Tick(part, float(time_s[end]) if end < len(time_s) else math.inf)


def _tick_of(elapsed_s: Any) -> Any:
    return (elapsed_s / TICK_S + _TICK_SLACK) // 1


def _frame_values(joints: ArrayLike | None, ids: FrameIds) -> Floats | None:
    """Return a copy of a frame as (people, joints, columns), or None if nobody is in it."""
    if joints is None:
        return None
    try:
        values = np.array(joints, np.float32)
    except (ValueError, TypeError, OverflowError) as error:
        raise RecordingError(f"a frame must be numbers of shape {_SHAPES}") from error
    if not values.size:
        return None
    if values.ndim == 2:
        values = values[None]
    if values.ndim != 3:
        raise RecordingError(f"a frame has the shape {values.shape}, not {_SHAPES}")
    if ids is not None and len(ids) != len(values):
        raise RecordingError(f"a frame has {len(values)} people but {len(ids)} ids")
    check_size("a frame", 1, len(values), values.shape[1])
    return values
