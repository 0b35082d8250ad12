"""Rebuild the shipped models from public recordings and synthetic motion.

    python models/build.py DATA WORK

DATA holds the recordings that the model card lists. WORK keeps the drawn scenes and a checkpoint
of every epoch, so the same command goes on from where it was stopped. The two models train side
by side, on a GPU if there is one.
"""

import argparse
import json
import os
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, fields
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch

from recipe.recordings import load_recordings
from recipe.scenes import Scenes, draw_scenes
from recipe.training.pipeline import Effort, train
from recipe.training.shipping import REFERENCE_SIZE, ship
from skelrec.motion.clipset import ClipSet
from skelrec_models import model_path
from skelrec_pretrain.importers import prepare
from skelrec_pretrain.training.distributed import choose_device

_DATA = "KARD, UI-PRMD, CMU, ACCAD, ReActIdle, game animations and synthetic motion"
_CORES = os.cpu_count() or 1


def draw(data: Path, work: Path, effort: Effort) -> None:
    """Draw the scenes for training, and fresh ones for the reference sample."""
    if (work / "fresh.npz").exists():
        return
    if not (work / "kard.npz").exists():
        prepare([next(data.glob("kard*"), data / "kard")], work / "kard.npz")
    recorded = load_recordings(ClipSet.load(work / "kard.npz"), data, np.random.default_rng(0))
    draw_scenes(recorded, effort.scenes, 2 * effort.seed, _CORES).save(work / "scenes.npz")
    draw_scenes(recorded, REFERENCE_SIZE, 2 * effort.seed + 1, _CORES).save(work / "fresh.npz")


def build(work: Path, output: Path, effort: Effort, device: str, threads: int, dims: int) -> Path:
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)
    folder, path = work / f"{dims}d", output / model_path(dims).name
    folder.mkdir(exist_ok=True)
    trained = train(Scenes.load(work / "scenes.npz"), dims, effort, folder, choose_device(device))
    training = {"encoder": "tcn", "protocol": "finetune", "data": _DATA, **asdict(effort)}
    training["start_from"] = Path(effort.start_from).name  # a model file holds no path
    if effort.pretraining_epochs:
        training["method"] = "asymmetric"
    kard = tuple(ClipSet.load(work / "kard.npz").fingerprints())
    ship(trained, Scenes.load(work / "fresh.npz"), path, training, kard)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--output", type=Path, default=Path(__file__).parent / "skelrec_models")
    parser.add_argument("--dims", type=int, nargs="+", choices=(2, 3), default=[3, 2])
    parser.add_argument("--device", choices=("auto", "cpu", "cuda"), default="auto")
    for field in fields(Effort):
        option = "--" + field.name.replace("_", "-")
        parser.add_argument(option, type=type(field.default), default=field.default)
    arguments = parser.parse_args()
    effort = Effort(**{field.name: getattr(arguments, field.name) for field in fields(Effort)})

    work, record = arguments.work, arguments.work / "effort.json"
    if record.exists() and json.loads(record.read_text()) != asdict(effort):
        parser.error(f"{work} began with other settings, which {record.name} lists")
    for folder in (work, arguments.output):
        folder.mkdir(parents=True, exist_ok=True)
    record.write_text(json.dumps(asdict(effort)))
    draw(arguments.data, work, effort)
    threads = max(1, _CORES // len(arguments.dims))
    job = partial(build, work, arguments.output, effort, arguments.device, threads)
    with ProcessPoolExecutor(len(arguments.dims), get_context("spawn")) as pool:
        for path in pool.map(job, arguments.dims):
            print(f"wrote {path}")


if __name__ == "__main__":
    main()
