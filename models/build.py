"""Rebuild the shipped models from KARD, UI-PRMD, CMU and synthetic motion.

    python models/build.py DATA

DATA holds kard.tar.xz (or a folder kard), ui_prmd.npz and cmu.npz; the model card says what they
are. The two models train side by side, on one core each.
"""

import argparse
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

from recipe.pipeline import Effort, build_model
from skelrec_pretrain.importers import prepare


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "skelrec_models")
    parser.add_argument("--dims", type=int, nargs="+", choices=(2, 3), default=[3, 2])
    parser.add_argument("--clips", type=int, default=Effort.clips, help="drawn for training")
    parser.add_argument("--epochs", type=int, default=Effort.epochs, help="of fine-tuning")
    parser.add_argument(
        "--kard-training-side",
        action="store_true",
        help="leave out KARD's even subjects, so that they can test the recipe",
    )
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        source = next(arguments.data.glob("kard*"), arguments.data / "kard")
        kard = prepare([source], Path(scratch) / "kard.npz").clips
        if arguments.kard_training_side:
            kard = kard.side(None, "train")
        effort = Effort(clips=arguments.clips, epochs=arguments.epochs)
        build = partial(build_model, kard, arguments.data, arguments.output, effort)
        with ProcessPoolExecutor(len(arguments.dims), get_context("spawn")) as pool:
            for path in pool.map(build, arguments.dims):
                print(f"wrote {path}")


if __name__ == "__main__":
    main()
