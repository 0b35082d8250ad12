"""Turning one person's window scores into events, by non-maximum suppression over time.

A window above the threshold is a proposal. It becomes an event if no better proposal overlaps it
by the time that it has waited, and no earlier event does. An ongoing action is one proposal, which
grows for as long as short windows still show it.
"""

import math
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.model.info import ModelInfo
from skelrec.model.windows import SETTINGS, StreamSettings, WindowPlan
from skelrec.motion.tracking import PersonId
from skelrec.streaming.events import Event
from skelrec.streaming.intake import TICK_S

EVERY_TURN = 1000
"""So many ticks have passed that every length is due, as at the end of a stream."""


@dataclass(eq=False, slots=True)
class Proposal:
    """A possible event. `scored_s` is the end of the last window that supported it."""

    label: int
    score: float
    start_s: float
    end_s: float
    scored_s: float

    @property
    def length_s(self) -> float:
        return self.end_s - self.start_s

    def overlap_s(self, other: "Proposal") -> float:
        return min(self.end_s, other.end_s) - max(self.start_s, other.start_s)

    def cover(self, start_s: float, end_s: float, scored_s: float) -> None:
        self.start_s, self.end_s = min(self.start_s, start_s), max(self.end_s, end_s)
        self.scored_s = scored_s


class Rules:
    """What the decoders of all the people before one model share."""

    def __init__(
        self, info: ModelInfo, threshold: float, settings: StreamSettings = SETTINGS
    ) -> None:
        self.names, self.threshold, self.settings = info.class_names, threshold, settings
        self.plan = WindowPlan.of(info, settings)
        self.lengths_s: list[float] = self.plan.lengths_s.tolist()
        self.events = {i for i, name in enumerate(self.names) if name not in info.background}
        self.ongoing = {i for i in self.events if self.names[i] in info.ongoing}
        self.urgent = {i for i in self.events if self.names[i] in info.urgent}
        self.held = {i for i in self.ongoing if self.names[i] in info.held}
        # Each length must come round again while a window of the next shorter one still waits.
        strides_s = [
            min(length_s * settings.stride_share, self.wait_s(length_s / settings.ratio))
            for length_s in self.lengths_s
        ]
        # A slow movement may pause for longer before it counts as over.
        shortest_s = self.plan.lengths_s[self.plan.fits.argmax(axis=0)] if self.lengths_s else []
        self.pauses_s = [length_s * settings.pause_share for length_s in shortest_s]
        self._strides = [max(1, round(stride_s / TICK_S)) for stride_s in strides_s]

    def wait_s(self, length_s: float) -> float:
        return max(self.settings.wait_s, self.settings.wait_share * length_s)

    def due(self, tick: int, rested_s: float = 0, passed: int = 1) -> list[int]:
        """Return the lengths to score at a person's nth tick. Long ones take turns.

        Args:
            passed: the ticks since the person was last seen, so that no length loses its turn.
        """
        return [
            index
            for index, stride in enumerate(self._strides)
            if (tick + index) % stride < max(passed, 1)
            and rested_s < min(self.lengths_s[index] + stride * TICK_S, self.settings.rest_s)
        ]


