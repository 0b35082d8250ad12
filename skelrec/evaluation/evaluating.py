"""Scoring a model on labelled clips."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Unpack

from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress, batched, silent
from skelrec.errors import OnError, SkelrecError, raise_error
from skelrec.evaluation.report import write_report
from skelrec.model.model import Model
from skelrec.model.prediction import Prediction
from skelrec.model.sample import Sample
from skelrec.model_data import load_for_model
from skelrec.motion.clipset import ClipSet
from skelrec.pages.document import page_path
from skelrec.readers.options import ReadKeywords, ReadOptions
from skelrec.recognizer import Recognizer

_BATCH = 256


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
    def unknown(self) -> bool:
        return self.prediction.label is None


class ClassFigures(NamedTuple):
    """`precision` is the share that is right among the clips whose best class is this one."""

    label: str
    clips: int
    top1: float | None
    precision: float | None
    unknown: float | None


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

    Top-1 asks only whether the best class is right, so the threshold for *unknown* does not move
    it. Clips of classes that the model lacks count in `lacking` and nowhere else.

    Attributes:
        outcomes: one for each clip, in the data's order.
        trained_on: how many clips the model learned from; None if it does not list its clips.
        unreadable: how many files were passed to `on_error`.
    """

    model: str
    model_classes: tuple[str, ...]
    data: str
    split: str | None
    outcomes: tuple[Outcome, ...]
    trained_on: int | None
    unreadable: int

    @cached_property
    def scored(self) -> list[Outcome]:
        return [one for one in self.outcomes if one.scored]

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
            figures.append(ClassFigures(label, len(group), _percent(right), precision, unknown))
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
            "top1": self.top1,
            "unknown": self.unknown,
            "top1_answered": self.top1_answered,
            "top1_unseen": self.top1_unseen,
            "classes": [one._asdict() for one in self.classes],
            "confusions": [one._asdict() for one in self.confusions],
            "lacking": [one._asdict() for one in self.lacking],
        }


def evaluate(
    data: PathLike,
    model: PathLike | None = None,
    *,
    split: str | None = None,
    report: PathLike | None = None,
    threshold: float | None = None,
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
    **reading: Unpack[ReadKeywords],
) -> Evaluation:
    """Score a model on a prepared set or class folders; where they have a split, on its test side.

    Args:
        model: by default the shipped one that fits the data.
        report: an HTML page to write as well.
        on_error: takes each unreadable file's error, so that the others go on.
        processes: how many read a large folder; None is one a core.
    """
    page = None if report is None else page_path(report)
    recognizer = Recognizer(model, device, threshold=threshold)
    errors = []

    def counted(error: SkelrecError) -> None:
        errors.append(error)
        on_error(error)

    options = ReadOptions(**reading)
    chosen, everything = load_for_model(data, recognizer, options, counted, progress, processes)
    clips = everything.side(split, "test")
    outcomes = tuple(_outcomes(clips, recognizer, chosen, progress))
    result = Evaluation(
        model=chosen.name,
        model_classes=chosen.info.class_names,
        data=str(data),
        split=everything.split_name(split),
        outcomes=outcomes,
        trained_on=sum(one.trained_on for one in outcomes) if chosen.info.trained_on else None,
        unreadable=len(errors),
    )
    if page:
        write_report(page, result, clips, chosen)
    return result


def match_classes(names: Sequence[str], known: Sequence[str]) -> list[str | None]:
    """Return the known class that each name means, whatever its case, spaces, `_` and `-`."""
    spellings: dict[str, list[str]] = {}
    for name in known:
        spellings.setdefault(_bare(name), []).append(name)
    alike = [spellings.get(_bare(name), []) for name in names]
    return [
        name if name in found else found[0] if len(found) == 1 else None
        for name, found in zip(names, alike, strict=True)
    ]


def _bare(name: str) -> str:
    return re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())


def _outcomes(
    clips: ClipSet, recognizer: Recognizer, model: Model, progress: Progress
) -> Iterator[Outcome]:
    labels, fingerprints = clips.require_labels(), clips.fingerprints()
    matches = match_classes(clips.class_names, model.info.class_names)
    learned = set(model.info.trained_on)
    for part in batched(range(len(clips)), _BATCH):
        joints, duration_s = clips.select(part).resampled(model.info.frames)
        names = [clips.names[index] for index in part]
        samples = list(map(Sample, joints, duration_s.tolist(), names))
        for index, prediction in zip(part, recognizer.predict(samples), strict=True):
            match = matches[labels[index]]
            truth = clips.class_names[labels[index]] if match is None else match
            yield Outcome(truth, prediction, match is not None, fingerprints[index] in learned)
        progress(part[-1] + 1, len(clips), "classifying")


def _percent(flags: Iterable[bool]) -> float | None:
    values = list(flags)
    return 100 * sum(values) / len(values) if values else None


def _by_truth(outcomes: Iterable[Outcome]) -> dict[str, list[Outcome]]:
    groups: dict[str, list[Outcome]] = {}
    for outcome in outcomes:
        groups.setdefault(outcome.truth, []).append(outcome)
    return groups
