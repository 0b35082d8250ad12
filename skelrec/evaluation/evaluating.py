"""Scoring a model on labelled clips and marked recordings."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import batched
from typing import Unpack

from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress, silent
from skelrec.datasets import marked_recordings
from skelrec.errors import OnError, SkelrecError, raise_error
from skelrec.evaluation.events import EventEvaluation, StreamedRecording, streamed
from skelrec.evaluation.report import write_report
from skelrec.evaluation.results import Evaluation, Outcome
from skelrec.model.model import Model
from skelrec.model.sample import sample_of
from skelrec.model_data import load_for_model
from skelrec.motion.clipset import ClipSet
from skelrec.pages.document import page_path
from skelrec.readers.options import ReadKeywords, ReadOptions
from skelrec.recognizer import Recognizer

_BATCH = 256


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
    """Score a model on labelled clips or marked recordings; if they have a split, on its test side.

    A marked recording is streamed to score its events, and each mark is also classified as a clip.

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

    options = recognizer.read_options(**reading)
    chosen, everything = load_for_model(data, recognizer, options, counted, progress, processes)
    chosen.require_classes()
    side = everything.side(split, "test").annotated()
    events = None
    if side.is_marked:
        events = EventEvaluation(tuple(_streamed(side, recognizer, chosen, options, progress)))
    # A recording that is marked as holding no action has false events, but no clip.
    clips = side.select([marks != () for marks in side.marks]).cut()
    outcomes = tuple(_outcomes(clips, recognizer, chosen, progress)) if len(clips) else ()
    result = Evaluation(
        model=chosen.name,
        model_classes=chosen.info.class_names,
        data=str(data),
        split=everything.split_name(split),
        outcomes=outcomes,
        trained_on=sum(one.trained_on for one in outcomes) if chosen.info.trained_on else None,
        unreadable=len(errors),
        events=events,
        notes=side.notes,
    )
    if page:
        recordings = (recording for recording, _ in marked_recordings(side, options))
        write_report(page, result, clips, recordings, chosen)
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


def _streamed(
    clips: ClipSet, recognizer: Recognizer, model: Model, options: ReadOptions, progress: Progress
) -> Iterator[StreamedRecording]:
    """Stream each marked recording. Marks of classes that cannot be events are left out."""
    matches = match_classes(clips.class_names, model.info.class_names)
    spelled = {
        name: match
        for name, match in zip(clips.class_names, matches, strict=True)
        if match is not None and match not in model.info.background
    }
    places = zip(clips.paths, clips.marks, strict=True)
    total = len({path or index for index, (path, marks) in enumerate(places) if marks is not None})
    for done, (recording, marks) in enumerate(marked_recordings(clips, options), 1):
        known = [replace(one, label=spelled[one.label]) for one in marks if one.label in spelled]
        yield streamed(recording, list(recognizer.find_events(recording)), known)
        progress(done, total, "streaming")


def _outcomes(
    clips: ClipSet, recognizer: Recognizer, model: Model, progress: Progress
) -> Iterator[Outcome]:
    labels, fingerprints = clips.require_labels(), clips.fingerprints()
    matches = match_classes(clips.class_names, model.info.class_names)
    learned = set(model.info.trained_on)
    for part in map(list, batched(range(len(clips)), _BATCH)):
        samples = [sample_of(clips.clip(index), model.info, clips.names[index]) for index in part]
        for index, prediction in zip(part, recognizer.predict(samples), strict=True):
            match = matches[labels[index]]
            truth = clips.class_names[labels[index]] if match is None else match
            yield Outcome(truth, prediction, match is not None, fingerprints[index] in learned)
        progress(part[-1] + 1, len(clips), "classifying")
