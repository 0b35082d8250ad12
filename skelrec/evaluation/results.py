"""What `evaluate` found: each clip's outcome, and the figures that follow from them."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, NamedTuple

from skelrec.evaluation.events import EventEvaluation
from skelrec.model.prediction import Prediction


@dataclass(frozen=True)
class Outcome:
    """One clip's class beside the model's answer.

    Attributes:
        truth: the clip's class, in the model's spelling if the model has it.
        scored: the model has that class.
        trained_on: the model learned from this very clip.
    """

    truth: str
    prediction: Prediction
    scored: bool
    trained_on: bool

    @property
    def best(self) -> str:
        """The best class, also when the answer is *unknown*."""
        return self.prediction.top[0].label

    @property
    def right(self) -> bool:
        return self.best == self.truth

    @property
    def right_label(self) -> bool:
        """Whether the user gets the right answer, which *unknown* is not."""
        return self.prediction.label == self.truth

    @property
    def unknown(self) -> bool:
        return self.prediction.label is None


class ClassFigures(NamedTuple):
    """`precision` is the share that is right among the clips whose best class is this one."""

    label: str
    clips: int
    top1: float | None
    precision: float | None
    unknown: float | None
    right_label: float


class LackingClass(NamedTuple):
    """A class that only the data has; `nearest` is its clips' commonest best class."""

    label: str
    clips: int
    unknown: float | None
    nearest: str


class Confusion(NamedTuple):
    label: str
    taken_for: str
    clips: int


@dataclass(frozen=True)
class Evaluation:
    """A model's results. Shares are in percent, and None where there is no clip to count.

    The right label is what a user gets, so *unknown* is wrong there. Top-1 asks only whether the
    best class is right. Clips of classes that the model lacks count in `lacking` and nowhere else.

    Attributes:
        outcomes: one for each clip, in the data's order. Each mark of a recording is a clip.
        trained_on: how many clips the model learned from; None if it does not list its clips.
        unreadable: how many files were passed to `on_error`.
        events: how a stream does on the marked recordings; None if there are none.
        notes: what was assumed in reading the data.
    """

    model: str
    model_classes: tuple[str, ...]
    data: str
    split: str | None
    outcomes: tuple[Outcome, ...]
    trained_on: int | None
    unreadable: int
    events: EventEvaluation | None = None
    notes: tuple[str, ...] = ()

    @cached_property
    def scored(self) -> list[Outcome]:
        return [one for one in self.outcomes if one.scored]

    @property
    def right_label(self) -> float | None:
        """The mean over the classes of the share of clips whose label is right."""
        return fmean(one.right_label for one in self.classes) if self.classes else None

    @property
    def top1(self) -> float | None:
        return _percent(one.right for one in self.scored)

    @property
    def unknown(self) -> float | None:
        return _percent(one.unknown for one in self.scored)

    @property
    def top1_answered(self) -> float | None:
        """Top-1 on the clips that were not called unknown."""
        return _percent(one.right for one in self.scored if not one.unknown)

    @property
    def top1_unseen(self) -> float | None:
        """Top-1 on the clips that the model is not known to have learned from."""
        return _percent(one.right for one in self.scored if not one.trained_on)

    @cached_property
    def classes(self) -> list[ClassFigures]:
        """The classes that the data and the model share, in the model's order."""
        groups, chosen = _by_truth(self.scored), Counter(one.best for one in self.scored)
        figures = []
        for label in filter(groups.__contains__, self.model_classes):
            group = groups[label]
            right = [one.right for one in group]
            precision = 100 * sum(right) / chosen[label] if chosen[label] else None
            unknown = _percent(one.unknown for one in group)
            labelled = 100 * fmean(one.right_label for one in group)
            figures.append(
                ClassFigures(label, len(group), _percent(right), precision, unknown, labelled)
            )
        return figures

    @cached_property
    def lacking(self) -> list[LackingClass]:
        return [
            LackingClass(
                label,
                len(group),
                _percent(one.unknown for one in group),
                Counter(one.best for one in group).most_common(1)[0][0],
            )
            for label, group in _by_truth(one for one in self.outcomes if not one.scored).items()
        ]

    @cached_property
    def confusions(self) -> list[Confusion]:
        """Every pair of a class and a wrong best class, the commonest first."""
        pairs = Counter((one.truth, one.best) for one in self.scored if not one.right)
        return [Confusion(*pair, count) for pair, count in pairs.most_common()]

    def to_dict(self) -> dict[str, Any]:
        """Return the line that `evaluate --json` prints."""
        return {
            "model": self.model,
            "data": self.data,
            "split": self.split,
            "clips": len(self.outcomes),
            "scored": len(self.scored),
            "unreadable": self.unreadable,
            "trained_on": self.trained_on,
            "right_label": self.right_label,
            "top1": self.top1,
            "unknown": self.unknown,
            "top1_answered": self.top1_answered,
            "top1_unseen": self.top1_unseen,
            "classes": [one._asdict() for one in self.classes],
            "confusions": [one._asdict() for one in self.confusions],
            "lacking": [one._asdict() for one in self.lacking],
            "events": self.events and self.events.to_dict(),
        }


def _percent(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    return 100 * sum(values) / len(values) if values else None


def _by_truth(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.truth, []).append(outcome)
    return groups
