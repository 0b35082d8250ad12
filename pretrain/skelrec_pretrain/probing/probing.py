"""Evaluating a run's encoder under a protocol, and keeping the head that this trains."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import get_args

import numpy as np
import torch

from skelrec.base.arrays import Floats, Ints
from skelrec.base.files import PathLike
from skelrec.base.parallel import Progress, silent
from skelrec.errors import OnError, UsageError, raise_error
from skelrec.fitting.solver import Linear, solve_linear
from skelrec.motion.clipset import ClipSet
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.config import ProbeConfig
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.overrides import one_of, overridden
from skelrec_pretrain.presets import Protocol, probe_preset
from skelrec_pretrain.probing.classifiers import nearest_labels, train_head
from skelrec_pretrain.probing.selection import joints_of_parts, probe_sides, share_of_each_class
from skelrec_pretrain.runs.data import Data, DataSource, open_data
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.runs.storage import write_record
from skelrec_pretrain.training.distributed import choose_device

NOTHING_HIDDEN = "nothing"


@dataclass(frozen=True)
class ProbeResult:
    """What a probe measured.

    Attributes:
        accuracies: by what was hidden (`nothing` comes first), the top-1 percentage of each seed.
        predictions: the first seed's class for each test clip, by the clip's name.
    """

    name: str
    protocol: Protocol
    epoch: int
    training_clips: int
    test_clips: int
    accuracies: dict[str, list[float]]
    predictions: dict[str, str]

    def mean(self, hidden: str = NOTHING_HIDDEN) -> float:
        return float(np.mean(self.accuracies[hidden]))

    def spread(self, hidden: str = NOTHING_HIDDEN) -> float:
        """The standard deviation over seeds; zero for one seed."""
        values = self.accuracies[hidden]
        return float(np.std(values, ddof=1)) if len(values) > 1 else 0.0


def probe(
    folder: PathLike,
    data: Data | None = None,
    *,
    protocol: str = "linear",
    labels: float = 1.0,
    epoch: int | None = None,
    seeds: int = 1,
    hide: Sequence[str] = (),
    settings: Mapping[str, object] | None = None,
    name: str | None = None,
    split: str | None = None,
    options: ReadOptions | None = None,
    device: str = "auto",
    on_error: OnError = raise_error,
    progress: Progress = silent,
) -> ProbeResult:
    """Train a classifier on the training side, test it, and keep it under `probes/NAME`.

    Args:
        data: by default the run's own; other data makes this a transfer.
        protocol: `linear`, `knn` or `finetune`.
        labels: the share of each class's training clips to learn from.
        epoch: the pretraining epoch whose encoder to take; by default the latest.
        seeds: how many times to repeat; the first seed's classifier is the one kept.
        hide: body parts, like `left_arm` or `left_leg+right_leg`, to test without, each in turn.
        settings: changes to the protocol's settings, by name.
    """
    run, kind = Run.load(folder), one_of("the protocol", protocol, get_args(Protocol))
    if not 0 < labels <= 1 or seeds < 1:
        raise UsageError("--labels must be above 0 and at most 1, and --seeds at least 1")
    hidden = {NOTHING_HIDDEN: (), **{part: joints_of_parts(run.layout, part) for part in hide}}
    place = choose_device(device)
    clips, source = _open(run, data, split, options, on_error, progress)
    clips = clips.cut()  # in marked recordings, each mark is a clip
    transfer = source.path != run.data.path
    recipe = probe_preset(run.method, run.preset, kind, transfer, run.base is not None)
    config = overridden(recipe, settings or {})
    if config.hidden_size and kind != "finetune":
        raise UsageError("hidden_size applies to --protocol finetune only")
    name = name or _default_name(run, kind, source, labels, epoch, settings or {})
    target = run.probe_folder(name)
    training_side, test_side = probe_sides(clips, source.split)
    test, truth = clips.select(test_side), clips.require_labels()

    accuracies: dict[str, list[float]] = {part: [] for part in hidden}
    cache = _EmbeddingCache(progress)
    # The first seed runs last, so that its classifier is the one left to keep.
    for seed in reversed(range(config.seed, config.seed + seeds)):
        torch.manual_seed(seed)
        embedder, trained_epoch = run.embedder(epoch, config.hidden_size)
        digest = embedder.encoder_digest()
        embedder.to(place)
        chosen = training_side[share_of_each_class(truth[training_side], labels, seed)]
        training = clips.select(chosen)
        if kind == "finetune":
            cache = _EmbeddingCache(progress)
        known = None
        if kind == "knn" or (kind == "linear" and not _needs_clips(config)):
            known = cache.embed(embedder, training)
        linear = _learn(kind, embedder, training, known, replace(config, seed=seed), progress)
        for part, joints in reversed(hidden.items()):
            embeddings = cache.embed(embedder, test, joints)
            predicted = _predict(embeddings, linear, known, truth[chosen], config.neighbours)
            accuracies[part].insert(0, 100 * float(np.mean(predicted == truth[test_side])))

    predictions = dict(zip(test.names, (clips.class_names[i] for i in predicted), strict=True))
    result = ProbeResult(name, kind, trained_epoch, len(chosen), len(test), accuracies, predictions)
    arrays = {"train": chosen, "test": test_side}
    head = {} if linear is None else {"weight": linear[0], "bias": linear[1]}
    tensors = {key: torch.from_numpy(array) for key, array in {**arrays, **head}.items()}
    weights = {"embedder": embedder.state_dict(), **tensors}
    about = {"data": source.to_dict(), "labels": labels, "class_names": clips.class_names}
    # `export` needs to know whether the encoder or the clips have changed since.
    fingerprints = np.array(clips.fingerprints())
    seen = {
        "encoder_digest": digest,
        "chosen_epoch": epoch,
        "fingerprints": {side: fingerprints[found].tolist() for side, found in arrays.items()},
        "clip_labels": {side: truth[found].tolist() for side, found in arrays.items()},
    }
    record = {**about, "config": asdict(config), **asdict(result), **seen}
    write_record(target / "probe.json", record, weights=weights)
    return result


class _EmbeddingCache:
    """One encoder's embeddings, kept so that further seeds do not compute them again."""

    def __init__(self, progress: Progress) -> None:
        self.progress = progress
        self.found: dict[tuple[bytes, tuple[int, ...]], Floats] = {}

    def embed(self, embedder: Embedder, clips: ClipSet, hidden: tuple[int, ...] = ()) -> Floats:
        key = clips.spans.tobytes(), hidden
        if key not in self.found:
            self.found[key] = embedder.embed_clips(clips, hidden, self.progress)
        return self.found[key]


