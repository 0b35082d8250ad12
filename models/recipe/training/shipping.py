"""Writing a trained network as a model file, with the reference sample that `fit` needs."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, cast

import torch
from torch import Tensor, nn

from recipe.classes import BACKGROUND, CLASSES, ONGOING
from recipe.scenes import Scenes
from recipe.training.finetuning import SCALE, FineTuning
from recipe.training.windows import Windows
from skelrec.base.arrays import Floats, Ints
from skelrec.model.info import ModelInfo
from skelrec.model.writer import write_model
from skelrec_export.parity import check_parity
from skelrec_export.tracing import traced
from skelrec_pretrain.encoders.tcn import TemporalConvNet, pooled

REFERENCE_SIZE = 2500
_REFERENCE_S = (0.4, 6.0)
_DURATION_RANGE_S = (0.6, 8.0)
# By dims: a clip is unknown if its cosine to every class is below this. Chosen on the public
# sets' training sides, as the model card says.
KNOWN_COSINE = {2: 0.48, 3: 0.39}


# A missed fall costs more than a false one. And once a score has reached 1, no later window can
# beat it, so the stream stops waiting.
_URGENT_GAIN = 1.8


class Shipped(nn.Module):
    """The encoder and its heads, with the outputs of a model file."""

    def __init__(self, trained: FineTuning, mean: Tensor) -> None:
        super().__init__()
        embedder = trained.embedder
        # These two keep an Embedder's names, under which `pretrain --from` looks for the weights.
        self.normaliser, self.encoders = embedder.normaliser, embedder.encoders
        self.heads, self.size, self.mean = trained.heads, trained.size, nn.Parameter(mean)
        self.known_cosine = KNOWN_COSINE[embedder.layout.dims]
        gains = [_URGENT_GAIN if kind.urgent_s else 1.0 for kind in CLASSES.values()]
        self.gains = nn.Parameter(torch.tensor(gains))

    def forward(self, joints: Tensor, duration_s: Tensor) -> tuple[Tensor, ...]:
        encoder = cast(TemporalConvNet, self.encoders["joint"])
        early, late = encoder.stages(encoder.features(self.normaliser(joints)), duration_s)
        embeddings = pooled(early, late)
        cosines, windows, postures = self.heads(embeddings[:, : self.size], late)
        scores = (cosines * SCALE).softmax(1)
        familiarity = ((cosines.amax(1) - self.known_cosine) * SCALE).sigmoid()
        window_scores = (windows.sigmoid() * self.gains).clamp(max=1)
        return embeddings - self.mean, scores, familiarity, window_scores, postures.softmax(1)


@torch.no_grad()
def ship(
    trained: FineTuning,
    fresh: Scenes,
    path: Path,
    training: Mapping[str, Any],
    trained_on: tuple[str, ...] = (),
) -> None:
    """Write the model. `fresh` are scenes that training did not see."""
    embedder = trained.eval().embedder
    joints, duration_s, labels = _reference_windows(fresh, embedder.frames, embedder.layout.dims)
    embeddings = torch.cat(
        [embedder(*part) for part in zip(joints.split(256), duration_s.split(256), strict=True)]
    )
    mean = embeddings.mean(0)
    shipped = Shipped(trained, mean)
    outputs = ["embedding", "scores", "familiarity", "window_scores", "posture"]
    graph = traced(shipped, {"joints": joints[:2], "duration_s": duration_s[:2]}, outputs)
    check_parity(
        graph, cast(Any, _Embedding(shipped)), joints[:32].numpy(), duration_s[:32].numpy()
    )
    info = ModelInfo(
        layout=embedder.layout,
        frames=embedder.frames,
        class_names=tuple(CLASSES),
        background=BACKGROUND,
        duration_range_s=_DURATION_RANGE_S,
        class_durations_s=tuple(kind.durations_s for kind in CLASSES.values()),
        ongoing=ONGOING,
        urgent=("fall",),
        training=training,
        trained_on=trained_on,
    )
    reference: tuple[Floats, Ints] = (embeddings - mean).numpy(), labels.numpy()
    write_model(path, graph, info, reference=reference)


class _Embedding(nn.Module):
    def __init__(self, shipped: Shipped) -> None:
        super().__init__()
        self.shipped = shipped

    def forward(self, joints: Tensor, duration_s: Tensor) -> Tensor:
        return cast(Tensor, self.shipped(joints, duration_s)[0])


def _reference_windows(scenes: Scenes, frames: int, dims: int) -> tuple[Tensor, Tensor, Tensor]:
    """Return windows that plainly are one class, or plainly none, with that class or -1."""
    torch.manual_seed(0)
    batch = Windows(scenes, frames, dims, torch.device("cpu")).batch(
        torch.arange(len(scenes.lengths))
    )
    best, targets = batch.targets.window_scores.max(1), batch.targets
    labels = torch.where(best.values > 0.5, best.indices, -1)
    plain = targets.sure & batch.true_clock & ((best.values - 0.5).abs() > 0.25)
    plain &= (batch.duration_s >= _REFERENCE_S[0]) & (batch.duration_s <= _REFERENCE_S[1])
    # A user's own gesture may be much like a made-up one, which must not count against it.
    plain &= (targets.pseudo_class < 0) | (targets.pseudo_score < 0.5)
    rows = plain.nonzero()[:REFERENCE_SIZE, 0]
    return batch.joints[rows], batch.duration_s[rows], labels[rows]
