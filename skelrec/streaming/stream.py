"""Frames in, events out."""

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.errors import LayoutError
from skelrec.layouts import Layout, get_layout, map_joints
from skelrec.motion.cleaning import trusted_joints
from skelrec.motion.recording import Recording
from skelrec.readers.options import ReadOptions
from skelrec.streaming.events import Event
from skelrec.streaming.intake import FrameIds, Intake, Tick, ticks_of
from skelrec.streaming.scene import Question, Scene, answer

if TYPE_CHECKING:
    from skelrec.recognizer import Recognizer

Work = tuple[Scene, list[Question]]


class Stream:
    """One camera's frames. Make it with `Recognizer.stream`, and push from one thread at a time."""

    def __init__(self, recognizer: "Recognizer", options: ReadOptions) -> None:
        self._recognizer = recognizer
        self._intake = Intake(options)
        self._scene: Scene | None = None
        self._ticks: list[Tick] = []
        self._current: list[Event] | None = None
        if options.layout is not None:
            _scene_for(recognizer, get_layout(options.layout))  # an unfit layout fails at once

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
        self._ticks += self._intake.push(joints, time_s, ids)
        return _work_off([self])[0] if self._ticks else []

    @property
    def notes(self) -> tuple[str, ...]:
        """What has been assumed about the frames so far."""
        return self._intake.notes

    @property
    def current(self) -> list[Event]:
        """What is under way, at most one provisional event for each person."""
        if self._current is None:
            self._current = self._scene.current() if self._scene else []
        return list(self._current)

    def close(self) -> list[Event]:
        """Return the events that are still open. The stream can then be used afresh."""
        self._ticks += self._intake.close()
        return _work_off([self])[0]

    def _next_work(self) -> Work | None:
        if not self._ticks:
            return None
        tick, self._current = self._ticks.pop(0), None
        if self._scene is None and tick.recording is not None:
            self._scene = _scene_for(self._recognizer, tick.recording.layout)
        return _advance(self._scene, tick) if self._scene else None


def push_all(pushes: Iterable[tuple[Any, ...]]) -> list[list[Event]]:
    """Push one frame to each of several streams, and score all their windows in one batch.

    Args:
        pushes: (stream, joints, time_s) or (stream, joints, time_s, ids), each stream at most once.

    Returns:
        Each stream's events, in the order given. If a frame is malformed its error is raised; the
        streams before it have taken theirs, and give their events with a later push.
    """
    streams = []
    for stream, joints, time_s, *ids in pushes:
        stream._ticks += stream._intake.push(joints, time_s, *ids)
        streams.append(stream)
    return _work_off(streams)


def find_events(recognizer: "Recognizer", recording: Recording) -> Iterator[Event]:
    """Yield the events that pushing a recording's frames one by one would give."""
    try:
        scene = _scene_for(recognizer, recording.layout)
    except LayoutError as error:
        raise LayoutError(f"{recording.source}: {error}") from error
    for tick in ticks_of(recording):
        yield from _conclude([_advance(scene, tick)])[0]


def _scene_for(recognizer: "Recognizer", layout: Layout) -> Scene:
    model = recognizer.model_for(layout.dims)
    map_joints(np.empty((0, len(layout), layout.dims), np.float32), layout, model.info.layout)
    return Scene(model, recognizer.threshold_of(model))


def _advance(scene: Scene, tick: Tick) -> Work:
    questions = []
    if (part := tick.recording) is not None:
        joints = trusted_joints(part.joints, part.confidence, part.layout, scene.model.info.layout)
        questions = scene.observe(joints, part.time_s, part.ids)
    return scene, questions + scene.see_off(tick.now_s)


def _work_off(streams: list[Stream]) -> list[list[Event]]:
    """Return each stream's events, taking a tick from every stream at a time."""
    events: list[list[Event]] = [[] for _ in streams]
    while any(stream._ticks for stream in streams):
        ended = _conclude([stream._next_work() for stream in streams])
        events = [before + new for before, new in zip(events, ended, strict=True)]
    return events


def _conclude(works: list[Work | None]) -> list[list[Event]]:
    answer([work for work in works if work and work[1]])
    return [work[0].events() if work else [] for work in works]
