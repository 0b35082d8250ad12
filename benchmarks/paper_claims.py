"""The papers' central claims, tested with the `small` presets on public sets.

    python benchmarks/paper_claims.py nw_ucla.npz kth.npz --clips 300    # an hour on one core

Each claim is that a method beats itself with one part changed. Both are pretrained with each seed
and scored by the linear probe, on the test clips that are not copies of training clips.
"""

import argparse
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from pretraining_gain import fresh_test_clips, load, right_answers
from skelrec_pretrain.presets import PRETRAINING
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.training.distributed import choose_device
from timing import print_table
from training import describe


class Variant(NamedTuple):
    method: str
    settings: dict[str, object]
    papers_loss: str = ""  # the points that the paper loses by this change, on NTU-60 xview


_PAPER_1 = PRETRAINING["asymmetric", "small"]
# A method's own name stands for it in full.
VARIANTS = {
    "asymmetric": Variant("asymmetric", {}),
    "basic augmentation": Variant(
        "asymmetric", {"query_augmentations": _PAPER_1.key_augmentations}, "1.2"
    ),
    "extreme augmentation": Variant(
        "asymmetric", {"key_augmentations": _PAPER_1.query_augmentations}, "1.5"
    ),
    "topomask": Variant("topomask", {}),
    "random mask": Variant("topomask", {"masking": "random"}, "1.2"),
    "no feature dropping": Variant("topomask", {"dropping": "none"}, "1.7"),
}
Scores = Mapping[tuple[str, str], Sequence[float]]  # by set and variant, a top-1 for each seed


def top1(path: Path, variant: str, seed: int, device: str, most: int | None = None) -> float:
    clips, (method, changes, _) = load(path, most), VARIANTS[variant]
    with tempfile.TemporaryDirectory() as folder:
        settings = {**changes, "seed": seed}
        pretrain(clips, method, folder, preset="small", settings=settings, device=device)
        right = right_answers(folder, clips, device=device)
    return 100 * float(right[fresh_test_clips(clips)].mean())


def print_claims(scores: Scores) -> None:
    """Print means and standard deviations over seeds; a lead pairs the runs of the same seed."""

    def spread(values: Sequence[float], sign: str = "") -> str:
        return f"{np.mean(values):{sign}.1f} ± {np.std(values, ddof=1):.1f}"

    sets, rows = list(dict.fromkeys(name for name, _ in scores)), []
    for variant, (method, _, papers_loss) in VARIANTS.items():
        row = [variant]
        for name in sets:
            lead = np.subtract(scores[name, method], scores[name, variant])
            row += [spread(scores[name, variant]), spread(lead, "+") if papers_loss else ""]
        rows.append([*row, papers_loss and f"+{papers_loss}"])
    columns = [column for name in sets for column in (name, "The method's lead")]
    print_table(["Variant", *columns, "The paper's lead, NTU-60 xview"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("sets", nargs="+", type=Path)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--clips", type=int, help="train on about this many clips of each set")
    parser.add_argument("--device", default="auto")
    arguments = parser.parse_args()
    if arguments.seeds < 2:
        parser.error("a spread needs two seeds or more")
    print(describe(choose_device(arguments.device)), end="\n\n", flush=True)
    seeds = range(arguments.seeds)
    print_claims(
        {
            (path.stem, variant): [
                top1(path, variant, seed, arguments.device, arguments.clips) for seed in seeds
            ]
            for path in arguments.sets
            for variant in VARIANTS
        }
    )


if __name__ == "__main__":
    main()
