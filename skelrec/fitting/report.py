"""What `fit` found out about the user's recordings, by cross-validation."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from skelrec.base.arrays import Mask
from skelrec.base.parallel import Progress
from skelrec.fitting.cutting import Cut
from skelrec.fitting.held_out import held_out_matches
from skelrec.fitting.learning import Learned
from skelrec.model.model import Model
from skelrec.motion.clipset import ClipSet
from skelrec.streaming.matching import EventScores, Match

_SUSPECT_SCORE = 0.8


class ClassResult(NamedTuple):
    """`accuracy` is in percent, and None if none of the class's clips could be held out."""

    label: str
    clips: int
    accuracy: float | None


class HeldOutEvents(NamedTuple):
    """How a stream does on actions that its head never saw.

    Attributes:
        spliced: the scenes were joined from cut clips, which is easier than a real recording.
    """

    actions: int
    found: int
    false: int
    f1: float | None
    spliced: bool


class Suspect(NamedTuple):
    """A clip that looks mislabelled; `looks_like` is None if it resembles no class at all."""

    file: str
    label: str
    looks_like: str | None


@dataclass(frozen=True)
class FitReport:
    """The outcome of `fit`.

    Attributes:
        accuracy: over the clips that could be held out, in percent; None for a single class.
        events, class_events: the same for a stream; None and empty if nothing could be held out.
        people: how many people the folds kept apart; None if the data does not name several.
        cuts: the actions that were found in each file that held more than its action.
        held, ongoing: the classes found to be a pose held still, and to go on for any time.
        kept: the base's classes, if the new ones were added to them.
        notes: what was assumed in reading the data.
    """

    model: str
    base: str
    classes: tuple[ClassResult, ...]
    accuracy: float | None
    events: HeldOutEvents | None
    class_events: dict[str, HeldOutEvents]
    people: int | None
    cuts: tuple[Cut, ...]
    suspects: tuple[Suspect, ...]
    duplicates: int
    held: tuple[str, ...]
    ongoing: tuple[str, ...]
    background: tuple[str, ...]
    kept: tuple[str, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `fit --json` prints."""
        return vars(self) | {
            "classes": [one._asdict() for one in self.classes],
            "events": self.events and self.events._asdict(),
            "class_events": {label: one._asdict() for label, one in self.class_events.items()},
            "cuts": [one._asdict() for one in self.cuts],
            "suspects": [one._asdict() for one in self.suspects],
        }


def report_of(
    model: str,
    base: Model,
    actions: ClipSet,
    learned: Learned,
    cuts: tuple[Cut, ...],
    kept: tuple[str, ...],
    progress: Progress,
) -> FitReport:
    labels, names, info = actions.require_labels(), actions.class_names, learned.info
    right = learned.held_out.scores.argmax(axis=1) == labels
    counted = learned.held_out.tested & (len(names) > 1)
    matches = held_out_matches(base, actions, learned, progress)
    people = 0 if actions.subjects is None else len(set(actions.subjects.tolist()))

    def percent(chosen: Mask) -> float | None:
        return round(100 * float(right[chosen].mean()), 1) if chosen.any() else None

    def events(own: list[Match]) -> HeldOutEvents:
        one = EventScores.of(own)
        f1 = one.f1 and round(one.f1, 3)
        false = one.events - one.found
        return HeldOutEvents(one.actions, one.found, false, f1, not learned.scenes_are_real)

    by_class = {name: [one for one in matches if one.label == name] for name in names}
    return FitReport(
        model=model,
        base=base.name,
        classes=tuple(
            ClassResult(name, int((labels == label).sum()), percent(counted & (labels == label)))
            for label, name in enumerate(names)
        ),
        accuracy=percent(counted),
        events=events(matches) if matches else None,
        class_events={name: events(own) for name, own in by_class.items() if own},
        people=people if people > 1 else None,
        cuts=cuts,
        suspects=_suspects(actions, learned),
        duplicates=learned.duplicates,
        held=info.held,
        ongoing=info.ongoing,
        background=info.background,
        kept=kept,
        notes=actions.notes,
    )


def _suspects(clips: ClipSet, learned: Learned) -> tuple[Suspect, ...]:
    found = []
    for name, label, scores, tested, familiar in zip(
        clips.names, clips.require_labels(), *learned.held_out, learned.familiar, strict=True
    ):
        best = int(scores.argmax())
        if tested and best != label and scores[best] >= _SUSPECT_SCORE:
            found.append(Suspect(name, clips.class_names[label], clips.class_names[best]))
        elif tested and not familiar and (best != label or len(scores) == 1):
            found.append(Suspect(name, clips.class_names[label], None))
    return tuple(found)
