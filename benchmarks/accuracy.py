"""The shipped models and `fit` on public recordings that they never learned from.

    python benchmarks/accuracy.py DATA [--videos FOLDER] [--only clips five-shot streams]

public_sets.py says what DATA holds, and accuracy_streams.py what FOLDER holds. Every figure is
what the Python API gives with its defaults. A *right label* is the mean, over a set's classes, of
the share of clips whose `label` is right, so that *unknown* counts as wrong. In 2D, the Kinect
sets pass through a pinhole camera at the sensor. The recipe was chosen on the sets' training
sides, so brackets give the test sides alone.
"""

import argparse
import tempfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import accuracy_streams
import public_sets
from skelrec import Recognizer, fit
from skelrec.layouts import LAYOUTS, map_joints
from skelrec.motion.clips import sample_at
from skelrec.motion.clipset import ClipSet
from skelrec.motion.recording import Recording
from skelrec_models import model_path
from timing import print_table

SETS = (
    *(("KTH", 2), ("Penn Action", 2), ("FallVision", 2)),
    *(("NW-UCLA", 3), ("NW-UCLA", 2), ("UTD-MHAD", 3), ("UTD-MHAD", 2)),
)
SHOTS, DRAWS = 5, 3
Row = tuple[str, ...]
Change = Callable[[Recording], Recording]


def unchanged(recording: Recording) -> Recording:
    return recording


def from_above(recording: Recording) -> Recording:
    """Move the sensor 40 degrees up, round the person."""
    cos, sin = np.cos(np.radians(40)), np.sin(np.radians(40))
    centre = np.nanmean(recording.joints, axis=(0, 1, 2))
    turn = np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]], np.float32)
    return replace(recording, joints=(recording.joints - centre) @ turn + centre)


def without_aspect(recording: Recording) -> Recording:
    """Give the joints as fractions of a 16:9 picture."""
    return replace(recording, joints=recording.joints / np.array([1280, 720], np.float32))


def without_times(recording: Recording) -> Recording:
    """Keep ten frames a second, which a file without times passes off as thirty."""
    wanted_s = np.arange(0, recording.time_s[-1] + 1e-6, 0.1)
    joints = sample_at(recording.joints, recording.time_s, wanted_s)
    return replace(recording, joints=joints, time_s=np.arange(len(joints)) / 30)


def seen(clips: ClipSet, index: int, dims: int, change: Change = unchanged) -> Recording:
    recording = clips.recording(index)
    recording = replace(recording, time_s=recording.time_s - recording.time_s[0])
    if change is from_above:
        return accuracy_streams.in_dims(change(recording), dims)
    return change(accuracy_streams.in_dims(recording, dims))


class Answers:
    """A model's answers to the clips of some of a set's classes."""

    def __init__(
        self,
        recognizer: Recognizer,
        clips: ClipSet,
        dims: int,
        classes: Sequence[str],
        change: Change = unchanged,
    ) -> None:
        truth = np.array(clips.class_names)[clips.require_labels()]
        chosen = np.flatnonzero(np.isin(truth, classes))
        recordings = (replace(seen(clips, i, dims, change), source=str(i)) for i in chosen)
        answers = recognizer.classify_many(recordings, on_error=lambda error: None)
        found = {int(answer.file): answer for answer in answers}  # a refused clip is unknown
        self.truth, self.tested = truth[chosen], ~next(iter(clips.splits.values()))[chosen]
        self.best = np.array([found[i].top[0].label if i in found else "" for i in chosen])
        self.accepted = np.array([i in found and found[i].label is not None for i in chosen])

    def ranked_first(self, shared: Mapping[str, Sequence[str]]) -> np.ndarray:
        return np.array([b in shared[c] for b, c in zip(self.best, self.truth, strict=True)])

    def percent(self, hits: np.ndarray) -> str:
        """Return the mean per class, on all clips and on the test side."""
        both = [
            100 * np.mean([hits[side & (self.truth == c)].mean() for c in set(self.truth[side])])
            for side in (self.tested | True, self.tested)
        ]
        return f"{both[0]:.1f} ({both[1]:.1f})"


