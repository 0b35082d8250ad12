"""What `fit` found out about the user's clips, by cross-validation."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from skelrec.fitting.solver import HeldOut
from skelrec.motion.clipset import ClipSet

_SUSPECT_SCORE = 0.8


class ClassResult(NamedTuple):
    """`accuracy` is in percent, and None if none of the class's clips could be held out."""

    label: str
    clips: int
    accuracy: float | None


class Suspect(NamedTuple):
    """A clip that looks mislabelled; `looks_like` is None if it resembles no class at all."""

    file: str
    label: str
    looks_like: str | None


@dataclass(frozen=True)
class FitReport:
    """Attributes:
    accuracy: over the clips that could be held out, in percent; None for a single class.
    people: how many people the folds kept apart; None if the data does not name several.
    held: the classes that were found to be a pose held still.
    """

    model: str
    base: str
    classes: tuple[ClassResult, ...]
    accuracy: float | None
    people: int | None
    suspects: tuple[Suspect, ...]
    duplicates: int
    held: tuple[str, ...]
    background: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `fit --json` prints."""
        return vars(self) | {
            "classes": [one._asdict() for one in self.classes],
            "suspects": [one._asdict() for one in self.suspects],
        }


def class_results(
    clips: ClipSet, held_out: HeldOut
) -> tuple[tuple[ClassResult, ...], float | None]:
    """Return each class's result, and the accuracy over all."""
    labels = clips.require_labels()
    right = held_out.scores.argmax(axis=1) == labels
    counted = held_out.tested & (len(clips.class_names) > 1)

    def percent(chosen: Any) -> float | None:
        return round(100 * float(right[chosen].mean()), 1) if chosen.any() else None

    results = tuple(
        ClassResult(name, int((labels == label).sum()), percent(counted & (labels == label)))
        for label, name in enumerate(clips.class_names)
    )
    return results, percent(counted)


def suspects(clips: ClipSet, held_out: HeldOut) -> tuple[Suspect, ...]:
    found = []
    for name, label, scores, familiar, tested in zip(
        clips.names, clips.require_labels(), *held_out, strict=True
    ):
        best = int(scores.argmax())
        if tested and best != label and scores[best] >= _SUSPECT_SCORE:
            found.append(Suspect(name, clips.class_names[label], clips.class_names[best]))
        elif tested and not familiar and (best != label or len(scores) == 1):
            found.append(Suspect(name, clips.class_names[label], None))
    return tuple(found)
