"""Counting for everybody in a recording or in front of a camera."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import repeat

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats, Ids, Ints, Times
from skelrec.counting.limbs import counting_layout
from skelrec.counting.naming import Namer
from skelrec.counting.results import RepetitionSet
from skelrec.counting.sets import OpenSet, SetFinder
from skelrec.counting.settings import CountSettings
from skelrec.errors import LayoutError
from skelrec.layouts import Layout, get_layout, map_joints
from skelrec.model.model import Model
from skelrec.motion.cleaning import trusted_joints
from skelrec.motion.recording import Recording
from skelrec.motion.tracking import Person, Tracker
from skelrec.readers.options import ReadOptions
from skelrec.streaming.intake import FrameIds, Intake, Tick

_LIVE = "-"
_BLOCK_FRAMES = 256
_NO_EXERCISE = "walk"  # on a treadmill, or followed by the camera, only the model can tell


class _Athlete:
    """One person's counting. It outlasts the tracker's `person`, who ends at a cut in a video."""

    def __init__(self, person: Person, model: Model, threshold: float | None, file: str) -> None:
        self.person, self.id, self.last_seen_s = person, person.id, -math.inf
        self.current: RepetitionSet | None = None
        self._finder, self._namer = SetFinder(model.info.layout), Namer(model, threshold)
        self._file = file

    def add(self, joints: Floats, time_s: Times) -> list[RepetitionSet]:
        """Take (frames, joints, dims), and return the sets that have ended."""
        self.last_seen_s = float(time_s[-1])
        self._namer.add(joints, time_s)
        ended = self._named(self._finder.add(joints, time_s))
        self._namer.forget(self._finder.oldest_s)
        return ended

    def finish(self) -> list[RepetitionSet]:
        return self._named(self._finder.finish())

    def _named(self, changed: list[OpenSet]) -> list[RepetitionSet]:
        ended = []
        for one in changed:
            times_s = self._finder.times_s(one)
            found = RepetitionSet(self._file, self.id, self._namer.name(times_s), times_s)
            counts = found.label != _NO_EXERCISE
            self.current = found if counts and not one.ended else None
            if one.ended:
                self._namer.start_set()
                ended += [found] * counts
        return ended


class _Scene:
    """Everybody in view. The result does not depend on how the frames are cut into blocks."""

    def __init__(self, model: Model, threshold: float | None, layout: Layout, file: str) -> None:
        self._model, self._threshold, self._file = model, threshold, file
        self._layout, self.tracker = layout, Tracker()
        self.athletes: dict[Person, _Athlete] = {}
        nobody = np.empty((0, len(layout), layout.dims), np.float32)
        seen = self._model.info.layout
        map_joints(map_joints(nobody, layout, seen), seen, counting_layout(layout.dims))

    def observe(
        self, joints: Floats, confidence: Floats | None, time_s: Times, ids: Ids | None
    ) -> Iterator[RepetitionSet]:
        """Take the next frames of a recording, and yield the sets that have ended."""
        joints = trusted_joints(joints, confidence, self._layout, self._model.info.layout)
        spells: list[tuple[Person, Ints, Ints]] = []
        for person, (frames, places) in self.tracker.follow(joints, time_s, ids).items():
            breaks = np.flatnonzero(np.diff(frames) > 1) + 1
            spells += zip(repeat(person), np.split(frames, breaks), np.split(places, breaks))
        for person, frames, places in sorted(spells, key=lambda spell: spell[1][0]):
            if person not in self.athletes:
                yield from self.expire(float(time_s[frames[0]]))
                self._admit(person, float(time_s[frames[0]]))
            yield from self.athletes[person].add(joints[frames, places], time_s[frames])

    def expire(self, now_s: float) -> Iterator[RepetitionSet]:
        """End the sets of those who have been away for longer than a rest."""
        for person, athlete in list(self.athletes.items()):
            if now_s - athlete.last_seen_s > CountSettings.rest_s:
                yield from self.athletes.pop(person).finish()

    def _admit(self, person: Person, now_s: float) -> None:
        """Let a newcomer carry on if their id is back, or if they replace the only one in view."""
        replaces = len(self.athletes) == 1 and person.source_id is None
        for athlete in self.athletes.values():
            if athlete.last_seen_s < now_s and (replaces or athlete.id == person.id):
                self.athletes[person] = self.athletes.pop(athlete.person)
                athlete.person = person
                return
            if athlete.id == person.id:  # they were two people after all
                athlete.id = athlete.person.id
        self.athletes[person] = _Athlete(person, self._model, self._threshold, self._file)


class RepetitionCounter:
    """Counts in one camera's frames. Make it with `Recognizer.counter`."""

    def __init__(
        self, model_for: Callable[[int], Model], threshold: float | None, options: ReadOptions
    ) -> None:
        self._model_for, self._threshold, self._intake = model_for, threshold, Intake(options)
        self._scene: _Scene | None = None
        self._tracker_notes: tuple[str, ...] = ()
        if options.layout is not None:
            self._new_scene(get_layout(options.layout))  # an unfit layout fails at once

    def push(
        self, joints: ArrayLike | None, time_s: float | None = None, ids: FrameIds = None
    ) -> list[RepetitionSet]:
        """Take a frame as `Stream.push` does, and return the sets that have ended."""
        return self._take(self._intake.push(joints, time_s, ids))

    def close(self) -> list[RepetitionSet]:
        """Return the sets that are still open. The counter can then be used afresh."""
        return self._take(self._intake.close())

    @property
    def current(self) -> list[RepetitionSet]:
        """The sets under way as counted so far, at most one for each person."""
        athletes = self._scene.athletes.values() if self._scene else ()
        return [athlete.current for athlete in athletes if athlete.current]

    @property
    def notes(self) -> tuple[str, ...]:
        """What has been assumed about the frames so far."""
        return self._intake.notes + self._tracker_notes

    def _new_scene(self, layout: Layout) -> _Scene:
        return _Scene(self._model_for(layout.dims), self._threshold, layout, _LIVE)

    def _take(self, ticks: list[Tick]) -> list[RepetitionSet]:
        ended: list[RepetitionSet] = []
        for part, now_s in ticks:
            if part is not None:
                scene = self._scene = self._scene or self._new_scene(part.layout)
                ended += scene.observe(part.joints, part.confidence, part.time_s, part.ids)
                self._tracker_notes = tuple(
                    dict.fromkeys(self._tracker_notes + scene.tracker.notes)
                )
            if self._scene:
                ended += self._scene.expire(now_s)
            if now_s == math.inf:
                self._scene = None
        return _in_order(ended, self.notes) if ended else []


def count_sets(
    model: Model,
    threshold: float | None,
    recording: Recording,
    on_note: Callable[[str], None] | None = None,
) -> list[RepetitionSet]:
    """Return the sets that pushing a recording's frames would give, in order of their start."""
    try:
        scene = _Scene(model, threshold, recording.layout, recording.source)
    except LayoutError as error:
        raise LayoutError(f"{recording.source}: {error}") from error
    joints, confidence, ids = recording.joints, recording.confidence, recording.ids
    sets: list[RepetitionSet] = []
    for start in range(0, len(joints), _BLOCK_FRAMES):
        part = slice(start, start + _BLOCK_FRAMES)
        sets += scene.observe(
            joints[part],
            None if confidence is None else confidence[part],
            recording.time_s[part],
            None if ids is None else ids[part],
        )
    notes = recording.notes + scene.tracker.notes
    if on_note:
        for note in notes:
            on_note(note)
    return _in_order([*sets, *scene.expire(math.inf)], notes)


def _in_order(sets: Iterable[RepetitionSet], notes: tuple[str, ...]) -> list[RepetitionSet]:
    return sorted((replace(one, notes=notes) for one in sets), key=lambda one: one.start_s)
