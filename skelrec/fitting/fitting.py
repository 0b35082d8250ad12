"""Learning a user's classes on a frozen encoder, without torch."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Unpack

import numpy as np
import onnx

from skelrec.base.files import PathLike, require_suffix
from skelrec.base.parallel import Progress, silent
from skelrec.errors import DataError, OnError, UsageError, raise_error
from skelrec.fitting.cutting import with_actions_marked
from skelrec.fitting.learning import learn_head
from skelrec.fitting.report import FitReport, report_of
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.prediction import enough_seen
from skelrec.model.reference import reference_of
from skelrec.model.writer import write_model
from skelrec.model_data import load_for_model
from skelrec.motion.clipset import ClipSet
from skelrec.readers.options import ReadKeywords
from skelrec.recognizer import Recognizer


def fit(
    data: PathLike,
    output: PathLike,
    model: PathLike | None = None,
    *,
    add: bool = False,
    split: str | None = None,
    background: Iterable[str] = (),
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
    processes: int | None = 1,
    **reading: Unpack[ReadKeywords],
) -> FitReport:
    """Write a model that knows the classes of `data`, and return how well it cross-validates.

    Args:
        data: class folders, marked recordings or a prepared set; its training side if it is split.
        model: the encoder to build on; by default the shipped one that fits the data.
        add: keep that model's own classes too.
        background: the classes that a stream must never report, such as "idle".
        on_error: takes each unusable clip's error, so that the others go on.
    """
    require_suffix(output, ".onnx")
    recognizer = Recognizer(model, device)
    options = recognizer.read_options(**reading)
    base, everything = load_for_model(data, recognizer, options, on_error, progress, processes)
    if add:
        base.require_classes()
    given = everything.side(split, "train").annotated()
    clips, cuts = with_actions_marked(given, base.info.frames)
    actions = _usable(clips.cut(), base, on_error)
    names = actions.class_names
    quiet = {*background, *set(base.info.background).intersection(names)}
    if strangers := sorted(quiet.difference(names)):
        raise UsageError(f"{data} has no class {strangers[0]!r}; it has {', '.join(names)}")

    graph = onnx.load_from_string(base.content)
    inherited = base.info.class_names if add else ()
    samples = reference_of(graph), reference_of(graph, "examples.") if add else None
    learned = learn_head(
        base,
        clips,
        actions=actions,
        background=quiet,
        references=[sample for sample in samples if sample],
        kept=[index for index, name in enumerate(inherited) if name not in names],
        progress=progress,
    )
    info = replace(
        _joined(base.info, learned.info) if add else learned.info,
        training={"fitted_clips": len(actions), "base": dict(base.info.training)},
    )
    info = replace(info, trained_on=tuple(dict.fromkeys((*info.trained_on, *given.fingerprints()))))
    report = report_of(str(output), base, actions, learned, cuts, inherited, progress)
    write_model(output, graph, info, learned.head, merged=inherited and inherited + names)
    return report


def _usable(actions: ClipSet, base: Model, on_error: OnError) -> ClipSet:
    """Return the actions that show enough of a body, with only their classes."""
    labels, source = actions.require_labels(), actions.source
    usable = enough_seen(actions.resampled(base.info.frames)[0])
    for index in np.flatnonzero(~usable):
        on_error(DataError(f"{source}/{actions.names[index]}: too little of the body is seen"))
    if not usable.any():
        raise DataError(f"{source}: no clip shows enough of a body")
    present, labels = np.unique(labels[usable], return_inverse=True)
    names = tuple(actions.class_names[label] for label in present)
    return replace(actions.select(usable), labels=labels, class_names=names)


def _joined(base: ModelInfo, added: ModelInfo) -> ModelInfo:
    """Describe a model with the classes of both. A name that both have stays one class."""
    spans_s: dict[str, tuple[float, ...]] = {}
    for info in (base, added):
        own_s = info.class_durations_s or [info.duration_range_s] * len(info.class_names)
        for name, span_s in zip(info.class_names, own_s, strict=True):
            spans_s[name] = spans_s.get(name, ()) + span_s
    range_s = base.duration_range_s + added.duration_range_s
    return replace(
        added,
        class_names=tuple(spans_s),
        class_durations_s=tuple((min(span_s), max(span_s)) for span_s in spans_s.values()),
        duration_range_s=(min(range_s), max(range_s)),
        background=tuple(dict.fromkeys(base.background + added.background)),
        ongoing=tuple(dict.fromkeys(base.ongoing + added.ongoing)),
        held=tuple(dict.fromkeys(base.held + added.held)),
        urgent=base.urgent,
        trained_on=base.trained_on + added.trained_on,
    )
