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

from skelrec.errors import LayoutError, RecordingError
from skelrec.layouts import get_layout
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import PersonId
from skelrec.readers.interpret.joint_order import orders_of
from skelrec.readers.interpret.poses import SAMPLE_FRAMES, Interpretation, interpret
from skelrec.readers.options import ReadOptions
from skelrec.readers.results import Detections, are_alike, detections_of, names_of, stacked
from skelrec.streaming.clock import Clock

TICK_S = 0.2
MAX_FPS = 5_000
_TICK_SLACK = 1e-3  # keeps a frame that falls on a tick's edge from going either way by rounding
_SOURCE = "the stream"
# Counted in ticks that show somebody: how often the reading is judged, when it stands if there is
# no doubt, when it stands in any case, and how much is given out again if it changes.
_JUDGE_EVERY, _SURE_AFTER, _FINAL_AFTER, _REPLAYED = 5, 10, 150, 25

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


class _RawTick(NamedTuple):
    frames: list[Detections]
    time_s: list[float]
    now_s: float


class Intake:
    """Turns one camera's frames into ticks.

    The layout and axes are judged as those of a file are, from the frames so far. Should the axes
    change in the first seconds, the stream starts afresh and the latest ticks are given out again.

    Attributes:
        notes: what has been assumed about the frames so far. It only grows.
    """

    def __init__(self, options: ReadOptions) -> None:
        self.notes: tuple[str, ...] = ()
        self._options = options
        self._clock = Clock[Detections | None](options.fps, self._note)
        self._first: Detections | None = None
        self._frames: list[Detections] = []
        self._times: list[float] = []
        self._tick, self._first_s, self._latest_s = 0, -math.inf, -math.inf
        self._meaning: Interpretation | None = None
        self._names: tuple[str, ...] | None = None
        self._has_scores = False
        self._history: list[_RawTick] | None = []  # None once the reading stands

    def push(self, joints: Any, time_s: float | None = None, ids: FrameIds = None) -> list[Tick]:
        """Take a frame, and return the ticks that it ends: mostly none or one, but maybe several.

        Raises:
            RecordingError: the frame is malformed; the intake goes on without it.
            LayoutError: the frames so far fit no layout, or several.
        """
        frame = detections_of(joints, ids)
        if frame is not None and not (self._first and are_alike(frame, self._first)):
            self._check_first(frame)
        ticks = []
        for timed in self._clock.add(frame, time_s):
            ticks += self._take(*timed)
        return ticks

    def close(self) -> list[Tick]:
        """Return the last ticks. The intake can then be used afresh."""
        ticks = [tick for timed in self._clock.flush() for tick in self._take(*timed)]
        return ticks + self._restart()

    def _note(self, *notes: str) -> None:
        self.notes += tuple(note for note in notes if note not in self.notes)

    def _check_first(self, frame: Detections) -> None:
        """Refuse a frame that is unlike those before it, or that no layout can fit."""
        count, columns = frame.values.shape[1:]
        has = f"a frame has {count} joints of {columns} values"
        orders = orders_of((count, columns), frame.names, frame.usual, self._options, _SOURCE)
        if self._options.layout is not None and (not orders or orders[0].basis == "guess"):
            given = get_layout(self._options.layout)
            raise RecordingError(
                f"{has}, but the layout {given.name} has {len(given)} in {given.dims}D"
            )
        if self._first is not None:
            raise RecordingError(f"{has}, unlike those before it")
        if not orders:
            interpret(stacked([frame], frame.names, _SOURCE, "stream"), self._options)  # says why
        self._first = frame

    def _take(self, frame: Detections | None, time_s: float) -> list[Tick]:
        ticks = []
        if time_s < self._latest_s or self._first_s == -math.inf:
            ticks = self._restart()
            self._first_s, self._tick = time_s, 0
        elif (tick := _tick_of(time_s - self._first_s)) > self._tick:
            self._tick = tick
            ticks = self._end_tick(time_s)
        self._latest_s = time_s
        if frame is not None:
            if len(self._frames) >= MAX_FPS * TICK_S:
                raise RecordingError(f"more than {MAX_FPS:,} frames a second; is time in seconds?")
            self._frames.append(frame)
            self._times.append(time_s)
        return ticks

    def _restart(self) -> list[Tick]:
        has_started = self._first_s > -math.inf
        self._first_s = self._latest_s = -math.inf
        return self._end_tick(math.inf) if has_started else []

    def _end_tick(self, now_s: float) -> list[Tick]:
        raw = _RawTick(self._frames, self._times, now_s)
        self._frames, self._times = [], []
        history = self._history
        if history is not None and not any(_shows_somebody(frame) for frame in raw.frames):
            raw = _RawTick([], [], now_s)
        if raw.frames and (names := names_of(raw.frames, self._names or ())) != self._names:
            self._names = names
            if self._meaning:
                shape = (len(names or ()), raw.frames[0].values.shape[2])
                order = orders_of(shape, names, (), self._options, _SOURCE)[0]
                self._meaning = replace(self._meaning, reading=self._meaning.reading.on(order))
        before = self._meaning
        if history is not None and raw.frames:
            history.append(raw)
        is_last = now_s == math.inf
        is_due = not before or len(history or ()) % _JUDGE_EVERY == 0
        if history and (is_last or (raw.frames and is_due)):
            self._judge(history, is_last)
        if self._meaning is None:
            return []
        if history is None or (before and before.reads_like(self._meaning)):
            return [self._finished(raw)]
        ticks = [Tick(None, math.inf)] if before else []
        ticks += map(self._finished, history[-_REPLAYED:])
        return ticks if raw.frames else [*ticks, Tick(None, now_s)]

    def _judge(self, history: list[_RawTick], is_last: bool) -> None:
        """Interpret the frames so far, and let the outcome stand once no doubt is left."""
        frames = [frame for raw in history for frame in raw.frames]
        frames = frames[:: 1 + len(frames) // (2 * SAMPLE_FRAMES)]
        poses = stacked(frames, self._names, _SOURCE, "stream")
        try:
            meaning = interpret(poses, self._options)
        except LayoutError:
            # The first detections of somebody who walks in can be anything, so wait a little.
            if len(history) >= _SURE_AFTER or (is_last and self._meaning is None):
                history.clear()
                raise
        else:
            dims = (self._meaning or meaning).reading.layout.dims  # they chose the model
            self._meaning = meaning if meaning.reading.layout.dims == dims else self._meaning
        is_doubtful = not self._meaning or self._meaning.is_doubtful
        if len(history) >= (_FINAL_AFTER if is_doubtful else _SURE_AFTER):
            self._history = None
        elif is_last:
            self._history = []

    def _finished(self, raw: _RawTick) -> Tick:
        if not raw.frames or self._meaning is None:
            return Tick(None, raw.now_s)
        poses = stacked(raw.frames, self._names, _SOURCE, "stream")
        recording = self._meaning.recording(poses, np.array(raw.time_s), (), self._has_scores)
        self._has_scores = recording.confidence is not None
        self._note(*recording.notes)
        return Tick(recording, raw.now_s)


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


def _shows_somebody(frame: Detections) -> bool:
    """Many scripts send zeros, -1 or NaN while nobody is detected."""
    x = frame.values[..., 0]
    return bool(((np.abs(x) > 0) & (x != -1)).any())


def _tick_of(elapsed_s: Any) -> Any:
    return (elapsed_s / TICK_S + _TICK_SLACK) // 1
