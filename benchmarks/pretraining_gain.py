"""What pretraining gains over the encoder that it starts from, on public sets.

    python benchmarks/pretraining_gain.py utd.npz nw_ucla.npz sbu.npz    # 20 minutes on one core
    python benchmarks/pretraining_gain.py nw_ucla.npz --route shipped
    python benchmarks/pretraining_gain.py utd.npz --route asymmetric --clips 300

A route is a method's `small` preset from random weights, or `pretrain --from shipped`. Each
argument is a prepared set with one split, or with a `fold` array, of which folds 0 to 2 train. Test
clips that are exact copies of training clips are left out, and where a set has any, a second row
counts them, as published figures do.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from skelrec.base.arrays import Mask
from skelrec.base.files import PathLike
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.probing.selection import share_of_each_class
from skelrec_pretrain.training.distributed import choose_device
from timing import print_table
from training import describe

TRAINING_FOLDS = 3
ROUTES: dict[str, dict[str, Any]] = {
    "asymmetric": {"method": "asymmetric", "preset": "small"},
    "topomask": {"method": "topomask", "preset": "small"},
    "shipped": {"method": None, "base": "shipped"},
}
PROBES: dict[str, dict[str, Any]] = {
    "Before, linear": {"epoch": 0},
    "Pretrained, linear": {},
    "Pretrained, fine-tuned": {"protocol": "finetune"},
}


def load(path: Path, most: int | None = None) -> ClipSet:
    """Return a set with one split, and about `most` training clips, from every class alike."""
    clips = ClipSet.load(path)
    if not clips.splits:
        with np.load(path) as arrays:
            clips = replace(clips, splits={"folds": arrays["fold"] < TRAINING_FOLDS})
    (training,) = clips.splits.values()
    if most is None or most >= training.sum():
        return clips
    kept = share_of_each_class(clips.require_labels()[training], most / training.sum(), seed=0)
    return clips.select([*np.flatnonzero(training)[kept], *np.flatnonzero(~training)])


def fresh_test_clips(clips: ClipSet) -> Mask:
    """Whether each test clip is no copy of a training clip."""
    test, training = (clips.side(None, side).fingerprints() for side in ("test", "train"))
    return ~np.isin(test, training)


def right_answers(run: PathLike, clips: ClipSet, **keywords: Any) -> Mask:
    """Whether a probe names each test clip's class."""
    test = clips.side(None, "test")
    truth = np.array(test.class_names)[test.require_labels()]
    return truth == list(probe(run, clips, **keywords).predictions.values())


def measure(clips: ClipSet, route: str, seed: int, device: str) -> list[Mask]:
    """Pretrain, and return the right answers under each of `PROBES`."""
    common: dict[str, Any] = {"settings": {"seed": seed}, "device": device}
    with tempfile.TemporaryDirectory() as folder:
        pretrain(clips, output=folder, **ROUTES[route], **common)
        return [right_answers(folder, clips, **common, **how) for how in PROBES.values()]


def rows_for(name: str, clips: ClipSet, route: str, right: list[list[Mask]]) -> list[list[object]]:
    """Return the table's rows from what `measure` gave for each seed."""
    fresh, rows = fresh_test_clips(clips), []
    for counted in [fresh] if fresh.all() else [fresh, np.ones_like(fresh)]:
        top1 = 100 * np.array(right)[..., counted].mean(axis=-1)
        gain = top1[:, 1] - top1[:, 0]
        spread = f" ± {gain.std(ddof=1):.1f}" if len(gain) > 1 else ""
        figures = [*(f"{mean:.1f}" for mean in top1.mean(axis=0)), f"{gain.mean():+.1f}{spread}"]
        rows.append([name, len(clips) - len(fresh), counted.sum(), route, *figures])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--route", choices=list(ROUTES), action="append", help="default: all")
    parser.add_argument("--clips", type=int, help="train on about this many clips of each set")
    parser.add_argument("--seeds", type=int, default=1, help="repeat everything this many times")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    print(describe(choose_device(arguments.device)), end="\n\n", flush=True)
    rows, seeds = [], range(arguments.seeds)
    for path in arguments.sets:
        clips = load(path, arguments.clips)
        for route in arguments.route or ROUTES:
            right = [measure(clips, route, seed, arguments.device) for seed in seeds]
            rows += rows_for(path.stem, clips, route, right)
    print_table(["Set", "Training clips", "Test clips", "Route", *PROBES, "Linear gain"], rows)


if __name__ == "__main__":
    main()