def zero_shot(recognizer: Recognizer, name: str, clips: ClipSet, dims: int) -> Iterator[Row]:
    def row(title: str, shared: Mapping[str, Sequence[str]], change: Change = unchanged) -> Row:
        answers = Answers(recognizer, clips, dims, list(shared), change)
        first, accepted = answers.ranked_first(shared), answers.accepted
        return title, *map(answers.percent, (first & accepted, ~first & accepted, first))

    shared = public_sets.SHARED[name]
    yield row(f"{name}, {dims}D", shared)
    if name == "FallVision":
        others = Answers(recognizer, clips, dims, ["no_fall"])
        yield (
            "  other clips called a fall",
            "",
            others.percent(others.accepted & (others.best == "fall")),
            "",
        )
        return
    if clips.layout.dims == 3:
        yield row("  from 40 degrees above", shared, from_above)
    if dims == 2:
        yield row("  with no aspect", shared, without_aspect)
    yield row("  with no times, at 10 frames a second", shared, without_times)
    if more := public_sets.ALSO_SHARED.get(name):
        yield row(f"  {', '.join(more)}", more)
    if foreign := public_sets.FOREIGN.get(name):
        answers = Answers(recognizer, clips, dims, foreign)
        yield "  foreign actions declined", answers.percent(~answers.accepted), "", ""


def five_shot(base: Path, name: str, clips: ClipSet, dims: int) -> Row:
    """`fit` on five training clips a class, and take top-1 on the test side."""
    labels, training, figures = clips.require_labels(), next(iter(clips.splits.values())), []
    tested = [seen(clips, index, dims) for index in np.flatnonzero(~training)]
    truth = {
        one.source: clips.class_names[label]
        for one, label in zip(tested, labels[~training], strict=True)
    }
    layout = LAYOUTS["common13" if dims == 3 else "common13_2d"]
    for draw in range(DRAWS):
        rng = np.random.default_rng(draw)
        with tempfile.TemporaryDirectory() as scratch:
            for label, class_name in enumerate(clips.class_names):
                (folder := Path(scratch, "clips", class_name)).mkdir(parents=True)
                for index in rng.choice(np.flatnonzero(training & (labels == label)), SHOTS, False):
                    one = seen(clips, index, dims)
                    joints = map_joints(one.joints, one.layout, layout)
                    np.savez(
                        folder / str(index), joints=joints, time_s=one.time_s, layout=layout.name
                    )
            model = Path(scratch, "fitted.onnx")
            fit(Path(scratch, "clips"), model, base, on_error=lambda error: None)
            answers = Recognizer(model).classify_many(tested, on_error=lambda error: None)
            right = sum(answer.top[0].label == truth[answer.file] for answer in answers)
        figures.append(100 * right / len(tested))
    return f"{name}, {dims}D", f"{np.mean(figures):.1f}", ", ".join(f"{x:.1f}" for x in figures)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parts = ("clips", "five-shot", "streams")
    parser.add_argument("data", type=Path)
    parser.add_argument("--videos", type=Path, help="poses from real video, to stream")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--models", type=Path, default=model_path(2).parent, help="another build")
    arguments = parser.parse_args()
    paths = {dims: arguments.models / model_path(dims).name for dims in (2, 3)}
    recognizers = {dims: Recognizer(path) for dims, path in paths.items()}

    def sets() -> Iterator[tuple[str, ClipSet, int]]:
        return ((name, public_sets.load(arguments.data, name), dims) for name, dims in SETS)

    if "clips" in arguments.only:
        rows = [row for one in sets() for row in zero_shot(recognizers[one[2]], *one)]
        print_table(["Zero-shot, percent", "Right label", "Wrong label", "Top-1"], rows)
    if "five-shot" in arguments.only:
        rows = [five_shot(paths[one[2]], *one) for one in sets() if one[0] != "Penn Action"]
        print_table(["Five-shot, percent", "Top-1", "Each draw"], rows)
    if "streams" in arguments.only:
        rows = [accuracy_streams.idling(recognizers[dims], arguments.data, dims) for dims in (3, 2)]
        if arguments.videos:
            rows += accuracy_streams.videos(recognizers[2], arguments.videos)
        print_table(["Streamed", "Result"], rows)


if __name__ == "__main__":
    main()