def _open(
    run: Run,
    data: Data | None,
    split: str | None,
    options: ReadOptions | None,
    on_error: OnError,
    progress: Progress,
) -> tuple[ClipSet, DataSource]:
    own = data is None or (
        not isinstance(data, ClipSet) and str(Path(data).resolve()) == run.data.path
    )
    if not own:
        assert data is not None
        return open_data(data, split, options, run.layout, run.people, on_error, progress)
    if split is not None and split != run.data.split:
        raise UsageError(
            f"{run.folder} was pretrained on the split {run.data.split or '(none)'}, "
            f"so it may have seen the test clips of {split}"
        )
    return run.data.load(run.layout, run.people, on_error, progress), run.data


def _needs_clips(config: ProbeConfig) -> bool:
    return config.solver == "sgd" and config.augments


def _learn(
    protocol: Protocol,
    embedder: Embedder,
    training: ClipSet,
    known: Floats | None,
    config: ProbeConfig,
    progress: Progress,
) -> Linear | None:
    if protocol == "knn":
        return None
    if known is not None and config.solver == "exact":
        return solve_linear(known, training.require_labels(), len(training.class_names))
    return train_head(embedder, training, known, config, protocol == "finetune", progress)


def _predict(
    embeddings: Floats, linear: Linear | None, known: Floats | None, labels: Ints, neighbours: int
) -> Ints:
    if linear is not None:
        return (embeddings @ linear[0] + linear[1]).argmax(axis=1)
    assert known is not None
    return nearest_labels(known, labels, embeddings, neighbours)


def _default_name(
    run: Run,
    protocol: Protocol,
    source: DataSource,
    labels: float,
    epoch: int | None,
    settings: Mapping[str, object],
) -> str:
    """The protocol, then whatever sets this probe apart, so that no other is overwritten."""
    words: list[str] = [protocol]
    if source.path is not None and source.path != run.data.path:
        words += filter(None, [Path(source.path).stem, source.split])
    if labels < 1:
        words.append(f"labels{labels:g}")
    if epoch is not None:
        words.append(f"epoch{epoch}")
    words += [f"{key}={value}" for key, value in sorted(settings.items())]
    return re.sub(r"[^\w.=,+-]", "_", "-".join(words))[:200]
