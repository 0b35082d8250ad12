"""The shipped models and `fit` on public sets that they never learned from, through the commands.

    python benchmarks/accuracy.py DATA    # public_sets.py says what DATA holds

3D clips are written as Kinect v2 `.skeleton` files. In 2D, the same clips pass through a pinhole
camera at the sensor. The recipe's settings were chosen on the sets' training sides, so zero-shot
figures are also given for the test sides alone.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import public_sets
from skelrec.layouts import LAYOUTS
from skelrec.motion.clipset import ClipSet
from timing import SKELREC, duration, hardware, print_table, run_child

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
import writers

SHOTS, DRAWS, UTD_ARM_CLASSES = 5, 3, 21
Row = tuple[str, str]


@dataclass(frozen=True)
class Files:
    """A set on disk: each clip's path and class, and whether it is on the training side."""

    paths: np.ndarray
    classes: np.ndarray
    training: np.ndarray


def written(clips: ClipSet, folder: Path, dims: int, hide_legs: bool = False) -> Files:
    folder.mkdir()
    paths, flat = [], clips.layout.dims == 2
    clips = clips if flat else clips.mapped(LAYOUTS["kinect2"])
    legs = [*clips.layout.parts["left_leg"], *clips.layout.parts["right_leg"]]
    below_hips = [joint for joint in legs if "hip" not in clips.layout.joint_names[joint]]
    for index in range(len(clips)):
        joints, path = clips.clip(index).joints[:, 0], folder / str(index)
        if hide_legs:
            joints[:, below_hips] = np.nan
        if dims == 3:
            paths.append(writers.write_skeleton(path.with_suffix(".skeleton"), joints))
        else:
            pixels = joints if flat else writers.in_layout(joints, "coco17")
            paths.append(writers.write_npz(path.with_suffix(".npz"), pixels, "coco17"))
    classes = np.array(clips.class_names)[clips.require_labels()]
    return Files(np.array(paths), classes, next(iter(clips.splits.values())))


def classified(paths: Iterable[Path], *options: str | Path) -> tuple[np.ndarray, np.ndarray]:
    """Return each file's best class, and whether it was given as the label."""
    command = [SKELREC, "classify", *paths, "--json", *options]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    answers = [json.loads(line) for line in lines]
    best = np.array([answer["top"][0]["label"] for answer in answers])
    return best, np.array([answer["label"] is not None for answer in answers])


def zero_shot(name: str, dims: int, files: Files) -> list[Row]:
    shared, (best, accepted) = public_sets.SHARED[name], classified(files.paths)
    right = np.array([b in shared.get(c, ()) for b, c in zip(best, files.classes, strict=True)])
    known = np.isin(files.classes, list(shared))
    foreign = np.isin(files.classes, public_sets.UTD_FOREIGN)

    def both_sides(figure) -> str:
        return f"{100 * figure(files.training | True):.1f} ({100 * figure(~files.training):.1f})"

    def top1(side: np.ndarray) -> float:
        present = set(shared) & set(files.classes[side])
        return np.mean([right[side & (files.classes == one)].mean() for one in present])

    mistakes = Counter(zip(files.classes[known & ~right], best[known & ~right], strict=True))
    worst = ", ".join(f"{true} as {said} {n}" for (true, said), n in mistakes.most_common(3))
    rows = [
        (f"Zero-shot {name}, {dims}D (test side alone)", both_sides(top1)),
        (f"  commonest mistakes, of {known.sum()} clips", worst),
        ("  shared classes accepted", both_sides(lambda side: accepted[known & side].mean())),
    ]
    if foreign.any():
        declined = both_sides(lambda side: 1 - accepted[foreign & side].mean())
        rows.append(("  foreign classes declined", declined))
    return rows


def five_shot(title: str, files: Files, scratch: Path, classes: Iterable[str] = ()) -> Row:
    classes, figures = list(classes) or sorted(set(files.classes)), []
    tested = ~files.training & np.isin(files.classes, classes)
    for draw in range(DRAWS):
        rng, folder = np.random.default_rng(draw), Path(tempfile.mkdtemp(dir=scratch))
        for name in classes:
            (folder / name).mkdir()
            candidates = files.paths[files.training & (files.classes == name)]
            for path in rng.choice(candidates, SHOTS, replace=False):
                shutil.copy(path, folder / name)
        model = folder.with_suffix(".onnx")
        seconds = run_child([SKELREC, "fit", folder, "-o", model]).seconds
        best, accepted = classified(files.paths[tested], "--model", model)
        figures.append(
            (100 * np.mean(best == files.classes[tested]), 100 * accepted.mean(), seconds)
        )
    top1, accepted, seconds = np.mean(figures, axis=0)
    each = ", ".join(f"{figure[0]:.1f}" for figure in figures)
    notes = f"draws {each}; {accepted:.0f}% accepted; fit {duration(seconds)}"
    return f"Five-shot {title}", f"{top1:.1f} ({notes})"


def falls(files: Files) -> list[Row]:
    best, accepted = classified(files.paths)
    fell, called = files.classes == "fall", accepted & (best == "fall")
    shares = (100 * mask[fell].mean() for mask in (called, ~accepted, accepted & ~called))
    return [
        ("FallVision falls: a fall / unknown / else", " / ".join(f"{x:.1f}" for x in shares)),
        ("FallVision's other clips called a fall", f"{100 * called[~fell].mean():.1f}"),
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    data, rows = parser.parse_args().data, []
    print(hardware(), end="\n\n", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in public_sets.SHARED:
            for dims in (3, 2):
                files = written(public_sets.load(data, name), scratch / f"{name}{dims}", dims)
                rows += zero_shot(name, dims, files)
                rows.append(five_shot(f"{name}, {dims}D", files, scratch))
        utd = public_sets.load(data, "UTD-MHAD")
        for title, hide_legs in (("whole body", False), ("legs hidden", True)):
            files, arms = (
                written(utd, scratch / title, 3, hide_legs),
                utd.class_names[:UTD_ARM_CLASSES],
            )
            rows.append(five_shot(f"UTD-MHAD's arm classes, {title}", files, scratch, arms))
        files = written(public_sets.load(data, "FallVision"), scratch / "falls", 2)
        rows += [five_shot("FallVision", files, scratch), *falls(files)]
    print_table(["Measure", "Percent"], rows)


if __name__ == "__main__":
    main()
