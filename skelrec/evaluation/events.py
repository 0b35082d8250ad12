"""How well a stream's events match the marks of recordings."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from skelrec.motion.clips import Clip
from skelrec.motion.marks import Mark
from skelrec.motion.recording import Recording
from skelrec.streaming.events import Event
from skelrec.streaming.matching import EventScores, Match, match_events


class StreamedRecording(NamedTuple):
    """One recording's found, missed and false events, in order of time."""

    file: str
    duration_s: float
    matches: tuple[Match, ...]


def streamed(
    recording: Recording, events: Sequence[Event], marks: Sequence[Mark]
) -> StreamedRecording:
    """Match events to marks: first to those that name their person, then to the others."""
    # One person who leaves and returns gets a new number, which no mark can be expected to know.
    is_alone = recording.joints.shape[1] == 1 and recording.ids is None
    by_person: dict[str | None, list[Mark]] = {None: []}
    for mark in marks:
        person = None if is_alone or mark.person is None else str(mark.person)
        by_person.setdefault(person, []).append(mark)
    matches, left = [], list(events)
    for person in [*filter(None, by_person), None]:
        own = [event for event in left if person in (None, str(event.person))]
        pairs = match_events(own, by_person[person])
        matches += [pair for pair in pairs if pair.mark or person is None]
        taken = {pair.event for pair in pairs if pair.mark}
        left = [event for event in left if event not in taken]
    matches.sort(key=lambda pair: min(one.start_s for one in pair if one))
    duration_s = Clip(recording.joints, recording.time_s).duration_s
    return StreamedRecording(recording.source, duration_s, tuple(matches))


@dataclass(frozen=True)
class EventEvaluation:
    """An event is right if it has a mark's class and overlaps it with an IoU of 0.3 or more."""

    recordings: tuple[StreamedRecording, ...]

    @property
    def minutes(self) -> float:
        return sum(one.duration_s for one in self.recordings) / 60

    @cached_property
    def overall(self) -> EventScores:
        return EventScores.of(pair for one in self.recordings for pair in one.matches)

    @cached_property
    def classes(self) -> dict[str, EventScores]:
        """The scores of each class that is marked or was reported, in alphabetical order."""
        groups: dict[str, list[Match]] = {}
        for one in self.recordings:
            for pair in one.matches:
                groups.setdefault(pair.label, []).append(pair)
        return {label: EventScores.of(groups[label]) for label in sorted(groups)}

    def false_per_minute(self, scores: EventScores) -> float:
        return (scores.events - scores.found) / self.minutes

    def to_dict(self) -> dict[str, Any]:
        """Return the `events` of the line that `evaluate --json` prints."""
        return {
            "recordings": len(self.recordings),
            "minutes": self.minutes,
            **self._figures(self.overall),
            "classes": [
                {"label": label, **self._figures(scores)} for label, scores in self.classes.items()
            ],
        }

    def _figures(self, scores: EventScores) -> dict[str, float | None]:
        return {
            "actions": scores.actions,
            "found": scores.found,
            "false": scores.events - scores.found,
            "precision": scores.precision,
            "recall": scores.recall,
            "f1": scores.f1,
            "false_per_minute": self.false_per_minute(scores),
            "median_delay_s": scores.delay_s(),
            "p90_delay_s": scores.delay_s(0.9),
        }
