"""Frames in, events out."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.errors import LayoutError
from skelrec.layouts import Layout, get_layout, map_joints
from skelrec.model.model import Model
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import PersonId
from skelrec.readers.options import ReadOptions
from skelrec.streaming.events import Event
from skelrec.streaming.intake import FrameIds, Intake, Tick, ticks_of
from skelrec.streaming.scene import Judged, Scene, score_scenes


class Stream:
    """One camera's frames. Make it with `Recognizer.stream`, and push from one thread at a time.

    Args:
        model_for: gives the model for 2D or 3D joints.
        threshold: the least score of an event; by default the model's own.
    """

    def __init__(
        self, model_for: Callable[[int], Model], threshold: float | None, options: ReadOptions
    ) -> None:
        self._model_for, self._threshold = model_for, threshold
        self._intake = Intake(options)
        self._scene: Scene | None = None
        self._ticks: list[Tick] = []
        if options.layout is not None:
            self._scene_for(get_layout(options.layout))  # An unfit layout fails at once.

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
    def current(self) -> list[Event]:
        """What is under way, at most one provisional event for each person."""
        return self._scene.current() if self._scene else []

    @property
    def postures(self) -> dict[PersonId, str]:
        """Whether each person is "standing", "sitting" or "lying", if the model can tell."""
        return self._scene.postures() if self._scene else {}

    @property
    def time_s(self) -> float:
        """The time of the last frame that `current` and `postures` know of."""
        return self._scene.time_s if self._scene else 0.0

    @property
    def notes(self) -> tuple[str, ...]:
        """What has been assumed about the frames so far."""
        return self._intake.notes + (self._scene.notes if self._scene else ())

    def close(self) -> list[Event]:
        """Return the events that are still open. The stream can then be used afresh."""
        self._ticks += self._intake.close()
        return _work_off([self])[0]

    def _scene_for(self, layout: Layout) -> Scene:
        model = self._model_for(layout.dims)
        _check_layout(layout, model)
        return Scene(model, self._threshold)

    def _observe_next(self) -> Scene | None:
        if not self._ticks:
            return None
        tick = self._ticks.pop(0)
        if self._scene is None and tick.recording is not None:
            self._scene = self._scene_for(tick.recording.layout)
        if self._scene:
            self._scene.observe(tick)
        return self._scene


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


def find_events(
    model: Model,
    threshold: float | None,
    recording: Recording,
    on_judged: Callable[[Judged], None] | None = None,
    on_note: Callable[[str], None] | None = None,
    on_postures: Callable[[float, dict[PersonId, str]], None] | None = None,
) -> Iterator[Event]:
    """Yield the events that pushing a recording's frames one by one would give.

    Args:
        on_judged: takes the windows as they are scored.
        on_note: takes, at the end, whatever was assumed about the frames and the people.
        on_postures: takes the time and everybody's posture, five times a second.
    """
    try:
        _check_layout(recording.layout, model)
    except LayoutError as error:
        raise LayoutError(f"{recording.source}: {error}") from error
    scene = Scene(model, threshold, on_judged)
    for tick in ticks_of(recording):
        scene.observe(tick)
        score_scenes([scene])
        yield from scene.events()
        if on_postures:
            on_postures(scene.time_s, scene.postures())
    if on_note:
        for note in recording.notes + scene.notes:
            on_note(note)


def _check_layout(layout: Layout, model: Model) -> None:
    map_joints(np.empty((0, len(layout), layout.dims), np.float32), layout, model.info.layout)


def _work_off(streams: list[Stream]) -> list[list[Event]]:
    """Return each stream's events, taking a tick from every stream at a time."""
    events: list[list[Event]] = [[] for _ in streams]
    while any(stream._ticks for stream in streams):
        scenes = [stream._observe_next() for stream in streams]
        score_scenes(filter(None, scenes))
        for own, scene in zip(events, scenes, strict=True):
            own += scene.events() if scene else []
    return events
