"""What the `small` presets gain over the same encoders untrained, on public sets.

    python benchmarks/pretraining_gain.py utd.npz nw_ucla.npz sbu.npz    # 20 minutes on one core

Each argument is a prepared set with one split, or with a `fold` array, of which folds 0 to 2
train. Test clips that are exact copies of training clips are left out, and where a set has any,
a second row counts them, as published figures do.
"""

import argparse
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np

from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.config import CONFIGS
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from timing import hardware, print_table

TRAINING_FOLDS = 3
PROBES = {
    "Untrained, linear": ("linear", 0),
    "Pretrained, linear": ("linear", None),
    "Pretrained, fine-tuned": ("finetune", None),
}


def load(path: Path) -> ClipSet:
    clips = ClipSet.load(path)
    if clips.splits:
        return clips
    with np.load(path) as arrays:
        return replace(clips, splits={"folds": arrays["fold"] < TRAINING_FOLDS})


def measure(path: Path, method: str, folder: Path, seed: int) -> list[list[object]]:
    clips, start = load(path), time.process_time()
    resume = folder.exists()
    pretrain(clips, method, folder, preset="small", settings={"seed": seed}, resume=resume)
    seconds = "-" if resume else f"{time.process_time() - start:.0f}"

    test, known = clips.side(None, "test"), set(clips.side(None, "train").fingerprints())
    truth = np.array(test.class_names)[test.require_labels()]
    right = [
        truth == list(probe(folder, clips, protocol=protocol, epoch=epoch).predictions.values())
        for protocol, epoch in PROBES.values()
    ]
    fresh = np.array([fingerprint not in known for fingerprint in test.fingerprints()])
    rows: list[list[object]] = []
    for counted in [fresh] if fresh.all() else [fresh, np.ones_like(fresh)]:
        top1 = [100 * hits[counted].mean() for hits in right]
        figures = [*(f"{value:.1f}" for value in top1), f"{top1[1] - top1[0]:+.1f}"]
        rows.append([path.stem, counted.sum(), method, *figures, seconds])
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--method", choices=list(CONFIGS), help="default: both")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--runs", type=Path, help="keep the runs here, and reuse those it holds")
    arguments = parser.parse_args()
    print(hardware(), end="\n\n", flush=True)
    rows = []
    with tempfile.TemporaryDirectory() as scratch:
        for path in arguments.sets:
            for method in [arguments.method] if arguments.method else CONFIGS:
                folder = Path(arguments.runs or scratch, f"{path.stem}-{method}-{arguments.seed}")
                rows += measure(path, method, folder, arguments.seed)
    print_table(["Set", "Test clips", "Method", *PROBES, "Linear gain", "Pretraining, CPU s"], rows)


if __name__ == "__main__":
    main()