class Decoder:
    """At each tick, call `observe` with the windows that end then, and then `events`."""

    def __init__(self, person: PersonId, rules: Rules, first_s: float) -> None:
        self.person, self._rules, self._first_s = person, rules, first_s
        self._proposals: list[Proposal] = []
        self._ongoing: dict[int, Proposal] = {}  # with a score of 0 until a window confirms it
        self._given: list[Proposal] = []
        self._shown: Proposal | None = None
        self._traced_s = self._stopped_s = self._began_s = -math.inf

    @property
    def is_following(self) -> bool:
        """Whether a movement is going on. It may be too small to count as moving, as a wave can."""
        return not self._rules.held.issuperset(self._ongoing)

    def observe(
        self, end_s: float, lengths: list[int], scores: Floats, rested_s: float = 0
    ) -> None:
        """Take the (windows, classes) scores of the plan's `lengths`, all ending at `end_s`.

        Once the person rests, the long windows that still hold an ongoing action do not prolong it.
        """
        rules = self._rules
        if not rested_s and -math.inf < self._stopped_s < end_s - rules.settings.wait_s - TICK_S:
            self._began_s = end_s - TICK_S
        self._stopped_s = end_s - rested_s if rested_s else -math.inf
        sustained = rules.threshold * rules.settings.sustain_share
        fitting = scores * rules.plan.fits[lengths]
        labels, bests = fitting.argmax(axis=1).tolist(), fitting.max(axis=1).tolist()
        under_way = []
        for row, (index, label, score) in enumerate(zip(lengths, labels, bests, strict=True)):
            start_s = max(end_s - rules.lengths_s[index], self._first_s)
            if index == rules.plan.tracing:
                self._traced_s = end_s
                going_on = np.flatnonzero(scores[row] > sustained).tolist()
                self._trace(rules.ongoing.intersection(going_on), (start_s + end_s) / 2, end_s)
            if score > sustained and label in rules.events:
                window = Proposal(label, score, start_s, end_s, end_s)
                if not any(self._loses(window, event) for event in self._given):
                    under_way.append(window)
                    if score > rules.threshold:
                        self._propose(window, rested_s)
        self._show(under_way, end_s)

    def hold(self, end_s: float) -> None:
        """Take a tick in which the person kept still, so that a pose goes on without the model."""
        poses = self._rules.held.intersection(self._ongoing)
        going_on = {label for label in poses if self._ongoing[label].scored_s >= self._traced_s}
        self._trace(going_on, end_s - self._rules.settings.tracing_s / 2, end_s)
        self._traced_s = end_s
        self._show([], end_s)

    def events(self, now_s: float, final: bool = False, unseen_s: float = 0) -> list[Event]:
        """Return the events whose wait is over; with `final`, all that are open.

        Args:
            unseen_s: the time since the person's last frame, in which no window could compete.
        """
        if not (self._proposals or self._ongoing):
            return []
        rules, events = self._rules, []
        ranked = sorted([*self._proposals, *self._ongoing.values()], key=lambda one: -one.score)
        standing: list[Proposal] = []
        for one in ranked:
            ongoing = one.label in rules.ongoing
            wait_s = rules.wait_s(rules.settings.tracing_s if ongoing else one.length_s)
            waiting = not final and now_s - unseen_s - one.scored_s < wait_s - TICK_S / 2
            # Nothing can beat a full score, and news of a fall matters more than its exact times.
            waiting &= ongoing or not (one.score >= 1 or one.label in rules.urgent)
            beaten = any(self._loses(one, other) for other in (*standing, *self._given))
            waiting |= not (final or beaten or ongoing) and self._may_be_in_a_set(one)
            if one.score and not beaten:
                standing.append(one)
            if not waiting:
                if ongoing:
                    self._close(one)
                else:
                    self._proposals.remove(one)
                if one.score and not beaten:
                    events.append(one)
        if events:
            oldest_s = now_s - rules.lengths_s[-1]
            self._given = [one for one in self._given if one.end_s > oldest_s] + events
        return [self._event(one, now_s) for one in events]

    def current(self, now_s: float) -> Event | None:
        """Return what the person seems to be doing."""
        shown = self._shown
        if shown is None or now_s - shown.scored_s > self._rules.settings.linger_s:
            return None
        return self._event(shown, now_s)

    def _may_be_in_a_set(self, one: Proposal) -> bool:
        """A set's known end lags by half a window, so what happens there has to wait for it."""
        rules = self._rules
        return any(
            other.score > one.score and rules.pauses_s[label] > rules.settings.wait_s
            for label, other in self._ongoing.items()
        )

    def _close(self, action: Proposal) -> None:
        del self._ongoing[action.label]
        # Lowering the hand after a wave is part of the wave.
        if 0 < self._stopped_s - action.end_s < self._rules.settings.tracing_s:
            action.end_s = self._stopped_s
        if action.score and self._shown and self._shown.label == action.label:
            self._shown.scored_s = min(self._shown.scored_s, action.end_s)

    def _trace(self, labels: set[int], middle_s: float, end_s: float) -> None:
        # A window shows an action once that fills half of it, so its middle marks the edges.
        for label in labels:
            new = Proposal(label, 0.0, middle_s, middle_s, end_s)
            self._ongoing.setdefault(label, new).cover(middle_s, middle_s, end_s)

    def _propose(self, window: Proposal, rested_s: float) -> None:
        if window.label not in self._rules.ongoing:
            self._proposals.append(window)
            return
        inset_s = window.length_s * self._rules.settings.overlap_share
        span = window.start_s + inset_s, window.end_s - inset_s, window.end_s
        if 0 < self._began_s - span[0] < self._rules.settings.tracing_s:
            span = self._began_s, *span[1:]  # It cannot start before the person moves.
        action = self._ongoing.setdefault(window.label, Proposal(window.label, 0.0, *span))
        # One repetition is over after a shorter rest than a set of them is.
        pause_s = action.length_s * self._rules.settings.pause_share / 2
        resting = rested_s > min(pause_s, self._rules.pauses_s[window.label])
        if window.score > action.score:
            action.score = window.score
            action.cover(span[0], span[1], action.scored_s if resting else window.end_s)
        elif not resting:
            self._trace({window.label}, (window.start_s + window.end_s) / 2, window.end_s)

    def _loses(self, one: Proposal, other: Proposal) -> bool:
        """Return whether a better proposal, or an earlier event, rules `one` out."""
        rules, overlap_s = self._rules, one.overlap_s(other)
        if overlap_s <= 0:
            return False
        if one.label != other.label:
            if other.score < one.score * rules.settings.overruled_share:
                return False
            # A fall does not undo the walk that led to it, nor the walk the fall.
            if not rules.ongoing.isdisjoint((one.label, other.label)):
                return overlap_s > one.length_s / 2
        # Windows end on ticks, so half a tick of overlap is only rounding.
        shorter_s, longer_s = sorted((one.length_s, other.length_s))
        return overlap_s > min(
            rules.settings.overlap_share * longer_s + TICK_S / 2, 0.55 * shorter_s
        )

    def _show(self, windows: list[Proposal], end_s: float) -> None:
        """Keep the shown class while anything supports it, unless a proposal plainly beats it."""
        windows += [one for one in self._ongoing.values() if one.score and one.scored_s == end_s]
        if not windows:
            return
        best, shown = max(windows, key=lambda one: one.score), self._shown
        if shown and end_s - shown.scored_s <= self._rules.settings.linger_s:
            if own := [one for one in windows if one.label == shown.label]:
                shown.score = max(one.score for one in own)
                shown.cover(min(one.start_s for one in own), end_s, end_s)
            lately = end_s - shown.scored_s < self._rules.settings.wait_s
            if best.score <= max(self._rules.threshold, shown.score * lately):
                return
        self._shown = Proposal(best.label, best.score, best.start_s, end_s, end_s)

    def _event(self, one: Proposal, now_s: float) -> Event:
        name = self._rules.names[one.label]
        return Event(self.person, name, one.score, one.start_s, one.end_s, now_s)
