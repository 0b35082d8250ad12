"""From a run's folder to a model file."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import onnx

from skelrec.base.files import PathLike, require_suffix
from skelrec.base.parallel import Progress, silent
from skelrec.errors import DataError, ModelError, OnError, UsageError, raise_error
from skelrec.fitting.learning import learn_head
from skelrec.model.head import Head
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.writer import assemble_model, write_model
from skelrec.motion.clipset import ClipSet
from skelrec.motion.prepared import NO_LABEL
from skelrec_export.examples import at_most, durations_s, in_windows, varied
from skelrec_export.graph import encoder_graph
from skelrec_export.int8.cost import Int8Cost
from skelrec_export.int8.guard import guarded_int8
from skelrec_export.parity import check_parity
from skelrec_pretrain.probing.selection import share_of_each_class
from skelrec_pretrain.runs.data import Data
from skelrec_pretrain.runs.frozen import Frozen, load_frozen
from skelrec_pretrain.runs.run import Run

_PARITY_CLIPS = 8
_PARITY_CHOICE = 128  # clips among which the most varied are sought
_HEAD_CLIPS = 5000  # enough to calibrate a probe's head


@dataclass(frozen=True)
class Exported:
    """What `export` wrote.

    Attributes:
        parity_error: the float graph's largest relative difference from torch on real clips.
        int8_cost: None unless INT8 was asked for.
        notes: whatever makes the model other than the user may expect.
    """

    path: Path
    bytes: int
    info: ModelInfo
    parity_error: float
    int8_cost: Int8Cost | None
    notes: tuple[str, ...] = ()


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
        probe: which probe's encoder and head to take; required if the run has several, or if it
            has trained on since the probe.
        int8: quantise as many layers as can be for a loss of one point at most, or raise.
        data: the data of the probe or the run, if it has moved or was passed in memory.
        device: where the training clips are embedded.
    """
    path = Path(output)
    require_suffix(output, ".onnx")
    frozen, notes = _chosen(run, probe)
    recordings, test = _sides(frozen, data, on_error, progress)
    training = recordings.cut()
    info = _described(frozen, training)

    progress(0, 1, "building the graph")
    encoder = encoder_graph(frozen.embedder)
    examples = at_most(training, _PARITY_CHOICE).resampled(info.frames)
    parity_error = check_parity(encoder, frozen.embedder, *varied(*examples, _PARITY_CLIPS))
    head = None
    if training.class_names:
        info, head = _with_head(frozen, encoder, info, recordings, device, progress)
        if frozen.probe is not None:
            # `classify` judges such clips whole, as `probe` did, and searches only longer ones.
            longest_s = max(durations_s(side).max() for side in (training, test))
            info = replace(info, loose_from_s=1.25 * float(longest_s))

    cost = None
    if int8:
        exact, held_out = encoder, frozen.probe is not None or frozen.data.split is not None

        def described(graph: onnx.ModelProto) -> ModelInfo:
            precision = "float32" if graph is exact else "int8"
            return replace(info, training={**info.training, "precision": precision})

        def assembled(graph: onnx.ModelProto) -> bytes:
            return assemble_model(graph, described(graph), head).SerializeToString()

        encoder, cost = guarded_int8(
            exact, frozen.embedder, info, assembled, (training, test), held_out, progress
        )
        info = described(encoder)
        if encoder is exact:
            notes.append("no layer is large enough to gain from INT8, so the model stays float32")
        elif cost.float_layers:
            notes.append(f"to keep the accuracy, layers left in float32: {cost.float_layers}")
    write_model(path, encoder, info, head)
    return Exported(path, path.stat().st_size, info, parity_error, cost, tuple(notes))


def _chosen(folder: PathLike, probe: str | None) -> tuple[Frozen, list[str]]:
    """Return the probe that is meant, or the bare encoder, and any notes on the choice."""
    names = [probe] if probe is not None else Run.load(folder).probe_names()
    if len(names) > 1:
        raise UsageError(f"{folder} has several probes; pass --probe, one of {', '.join(names)}")
    frozen = load_frozen(folder, names[0] if names else None)
    weights = [*frozen.embedder.state_dict().values(), *(frozen.linear or ())]
    if not all(np.isfinite(np.asarray(weight)).all() for weight in weights):
        owner = f"the probe {frozen.probe}" if frozen.probe else "the encoder"
        raise ModelError(
            f"{folder}: {owner} has NaN or infinite weights, so its training diverged; "
            "nothing was written"
        )
    if frozen.newer_epoch is None:
        return frozen, []
    outdated = (
        f"{folder}: the probe {frozen.probe} holds the older encoder of epoch {frozen.epoch}, "
        f"and the run has been resumed to epoch {frozen.newer_epoch}; run `probe` again"
    )
    if probe is None:
        raise UsageError(f"{outdated}, or pass --probe {frozen.probe} to export the older one")
    return frozen, [f"{outdated} to export the newer one"]


def _sides(
    frozen: Frozen, data: Data | None, on_error: OnError, progress: Progress
) -> tuple[ClipSet, ClipSet]:
    """Return the training and test clips. They have labels only if there are classes to learn.

    The training side keeps its marks, from which the head learns where actions start and end.
    """
    run, source = frozen.run, frozen.data
    if not isinstance(data, ClipSet):
        if data is not None:
            source = replace(source, path=str(data))
        elif source.path is not None and not Path(source.path).exists():
            raise DataError(f"{source.path}: the run's data is no longer there; pass --data")
        data = source.load(run.layout, run.people, on_error, progress)
    training, test = frozen.sides(data)
    if training.is_marked or training.labels is not None:
        labels = training.cut().labels
        if labels is not None and len(np.unique(labels[labels != NO_LABEL])) > 1:
            return training.annotated(), test.annotated().cut()
    windows = run.config.longest_clip_s, run.config.window_s
    training, test = (
        in_windows(replace(side, labels=None, class_names=(), marks=()), *windows)
        for side in (training, test)
    )
    return training, test


def _described(frozen: Frozen, training: ClipSet) -> ModelInfo:
    run, durations = frozen.run, durations_s(training)
    about: dict[str, Any] = {
        "method": run.method,
        "preset": run.preset,
        "encoder": run.config.encoder,
        "base": run.base,
        "pretraining_epochs": frozen.epoch,
        "pretraining_clips": run.clip_count,
        "probe": frozen.probe,
        "protocol": frozen.protocol,
        "data": frozen.data.path and Path(frozen.data.path).name,
        "split": frozen.data.split,
        "precision": "float32",
    }
    if training.class_names:
        about["head"] = "fitted at export" if frozen.linear is None else "from the probe"
    return ModelInfo(
        layout=run.layout,
        frames=run.config.frames,
        people=run.people,
        duration_range_s=(float(durations.min()), float(durations.max())),
        training={key: value for key, value in about.items() if value is not None},
    )


def _with_head(
    frozen: Frozen,
    encoder: onnx.ModelProto,
    info: ModelInfo,
    training: ClipSet,
    device: str,
    progress: Progress,
) -> tuple[ModelInfo, Head]:
    actions = training.cut()
    trained_on = tuple(actions.fingerprints())
    if frozen.linear is not None and not training.is_marked and len(training) > _HEAD_CLIPS:
        share = _HEAD_CLIPS / len(training)
        training = training.select(share_of_each_class(training.require_labels(), share, seed=0))
    bare = Model(assemble_model(encoder, info).SerializeToString(), "the exported graph", device)
    learned = learn_head(bare, training, ranking=frozen.linear, progress=progress)
    whole = replace(learned.info, trained_on=trained_on, duration_range_s=info.duration_range_s)
    return whole, learned.head
