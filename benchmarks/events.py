"""Fitted models on real, continuous recordings: event F1, delay, false events and *unknown*.

    python benchmarks/events.py DATA [--validation] [--only NAME]

DATA holds the prepared sets gestures, msrc12, utkinect, kth and reactidle, and what public_sets.py
names. Settings are chosen with --validation, which tests on the training sides' other people.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

import public_sets
from skelrec import Recognizer, fit
from skelrec.model.sample import sample_of
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec.streaming.matching import MIN_IOU, EventScores, Match, match_events
from timing import hardware, print_table

Row = tuple[str, str]
Split = tuple[ClipSet, ClipSet]


class Bench(NamedTuple):
    data: Path
    validation: bool
    models: Path | None

    def load(self, name):
        return ClipSet.load(self.data / f"{name}.npz")

    def fitted(self, clips: ClipSet) -> Recognizer:
        base = self.models and self.models / f"actions{clips.layout.dims}d.onnx"
        with tempfile.TemporaryDirectory() as scratch:
            clips.save(Path(scratch, "set.npz"))
            report = fit(Path(scratch, "set.npz"), Path(scratch, "m.onnx"), base)
            return Recognizer(report.model, threads=1)


def named(clips: ClipSet, part: str) -> np.ndarray:
    return np.array([part in name for name in clips.names])


def gestures(bench: Bench) -> list[Split]:
    clips = bench.load("gestures")
    clips = clips.select(named(clips, "_M"))
    first, sitting = named(clips, "12_1_"), clips.subjects
    if bench.validation:  # The roles are turned round: the test sittings teach.
        teaching = np.flatnonzero(sitting == 17), np.flatnonzero(sitting == 18)[:3]
        return [(clips.select(own), clips.select(sitting == 12)) for own in teaching]
    return [(clips.select(first), clips.select(sitting != 12))]


def msrc12(bench: Bench) -> list[Split]:
    clips = replace(bench.load("msrc12"), splits={})
    odd = clips.subjects % 2 == 1
    first = np.concatenate([np.flatnonzero(odd & (clips.labels == n))[:3] for n in range(12)])
    others = np.flatnonzero(odd & ~np.isin(clips.subjects, clips.subjects[first]))[::4]
    tested = others if bench.validation else np.flatnonzero(~odd)[::3]
    return [(clips.select(first), clips.select(tested))]


def utkinect(bench: Bench) -> list[Split]:
    clips = bench.load("utkinect")
    odd = clips.subjects % 2 == 1
    held = [np.isin(clips.subjects, some) for some in ((1, 7), (3, 5, 9))]
    sides = held if bench.validation else [~odd]
    return [(clips.select(odd & ~tested), clips.select(tested)) for tested in sides]


def as_cut_clips(clips: ClipSet) -> ClipSet:
    return clips.cut()


def as_uncut_files(clips: ClipSet) -> ClipSet:
    """Keep the recordings of one class each, with that as their label and no marks."""
    clips = clips.select([len({mark.label for mark in marks}) == 1 for marks in clips.marks])
    labels = np.array([clips.class_names.index(marks[0].label) for marks in clips.marks])
    return replace(clips, labels=labels, marks=())


def streamed(recognizer: Recognizer, clips: ClipSet, min_iou: float = MIN_IOU) -> list[Match]:
    return [
        match
        for index, marks in enumerate(clips.marks)
        for match in match_events(
            list(recognizer.find_events(clips.recording(index))), marks or (), min_iou
        )
    ]


def minutes(clips: ClipSet) -> float:
    return np.diff(clips.time_s[clips.spans - (0, 1)]).sum() / 60


def described(matches: list[Match]) -> str:
    one = EventScores.of(matches)
    return (
        f"F1 {one.f1:.3f} ({one.found} of {one.actions} found, {one.events - one.found} false); "
        f"delay {one.delay_s() or 0:.2f} s, nine in ten {one.delay_s(0.9) or 0:.2f} s"
    )


def event_rows(bench: Bench, only: str) -> Iterator[Row]:
    forms = {"cut clips": as_cut_clips, "marks": lambda clips: clips, "uncut files": as_uncut_files}
    for protocol, form in [
        *((protocol, "cut clips") for protocol in (gestures, msrc12, utkinect)),
        *((gestures, "marks"), (utkinect, "marks")),
        *((gestures, "uncut files"), (msrc12, "uncut files")),
    ]:
        if only not in (title := f"{protocol.__name__}, from {form}"):
            continue
        matches = []
        for training, test in protocol(bench)[: 1 if form == "uncut files" else None]:
            recognizer = bench.fitted(forms[form](training))
            matches += streamed(recognizer, test, 0.1 if form == "uncut files" else MIN_IOU)
        yield title, described(matches)
        if (protocol, form) == (gestures, "cut clips"):
            others = bench.load("gestures")
            others = others.select(named(others, "_O") & ~named(others, "_O3"))
            false = sum(match.event is not None for match in streamed(recognizer, others))
            yield "  false events a minute, unlearned gestures", f"{false / minutes(others):.2f}"
        if (protocol, form) == (msrc12, "cut clips"):
            idle = bench.load("reactidle")
            idle = idle.select(np.arange(len(idle))[:: 3 if bench.validation else 1])
            false = len(streamed(recognizer, idle))
            yield "  false events a minute, idling people", f"{false / minutes(idle):.2f}"


def labels_of(recognizer: Recognizer, clips: list[Clip]) -> np.ndarray:
    info = recognizer.model_for(clips[0].joints.shape[-1]).info
    predictions = recognizer.predict([sample_of(clip, info, "") for clip in clips])
    return np.array([one.label or "" for one in predictions])


def with_still_ends(clip: Clip, rng: np.random.Generator, seconds: float = 4) -> Clip:
    """Hold the first and the last pose, with a sensor's jitter."""
    steps_s, size = np.arange(1, seconds * 30) / 30, np.nanstd(clip.joints[0, 0, :, 1])
    ends = [
        clip.joints[end] + rng.normal(0, 0.01 * size, (len(steps_s), *clip.joints.shape[1:]))
        for end in (0, -1)
    ]
    time_s = np.r_[clip.time_s[0] - steps_s[::-1], clip.time_s, clip.time_s[-1] + steps_s]
    return Clip(np.concatenate([ends[0], clip.joints, ends[1]], dtype=np.float32), time_s)


