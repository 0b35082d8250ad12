"""From a run's folder to a model file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from skelrec.base.files import PathLike, require_suffix
from skelrec.base.parallel import Progress, silent
from skelrec.errors import DataError, OnError, UsageError, raise_error
from skelrec.fitting.solver import Head, fit_head, solve_linear
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.writer import assemble_model, write_model
from skelrec.motion.clipset import ClipSet
from skelrec_export.examples import at_most, durations_s, in_chunks, in_windows, varied
from skelrec_export.graph import encoder_graph
from skelrec_export.int8 import quantised
from skelrec_export.int8_cost import Int8Cost, measure_int8
from skelrec_export.parity import check_parity
from skelrec_pretrain.probing.selection import share_of_each_class
from skelrec_pretrain.runs.data import Data
from skelrec_pretrain.runs.frozen import Frozen, load_frozen
from skelrec_pretrain.runs.run import Run

_PARITY_CLIPS = 8
_CALIBRATION_CLIPS = 128
_MEASURED_CLIPS = 5000  # enough to calibrate a probe's head, or to measure what INT8 costs


@dataclass(frozen=True)
class Exported:
    """What `export` wrote.

    Attributes:
        parity_error: the float graph's largest relative difference from torch on real clips.
        int8_cost: None unless INT8 was asked for.
    """

    path: Path
    bytes: int
    info: ModelInfo
    parity_error: float
    int8_cost: Int8Cost | None


def export(
    run: PathLike,
    output: PathLike,
    *,
    probe: str | None = None,
    int8: bool = False,
    data: Data | None = None,
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
) -> Exported:
    """Write a run's encoder and a linear head as one ONNX file, if it agrees with torch.

    With no probe yet, the head is fitted on the run's labelled training clips. With no labels
    either, the file holds the encoder alone, as a base for `fit`.

    Args:
        probe: which probe's encoder and head to take; required if the run has several.
        int8: quantise the large layers, and measure what that costs.
        data: the data of the probe or the run, if it has moved or was passed in memory.
        device: where the training clips are embedded.
    """
    path = Path(output)
    require_suffix(output, ".onnx")
    frozen = load_frozen(run, _only_probe(run) if probe is None else probe)
    training, test = _sides(frozen, data, on_error, progress)
    info = _described(frozen, training)

    progress(0, 1, "building the graph")
    encoder = encoder_graph(frozen.embedder)
    examples = at_most(training, _CALIBRATION_CLIPS).resampled(info.frames)
    parity_error = check_parity(encoder, frozen.embedder, *varied(*examples, _PARITY_CLIPS))
    head = _head(frozen, encoder, info, training, device, progress) if info.class_names else None

    cost = None
    if int8:
        exact, encoder = encoder, quantised(encoder, *examples, progress)
        if encoder is not exact:
            info = replace(info, training={**info.training, "precision": "int8"})
        before, after = (
            assemble_model(g, info, head).SerializeToString() for g in (exact, encoder)
        )
        held_out = frozen.probe is not None or frozen.data.split is not None
        cost = measure_int8(before, after, head, at_most(test, _MEASURED_CLIPS), held_out, progress)
    write_model(path, encoder, info, head)
    return Exported(path, path.stat().st_size, info, parity_error, cost)


def _only_probe(folder: PathLike) -> str | None:
    names = Run.load(folder).probe_names()
    if len(names) > 1:
        raise UsageError(f"{folder} has several probes; pass --probe, one of {', '.join(names)}")
    return names[0] if names else None


def _sides(
    frozen: Frozen, data: Data | None, on_error: OnError, progress: Progress
) -> tuple[ClipSet, ClipSet]:
    """Return the training and test clips. They have labels only if there are classes to learn."""
    run, source = frozen.run, frozen.data
    if not isinstance(data, ClipSet):
        if data is not None:
            source = replace(source, path=str(data))
        elif source.path is not None and not Path(source.path).exists():
            raise DataError(f"{source.path}: the run's data is no longer there; pass --data")
        data = source.load(run.layout, run.people, on_error, progress)
    training, test = frozen.sides(data)
    if training.labels is not None and len(np.unique(training.labels)) > 1:
        return training, test
    windows = run.config.longest_clip_s, run.config.window_s
    training, test = (
        in_windows(replace(side, labels=None, class_names=()), *windows)
        for side in (training, test)
    )
    return training, test


def _described(frozen: Frozen, training: ClipSet) -> ModelInfo:
    run, durations = frozen.run, durations_s(training)
    about: dict[str, Any] = {
        "method": run.method,
        "preset": run.preset,
        "encoder": run.config.encoder,
        "pretraining_epochs": frozen.epoch,
        "pretraining_clips": run.clip_count,
        "probe": frozen.probe,
        "protocol": frozen.protocol,
        "data": frozen.data.path and Path(frozen.data.path).name,
        "split": frozen.data.split,
        "precision": "float32",
    }
    labelled = bool(training.class_names)
    if labelled:
        about["head"] = "fitted at export" if frozen.linear is None else "from the probe"
    return ModelInfo(
        layout=run.layout,
        frames=run.config.frames,
        people=run.people,
        class_names=training.class_names,
        duration_range_s=(float(durations.min()), float(durations.max())),
        training={key: value for key, value in about.items() if value is not None},
        trained_on=tuple(training.fingerprints()) if labelled else (),
    )


def _head(
    frozen: Frozen,
    encoder: onnx.ModelProto,
    info: ModelInfo,
    training: ClipSet,
    device: str,
    progress: Progress,
) -> Head:
    if frozen.linear is not None and len(training) > _MEASURED_CLIPS:
        share = _MEASURED_CLIPS / len(training)
        training = training.select(share_of_each_class(training.require_labels(), share, seed=0))
    bare = assemble_model(encoder, replace(info, class_names=()))
    model = Model(bare.SerializeToString(), "the exported graph", device)
    chunks = in_chunks(training, info.frames, progress, "embedding")
    embeddings = np.concatenate([model.embed(*chunk) for chunk in chunks])
    labels, linear = training.require_labels(), frozen.linear
    if linear is None and labels.max() + 1 < len(info.class_names):
        linear = solve_linear(embeddings, labels, len(info.class_names))  # keeps the absent classes
    return fit_head(embeddings, labels, linear, training.subjects)
