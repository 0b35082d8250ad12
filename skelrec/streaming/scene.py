"""Everybody that one camera sees: a tick's frames in, windows to score and events out."""

import math
from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.model.info import POSTURES
from skelrec.model.model import Model
from skelrec.model.prediction import enough_seen
from skelrec.model.sample import windows_of
from skelrec.model.windows import SETTINGS, StreamSettings
from skelrec.motion.cleaning import clip_of, nearest_partner, trusted_joints
from skelrec.motion.gaps import MAX_GAP_S
from skelrec.motion.tracking import Person, PersonId, Tracker
from skelrec.streaming.decoder import EVERY_TURN, Decoder, Rules
from skelrec.streaming.events import Event
from skelrec.streaming.history import History
from skelrec.streaming.intake import Tick


class Judged(NamedTuple):
    """The windows of one person that ended at one tick, as the stream scored them.

    `scores` is (windows, classes), and 0 where the class cannot last as long as the window, or too
    little of the body was seen.
    """

    person: PersonId
    start_s: Times
    end_s: float
    scores: Floats


class _Followed(NamedTuple):
    history: History
    decoder: Decoder


class _Windows(NamedTuple):
    """What waits to be scored: `joints` is (lengths, frames, people, joints, dims)."""

    decoder: Decoder
    end_s: float
    rested_s: float
    lengths: list[int]
    joints: Floats