def one_person(bench: Bench) -> Iterator[Row]:
    """Fit on up to five clips of every other class by one person, and test on everyone else."""
    results, rng = {}, np.random.default_rng(0)
    for name in ("UTD-MHAD", "NW-UCLA", "KTH"):
        clips = bench.load("kth") if name == "KTH" else public_sets.load(bench.data, name)
        training, clips = next(iter(clips.splits.values())), replace(clips, splits={})
        subjects, figures = clips.subjects.astype(int), []
        for subject in (1, 3, 5):
            learned = np.unique(clips.labels)[::2]
            own = [np.flatnonzero((subjects == subject) & (clips.labels == n))[:5] for n in learned]
            recognizer = bench.fitted(clips.select(np.concatenate(own)))
            test = clips.select((subjects != subject) & (training | (not bench.validation)))
            test = test.mapped(recognizer.model_for(test.layout.dims).info.layout, 1)
            truth, known = np.array(test.class_names)[test.labels], np.isin(test.labels, learned)
            labels = labels_of(recognizer, [test.clip(index) for index in range(len(test))])
            right = np.mean([(labels[truth == n] == n).mean() for n in np.unique(truth[known])])
            some = np.flatnonzero(known)[:: known.sum() // 60]
            loose = labels_of(recognizer, [with_still_ends(test.clip(n), rng) for n in some])
            loss = (labels[some] == truth[some]).mean() - (loose == truth[some]).mean()
            figures.append((right, (labels[~known] == "").mean(), loss))
        results[name] = 100 * np.mean(figures, axis=0)
    results["mean"] = np.mean(list(results.values()), axis=0)
    for name, (right, declined, loss) in results.items():
        figures = f"right label {right:.1f}, others declined {declined:.1f}"
        yield f"one person, {name}", f"{figures}; loss from still ends {loss:.1f}"


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--validation", action="store_true")
    parser.add_argument("--models", type=Path, help="a folder with other base models")
    parser.add_argument("--only", default="", help="a part of the rows' titles")
    arguments = parser.parse_args()
    print(hardware(), end="\n\n", flush=True)
    bench = Bench(arguments.data, arguments.validation, arguments.models)
    rows = list(event_rows(bench, arguments.only))
    if arguments.only in "one person":
        rows += one_person(bench)
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
