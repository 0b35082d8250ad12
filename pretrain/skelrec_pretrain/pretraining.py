"""Self-supervised training, from data to a run folder."""

import hashlib
import time
from collections.abc import Mapping
from contextlib import ExitStack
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
from skelrec_pretrain.config import Config, Method, Preset, View
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.encoders.normalise import build_normaliser
from skelrec_pretrain.methods import build_objective
from skelrec_pretrain.methods.moco import start_from
from skelrec_pretrain.overrides import one_of, overridden
from skelrec_pretrain.presets import FROM_MODEL, PRETRAINING, SMALL_SET_CLIPS
from skelrec_pretrain.runs.base_model import BaseModel, base_path, load_base
from skelrec_pretrain.runs.cost import measure_cost
from skelrec_pretrain.runs.data import Data, open_data
from skelrec_pretrain.runs.run import Run, require_unused
from skelrec_pretrain.runs.storage import opened_tensors
from skelrec_pretrain.training import distributed
from skelrec_pretrain.training.batches import ClipBank
from skelrec_pretrain.training.loop import EpochResult, Trainer

# An epoch of a small set takes a GPU less time than writing its checkpoint does.
_GPU_CHECKPOINT_S = 10.0


def pretrain(
    data: Data,
    method: str | None,
    output: PathLike,
    *,
    preset: str | None = None,
    base: PathLike | None = None,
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
        method: `asymmetric` or `topomask`; with `base` or `resume`, None will do.
        preset: `paper` or `small`; by default `small` for a small set.
        base: start from this model's encoder: a file, or `shipped` for the one that suits `data`.
        settings: changes to the preset, by name, such as `{"epochs": 0}`.
        resume: go on with the run in `output`; only `epochs` may differ from how it began.
    """
    folder, changes = Path(output), settings or {}
    earlier = Run.load(folder) if resume else None
    kind, recipe = _method_and_preset(method, preset, base, earlier)
    if not earlier:
        require_unused(folder)
    overridden(PRETRAINING[kind, "small"] if earlier is None else earlier.config, changes)
    place = distributed.choose_device(device)

    split = split or (earlier.data.split if earlier else None)
    both_sides, source = open_data(data, split, options, on_error=on_error, progress=progress)
    start = None
    if base is not None and not earlier:
        start = load_base(base_path(base, both_sides.layout.dims))
    if body := start or (earlier if earlier and earlier.base else None):
        both_sides = both_sides.mapped(body.layout, body.people)
    clips = both_sides.side(source.split, "train")
    recipe = recipe or ("small" if len(clips) < SMALL_SET_CLIPS else "paper")
    config = _configured(kind, recipe, start, earlier, changes)

    with distributed.process_group(place), ExitStack() as held:
        normaliser = build_normaliser(config.normalisation, clips.layout)
        bank = ClipBank.for_pretraining(clips, normaliser, config, place)
        config = _fitted_to(config, len(bank), clips.source)
        torch.manual_seed(config.seed)
        objective = build_objective(config, clips.layout, clips.people)
        if start:
            start_from(objective, start.weights)
        run = Run(
            *(folder, kind, recipe, config, clips.layout, clips.people, source),
            clip_count=len(clips),
            clip_digest=_digest(clips),
            cost=measure_cost(Embedder(config, clips.layout, clips.people), objective),
            base=start.about if start else earlier.base if earlier else None,
        )
        del both_sides, clips  # the bank has its own copy, and NTU-120's takes gigabytes
        trainer = Trainer(objective, bank, config, place)

        distributed.wait_for_all()  # every process has seen the folder as it was
        if distributed.rank() == 0:
            held.enter_context(run.locked())
            if not earlier:
                require_unused(folder)  # another run may have begun while the data loaded
        history = _restore(trainer, earlier, run) if earlier else []
        distributed.wait_for_all()
        _train(trainer, objective.encoders, run, history, progress)
        distributed.wait_for_all()
    return run


def _method_and_preset(
    method: str | None, preset: str | None, base: PathLike | None, earlier: Run | None
) -> tuple[Method, Preset | None]:
    """Settle what the arguments say; the preset stays None if the set's size is to decide."""
    recipe: Preset | None = one_of("the preset", preset, get_args(Preset)) if preset else None
    if not (method or earlier or base):
        raise UsageError(f"pass --method, one of {', '.join(get_args(Method))}")
    default = earlier.method if earlier else "asymmetric"
    kind: Method = one_of("the method", method or default, get_args(Method))
    if earlier:
        if (kind, recipe or earlier.preset) != (earlier.method, earlier.preset):
            raise UsageError(f"{earlier.folder} began as {earlier.method}, preset {earlier.preset}")
        began = earlier.base["name"] if earlier.base else "random weights"
        if base is not None and base_path(base, earlier.layout.dims).name != began:
            raise UsageError(f"{earlier.folder} began from {began}, not from {base}")
        return kind, earlier.preset
    if base is not None and recipe == "paper":
        raise UsageError("--from does not go with --preset paper, which has the paper's encoder")
    return kind, recipe if base is None else "small"


def _configured(
    method: Method,
    preset: Preset,
    start: BaseModel | None,
    earlier: Run | None,
    changes: Mapping[str, object],
) -> Config:
    if start is None:
        return overridden(earlier.config if earlier else PRETRAINING[method, preset], changes)
    config = overridden(replace(FROM_MODEL[method], **start.architecture), changes)
    for key, value in start.architecture.items():
        if getattr(config, key) != value:
            raise UsageError(f"{key} cannot be set with --from: the model decides it")
    return config


def _train(
    trainer: Trainer,
    encoders: Mapping[View, nn.Module],
    run: Run,
    history: list[EpochResult],
    progress: Progress,
) -> None:
    """Train to the end, while the first process keeps the run's folder up to date."""
    by_view = nn.ModuleDict({str(view): encoder for view, encoder in encoders.items()})
    interval_s = _GPU_CHECKPOINT_S if trainer.device.type == "cuda" else 0

    def save() -> float:
        if distributed.rank() == 0:
            run.save_epoch(trainer.state_dict(), by_view.state_dict(), history)
        return time.monotonic()

    if distributed.rank() == 0:
        run.save()
    saved_at = save()
    for result in trainer.epochs(progress):
        history.append(result)
        if run.keeps(result.epoch) or time.monotonic() - saved_at >= interval_s:
            saved_at = save()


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
        if run.base or run.has_results():
            raise DataError(
                f"{run.checkpoint_path}: missing, so the run cannot go on; "
                "restore the file, or start again in another folder"
            )
        return []  # it was stopped before it had saved anything
    with opened_tensors(run.checkpoint_path) as checkpoint:
        trainer.load_state_dict(checkpoint["trainer"])
        history = [EpochResult(**row) for row in checkpoint["history"]]
    if trainer.epoch > run.config.epochs:
        raise UsageError(f"{run.folder} has already trained for {trainer.epoch} epochs")
    return history
