"""Everybody that one camera sees: a tick's frames in, windows to score and events out."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats, Ids, Times
from skelrec.model.model import Model
from skelrec.model.prediction import enough_seen
from skelrec.motion.cleaning import Track, clip_of
from skelrec.motion.gaps import MAX_GAP_S
from skelrec.motion.geometry import mean_seen, squared_length
from skelrec.motion.tracking import Person, Tracker
from skelrec.streaming.cuts import Window
from skelrec.streaming.events import Event
from skelrec.streaming.segmenter import Segmenter

_PARTNER_REACH = 4.0  # in body sizes
_PROVISIONAL_SHARE = 0.5  # of the threshold: half an action looks less familiar than all of it


@dataclass(frozen=True, eq=False, slots=True)
class Question:
    """A window that the model is to score."""

    segmenter: Segmenter
    window: Window
    joints: Floats
    duration_s: float


class Scene:
    """Each `observe` or `see_off` returns questions; once they are answered, call `events`."""

    def __init__(self, model: Model, threshold: float) -> None:
        model.require_classes()
        self.model, self.threshold = model, threshold
        self._tracker = Tracker()
        self._present: dict[Person, Segmenter] = {}
        self._seen: list[Segmenter] = []
        self._gone: list[Segmenter] = []

    def observe(self, joints: Floats, time_s: Times, ids: Ids | None) -> list[Question]:
        """Take one tick's (frames, people, joints, dims), on the model's layout."""
        seen = []
        for person, (frames, places) in self._tracker.follow(joints, time_s, ids).items():
            if person not in self._present:
                self._present[person] = Segmenter(person.id, self.model.info)
            self._present[person].trail.add(joints[frames, places], time_s[frames])
            seen.append(self._present[person])
        self._seen += seen
        return [question for one in seen for question in self._ask(one, one.cutter.windows())]

    def see_off(self, now_s: float) -> list[Question]:
        """End the actions of those who have not been seen lately."""
        gone = [
            person
            for person, one in self._present.items()
            if now_s - one.trail.last_seen_s >= MAX_GAP_S
        ]
        questions: list[Question] = []
        for person in gone:
            questions += self._ask(
                self._present[person], self._present[person].cutter.windows(final=True)
            )
        self._gone += map(self._present.pop, gone)
        if now_s == math.inf:  # time may start afresh
            self._tracker = Tracker()
        return questions

    def events(self) -> list[Event]:
        events = [event for one in self._seen for event in one.ripe_events()]
        events += [event for one in self._gone for event in one.ripe_events(final=True)]
        self._seen, self._gone = [], []
        return sorted(events, key=lambda event: event.end_s)

    def current(self) -> list[Event]:
        """Return what each person seems to be doing. It changes none of the events to come."""
        found = {}
        questions: list[Question] = []
        for one in self._present.values():
            window, found[one] = one.under_way()
            questions += self._ask(one, [window] if window else [])
        least = self.threshold * _PROVISIONAL_SHARE
        for question, label, score, familiarity in _answers(self.model, questions):
            if familiarity >= least and label not in self.model.info.background:
                person = question.segmenter.trail.person
                found[question.segmenter] = Event(person, label, score, *question.window.times_s)
        return [event for event in found.values() if event]

    def _ask(self, segmenter: Segmenter, windows: list[Window]) -> Iterator[Question]:
        info = self.model.info
        for window in windows:
            span = window.start.tick.time_s, window.end.tick.time_s
            own = segmenter.trail.track(*span)
            partner = self._partner(segmenter, span) if info.people > 1 else None
            clip = clip_of([track for track in (own, partner) if track], info.people)
            yield Question(segmenter, window, clip.resampled(info.frames), clip.duration_s)

    def _partner(self, segmenter: Segmenter, span: tuple[float, float]) -> Track | None:
        """Return the nearest other person, if they are within reach, for a two-person model."""
        trail = segmenter.trail
        others = [one.trail for one in self._present.values() if one is not segmenter]
        if not others:
            return None
        centres = np.array([mean_seen(one.ticks[-1].pose) for one in others])
        apart = np.sqrt(squared_length(centres - mean_seen(trail.ticks[-1].pose))) / trail.size
        return others[apart.argmin()].track(*span) if apart.min() < _PARTNER_REACH else None


def answer(asked: Sequence[tuple[Scene, list[Question]]]) -> None:
    """Score the questions of several rooms, with one batch for each model."""
    batches: dict[tuple[Model, float], list[Question]] = {}
    for room, questions in asked:
        batches.setdefault((room.model, room.threshold), []).extend(questions)
    for (model, threshold), questions in batches.items():
        for question, label, score, familiarity in _answers(model, questions):
            if familiarity >= threshold:
                question.segmenter.consider(question.window, label, score, familiarity)


def _answers(
    model: Model, questions: list[Question]
) -> Iterator[tuple[Question, str, float, float]]:
    """Yield the best class, its score and the familiarity of each window that shows a body."""
    if not questions:
        return
    joints = np.array([question.joints for question in questions])
    duration_s = np.array([question.duration_s for question in questions], np.float32)
    scores, familiarity = model.score(joints, duration_s)
    columns = scores.argmax(axis=1), scores.max(axis=1), familiarity, enough_seen(joints)
    for question, best, score, familiar, seen in zip(
        questions, *(column.tolist() for column in columns), strict=True
    ):
        if seen:
            yield question, model.info.class_names[best], score, familiar
