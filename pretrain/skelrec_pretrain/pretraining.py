"""Self-supervised training, from data to a run folder."""

import hashlib
from collections.abc import Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import get_args

import torch
from torch import nn

from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress, silent
from skelrec.errors import DataError, OnError, UsageError, raise_error
from skelrec.motion.clipset import ClipSet
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.config import Config, Method, Preset
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.methods import build_objective
from skelrec_pretrain.overrides import one_of, overridden
from skelrec_pretrain.presets import PRETRAINING, SMALL_SET_CLIPS
from skelrec_pretrain.runs.cost import measure_cost
from skelrec_pretrain.runs.data import Data, open_data
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.runs.storage import opened_tensors
from skelrec_pretrain.training import distributed
from skelrec_pretrain.training.batches import ClipBank
from skelrec_pretrain.training.loop import EpochResult, Trainer


def pretrain(
    data: Data,
    method: str,
    output: PathLike,
    *,
    preset: str | None = None,
    settings: Mapping[str, object] | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    resume: bool = False,
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
) -> Run:
    """Train an encoder without labels on the training side of `data`, and return the run.

    Args:
        data: a prepared set, a folder of recordings, or clips in memory.
        method: `asymmetric` or `topomask`.
        preset: `paper` or `small`; by default `small` for a small set.
        settings: changes to the preset, by name, such as `{"epochs": 0}`.
        resume: go on with the run in `output`; only `epochs` may differ from how it began.
    """
    kind: Method = one_of("the method", method, get_args(Method))
    recipe: Preset | None = one_of("the preset", preset, get_args(Preset)) if preset else None
    folder, changes = Path(output), settings or {}
    earlier = Run.load(folder) if resume else None
    if earlier:
        if (kind, recipe or earlier.preset) != (earlier.method, earlier.preset):
            raise UsageError(f"{folder} began as {earlier.method}, preset {earlier.preset}")
        recipe, split = earlier.preset, split or earlier.data.split
    elif folder.is_file() or any(folder.glob("*")):
        raise DataError(f"{folder}: already exists; pass --resume to go on, or choose another name")
    overridden(earlier.config if earlier else PRETRAINING[kind, recipe or "small"], changes)
    place = distributed.choose_device(device)

    both_sides, source = open_data(data, split, options, on_error=on_error, progress=progress)
    clips = both_sides.side(source.split, "train")
    recipe = recipe or ("small" if len(clips) < SMALL_SET_CLIPS else "paper")
    config = overridden(earlier.config if earlier else PRETRAINING[kind, recipe], changes)

    with distributed.process_group(place):
        embedder = Embedder(config, clips.layout, clips.people)
        bank = ClipBank.for_pretraining(clips, embedder.normaliser, config, place)
        config = _fitted_to(config, len(bank), clips.source)
        torch.manual_seed(config.seed)
        objective = build_objective(config, clips.layout, clips.people)
        cost = measure_cost(embedder, objective)
        identity = len(clips), _digest(clips)
        run = Run(folder, kind, recipe, config, clips.layout, clips.people, source, *identity, cost)
        del both_sides, clips  # the bank has its own copy, and NTU-120's takes gigabytes
        encoders = nn.ModuleDict({str(view): net for view, net in objective.encoders.items()})
        trainer = Trainer(objective, bank, config, place)
        history = _restore(trainer, earlier, run) if earlier else []

        distributed.wait_for_all()  # every process has seen the folder as it was
        writes = distributed.rank() == 0
        if writes:
            run.save()
            run.save_epoch(trainer.state_dict(), encoders.state_dict(), history)
        for result in trainer.epochs(progress):
            history.append(result)
            if writes:
                run.save_epoch(trainer.state_dict(), encoders.state_dict(), history)
        distributed.wait_for_all()
    return run


def _fitted_to(config: Config, examples: int, source: str) -> Config:
    """Keep the queue shorter than the set, or a clip's own old keys would be its negatives."""
    batch_size = min(config.batch_size, examples)
    groups = distributed.world_size() * config.norm_groups
    if batch_size < 2 * groups:
        raise DataError(
            f"{source}: a batch needs at least {2 * groups} clips, but has {batch_size} "
            f"(batch_size is {config.batch_size}; there are {examples} training clips)"
        )
    return replace(config, queue_size=min(config.queue_size, max(1, examples - batch_size)))


def _digest(clips: ClipSet) -> str:
    return hashlib.blake2b("".join(clips.fingerprints()).encode(), digest_size=8).hexdigest()


def _restore(trainer: Trainer, earlier: Run, run: Run) -> list[EpochResult]:
    """Load the earlier run's state, if `run` is the same experiment, and return its history."""
    if (run.clip_digest, run.layout) != (earlier.clip_digest, earlier.layout):
        raise DataError(f"{run.folder} began on other clips than these")
    before = asdict(earlier.config)
    for key, value in asdict(run.config).items():
        if key != "epochs" and value != before[key]:
            raise UsageError(f"{run.folder} began with {key}={before[key]}, not {value}")
    if not run.checkpoint_path.exists():
        return []
    with opened_tensors(run.checkpoint_path) as checkpoint:
        trainer.load_state_dict(checkpoint["trainer"])
        history = [EpochResult(**row) for row in checkpoint["history"]]
    if trainer.epoch > run.config.epochs:
        raise UsageError(f"{run.folder} has already trained for {trainer.epoch} epochs")
    return history