class Scene:
    """After each `observe`, call `score_scenes` and then `events`."""

    def __init__(
        self,
        model: Model,
        threshold: float | None = None,
        on_judged: Callable[[Judged], None] | None = None,
        settings: StreamSettings = SETTINGS,
    ) -> None:
        model.require_classes()
        self.model, self._on_judged = model, on_judged
        threshold = model.info.threshold if threshold is None else threshold
        self.rules = Rules(model.info, threshold, settings)
        self.notes: tuple[str, ...] = ()
        self._tracker = Tracker()
        self._present: dict[Person, _Followed] = {}
        self._gone: list[_Followed] = []
        self._unscored: list[_Windows] = []
        self._postures: dict[History, tuple[float, str | None]] = {}
        self.time_s = self._now_s = 0.0

    def observe(self, tick: Tick) -> None:
        """Follow the people through a tick, and cut the windows that end with it."""
        seen = [] if tick.recording is None else self._follow(tick)
        ends = tick.now_s == math.inf
        if tick.recording is not None:
            self.time_s = float(tick.recording.time_s[-1])
        self._now_s = max(self._now_s, self.time_s) if ends else tick.now_s
        gone = {
            person: one
            for person, one in self._present.items()
            if tick.now_s - one.history.last_seen_s >= MAX_GAP_S
        }
        for history, decoder in seen:
            rested_s = 0 if decoder.is_following else history.rested_s
            if rested_s >= self.rules.settings.rest_s:
                decoder.hold(history.last_seen_s)
            elif not ends:
                self._cut(history, decoder, self.rules.due(history.ticks, rested_s, history.passed))
        for history, decoder in gone.values():
            self._cut(history, decoder, self.rules.due(0, history.rested_s, EVERY_TURN))
        for person, one in gone.items():
            self._gone.append(self._present.pop(person))
            self._postures.pop(one.history, None)
        if ends:  # Time may start afresh.
            self._tracker = Tracker()

    def events(self) -> list[Event]:
        """Return the events that have ended, in that order."""
        events = []
        for history, decoder in self._present.values():
            # Sparse frames must not cut a wait short, but someone who has vanished ends it.
            unseen_s = min(self._now_s - history.last_seen_s, self.rules.settings.wait_s)
            events += decoder.events(self._now_s, unseen_s=unseen_s)
        events += [e for one in self._gone for e in one.decoder.events(self._now_s, final=True)]
        self._gone = []
        return sorted(events, key=lambda event: event.end_s)

    def current(self) -> list[Event]:
        """Return what each person seems to be doing."""
        shown = (one.decoder.current(self._now_s) for one in self._present.values())
        return [event for event in shown if event]

    def postures(self) -> dict[PersonId, str]:
        """Return how each person holds their body. Only those who moved are looked at again."""
        if "posture" not in self.model.outputs:
            return {}
        settings, known = self.rules.settings, self._postures
        stale = [
            history
            for history, _ in self._present.values()
            if history not in known
            or known[history][0] < history.last_seen_s - max(0, history.rested_s - settings.rest_s)
        ]
        if stale:
            length_s = np.array([settings.tracing_s])
            joints = np.concatenate([self._windows(history, length_s) for history in stale])
            best = self.model.posture(joints, np.float32(length_s).repeat(len(stale))).argmax(1)
            for history, index, seen in zip(stale, best, enough_seen(joints), strict=True):
                known[history] = history.last_seen_s, POSTURES[index] if seen else None
        return {history.person: name for history, (_, name) in known.items() if name}

    def _follow(self, tick: Tick) -> list[_Followed]:
        part, rules = tick.recording, self.rules
        assert part is not None
        joints = trusted_joints(part.joints, part.confidence, part.layout, self.model.info.layout)
        seen = []
        for person, (frames, places) in self._tracker.follow(joints, part.time_s, part.ids).items():
            own, time_s = joints[frames, places], part.time_s[frames]
            if person not in self._present:
                span_s = max(rules.lengths_s, default=0)
                history = History(person.id, own, span_s, rules.settings.still)
                decoder = Decoder(person.id, rules, float(time_s[0]))
                self._present[person] = _Followed(history, decoder)
            seen.append(self._present[person])
            seen[-1].history.add(own, time_s)
        self.notes += tuple(note for note in self._tracker.notes if note not in self.notes)
        return seen

    def _cut(self, history: History, decoder: Decoder, lengths: list[int]) -> None:
        if lengths:
            joints = self._windows(history, self.rules.plan.lengths_s[lengths])
            times_s = history.last_seen_s, history.rested_s
            self._unscored.append(_Windows(decoder, *times_s, lengths, joints))

    def _windows(self, history: History, lengths_s: Times) -> Floats:
        """Return the model's input for windows of rising length that end at the last sighting."""
        info, end_s = self.model.info, history.last_seen_s
        histories = [history]
        if info.people > 1:
            others = [one for one, _ in self._present.values() if one is not history]
            poses = np.array([one.pose for one in (history, *others)])
            partner = nearest_partner(poses[0], poses[1:])
            histories += [] if partner is None else [others[partner]]
        clip = clip_of([one.track(end_s - lengths_s[-1]) for one in histories], info.people)
        return windows_of(clip, end_s - lengths_s, lengths_s, info.frames)

    def _take(self, windows: _Windows, scores: Floats) -> None:
        decoder, end_s, rested_s, lengths, _ = windows
        decoder.observe(end_s, lengths, scores, rested_s)
        if self._on_judged:
            plan = self.rules.plan
            start_s = end_s - plan.lengths_s[lengths]
            self._on_judged(Judged(decoder.person, start_s, end_s, scores * plan.fits[lengths]))


def score_scenes(scenes: Iterable[Scene]) -> None:
    """Score the waiting windows of several scenes, in one batch for each model."""
    batches: dict[Model, list[tuple[Scene, _Windows]]] = {}
    for scene in scenes:
        for windows in scene._unscored:
            batches.setdefault(scene.model, []).append((scene, windows))
        scene._unscored = []
    for model, batch in batches.items():
        joints = np.concatenate([windows.joints for _, windows in batch])
        lengths_s = [scene.rules.lengths_s[i] for scene, windows in batch for i in windows.lengths]
        scores = model.window_scores(joints, np.array(lengths_s, np.float32))
        scores *= enough_seen(joints)[:, None]
        first = 0
        for scene, windows in batch:
            scene._take(windows, scores[first : first + len(windows.lengths)])
            first += len(windows.lengths)
