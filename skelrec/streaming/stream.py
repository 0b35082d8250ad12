"""Frames in, events out.

Frames are gathered into ticks of stream time and all work is done once a tick, so a push is cheap,
and the events do not depend on whether frames come singly or from a file.
"""

import math
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats
from skelrec.errors import LayoutError, RecordingError
from skelrec.layouts import Layout, get_layout, map_joints
from skelrec.motion.cleaning import trusted_joints
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.joint_order import choose_layout, fits
from skelrec.readers.options import ReadOptions
from skelrec.streaming.events import Event
from skelrec.streaming.frames import Block, Frame, FrameIds, block_of, frame_values
from skelrec.streaming.scene import Question, Scene, answer
from skelrec.streaming.trail import TICK_S

if TYPE_CHECKING:
    from skelrec.recognizer import Recognizer

MAX_FPS = 5_000
_LATE_S = 1.0  # a frame older than this means that the clock was reset
_TICK_SLACK = 1e-3  # keeps a frame that falls on a tick's edge from going either way by rounding

Work = tuple[Scene, list[Question]]


class Stream:
    """One camera's frames. Make it with `Recognizer.stream`, and push from one thread at a time."""

    def __init__(self, recognizer: "Recognizer", options: ReadOptions) -> None:
        self._recognizer, self._options = recognizer, options
        self._layout: Layout | None = None
        self._room: Scene | None = None
        self._frames: list[Frame] = []
        self._count, self._tick = 0, 0
        self._first_s = self._latest_s = -math.inf
        self._current: list[Event] | None = None
        if options.layout is not None:
            self._settle(get_layout(options.layout))

    def push(
        self, joints: ArrayLike | None, time_s: float | None = None, ids: FrameIds = None
    ) -> list[Event]:
        """Take a frame, and return the events that have ended.

        Args:
            joints: (joints, dims) or (people, joints, dims), with one more column for confidence if
                there is any; empty or None for nobody.
            time_s: by default, frames are taken to come evenly at `fps`. A frame that is a little
                late is dropped. After a larger step back, open events end and time starts afresh.
            ids: one for each person, if the source follows people itself.

        Raises:
            RecordingError: the frame is malformed; the stream goes on without it.
        """
        work = self._take(joints, time_s, ids)
        return _conclude([work])[0] if work else []

    @property
    def current(self) -> list[Event]:
        """What is under way, at most one provisional event for each person."""
        if self._current is None:
            self._current = self._room.current() if self._room else []
        return list(self._current)

    def close(self) -> list[Event]:
        """Return the events that are still open. The stream can then be used afresh."""
        work = self._end_tick(math.inf)
        self._first_s = self._latest_s = -math.inf
        return _conclude([work])[0]

    def _settle(self, layout: Layout) -> Scene:
        model = self._recognizer.model_for(layout.dims)
        map_joints(np.empty((0, len(layout), layout.dims), np.float32), layout, model.info.layout)
        self._layout, self._room = layout, Scene(model, self._recognizer.threshold_of(model))
        return self._room

    def _take(self, joints: ArrayLike | None, time_s: float | None, ids: FrameIds) -> Work | None:
        if time_s is None:
            time_s = self._count / (self._options.fps or DEFAULT_FPS)
        self._count += 1
        if not math.isfinite(time_s):
            raise RecordingError(f"a frame's time is {time_s}")
        values = frame_values(joints, ids)
        if values is not None and not (self._frames and _alike(values, self._frames[0].values)):
            self._check(values)

        work = None
        if time_s < self._latest_s or self._first_s == -math.inf:
            if time_s > self._latest_s - _LATE_S and self._first_s > -math.inf:
                return None
            work = self._end_tick(math.inf)
            self._first_s, self._tick = time_s, 0
        elif (tick := _tick_of(time_s - self._first_s)) > self._tick:
            work, self._tick = self._end_tick(time_s), tick
        self._latest_s = time_s
        if values is not None:
            if len(self._frames) >= MAX_FPS * TICK_S:
                raise RecordingError(f"more than {MAX_FPS:,} frames a second; is time in seconds?")
            self._frames.append(Frame(values, float(time_s), ids if ids is None else list(ids)))
        return work

    def _check(self, values: Floats) -> None:
        count, columns = values.shape[1:]
        if self._layout is None:
            self._settle(choose_layout(values[None], self._options, "the stream")[0])
        elif not fits(self._layout, count, columns):
            raise RecordingError(
                f"a frame has {count} joints of {columns} values, but the layout "
                f"{self._layout.name} has {len(self._layout)} in {self._layout.dims}D"
            )
        elif self._frames:
            raise RecordingError(f"a frame has {columns} values a joint, unlike those before it")

    def _end_tick(self, now_s: float) -> Work | None:
        if self._room is None or self._layout is None:
            return None
        block = block_of(self._frames, self._layout, self._options) if self._frames else None
        self._frames, self._current = [], None
        return _advance(self._room, block, self._layout, now_s)


def push_all(pushes: Iterable[tuple[Any, ...]]) -> list[list[Event]]:
    """Push one frame to each of several streams, and score all their windows in one batch.

    Args:
        pushes: (stream, joints, time_s) or (stream, joints, time_s, ids), each stream at most once.

    Returns:
        Each stream's events, in the order given. If a frame is malformed its error is raised; the
        streams before it have taken theirs, and give their events with a later push.
    """
    works: list[Work | None] = []
    try:
        for stream, joints, time_s, *ids in pushes:
            works.append(stream._take(joints, time_s, ids[0] if ids else None))
    except RecordingError:
        answer([work for work in works if work])
        raise
    return _conclude(works)


def find_events(recognizer: "Recognizer", recording: Recording) -> Iterator[Event]:
    """Yield the events that pushing a recording's frames one by one would give."""
    try:
        room = Stream(recognizer, ReadOptions())._settle(recording.layout)
    except LayoutError as error:
        raise LayoutError(f"{recording.source}: {error}") from error
    time_s = recording.time_s
    starts = np.flatnonzero(np.diff(_tick_of(time_s - time_s[0]))) + 1
    for start, end in pairwise([0, *starts.tolist(), len(time_s)]):
        parts = (recording.joints, recording.confidence, time_s, recording.ids)
        block = Block._make(None if part is None else part[start:end] for part in parts)
        now_s = float(time_s[end]) if end < len(time_s) else math.inf
        yield from _conclude([_advance(room, block, recording.layout, now_s)])[0]


def _tick_of(elapsed_s: Any) -> Any:
    return (elapsed_s / TICK_S + _TICK_SLACK) // 1


def _alike(values: Floats, others: Floats) -> bool:
    return values.shape[1:] == others.shape[1:]


def _advance(room: Scene, block: Block | None, layout: Layout, now_s: float) -> Work:
    questions = []
    if block is not None:
        joints = trusted_joints(block.joints, block.confidence, layout, room.model.info.layout)
        questions = room.observe(joints, block.time_s, block.ids)
    return room, questions + room.see_off(now_s)


def _conclude(works: list[Work | None]) -> list[list[Event]]:
    answer([work for work in works if work and work[1]])
    return [work[0].events() if work else [] for work in works]
