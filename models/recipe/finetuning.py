"""Teaching a pretrained encoder the classes, what is none of them, and how clips differ."""

from typing import NamedTuple, cast

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor, nn
from torch.nn import functional

from recipe import sensors
from recipe.chores import CHORES
from recipe.classes import CLASSES
from recipe.corpus import NO_LABEL, Corpus
from recipe.editing import LAYOUT, SHOULDERS, heading, middle, mirrored
from skelrec.base.arrays import Floats, Ints
from skelrec.fitting.augment import normal
from skelrec.fitting.solver import Head, Known, calibrated
from skelrec.motion.geometry import rotations
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.encoders.tcn import TemporalConvNet, pooled
from skelrec_pretrain.training.loop import HAS_BFLOAT16

_NEEDS_LEGS = np.array([*(kind.needs_legs for kind in CLASSES.values()), False])
_POINT_SIZE = 64
_SCALE = 14.0  # from a cosine to a logit
_OTHER_COSINE = 0.5  # "none of them" competes as a class that is always this near
# By dims. In 3D, real sensors put a clip further from its class than drawn ones do.
_KNOWN_COSINE = {2: 0.5, 3: 0.45}
_TEMPERATURE = 0.15


class Batch(NamedTuple):
    joints: Tensor
    duration_s: Tensor
    labels: Tensor
    chores: Tensor
    true_poses: Tensor


class Takes:
    """Each clip of the corpus twice: by two people, before two sensors."""

    def __init__(self, corpus: Corpus, frames: int, dims: int, rng: Generator) -> None:
        self.corpus, self.frames, self.dims, self.rng = corpus, frames, dims, rng

    def __len__(self) -> int:
        return len(self.corpus.labels)

    def draw(self, chosen: Ints) -> tuple[Floats, Floats, Ints, Ints, Floats]:
        """Return the fields of a Batch."""
        rng, twice = self.rng, np.tile(chosen, 2)
        joints, labels = self.corpus.joints[twice], self.corpus.labels[twice]
        flipped = np.tile(rng.random(len(chosen)) < 0.5, 2)
        joints[flipped] = mirrored(joints[flipped])
        joints, duration_s = sensors.performed(
            joints, self.corpus.duration_s[twice], self.frames, rng
        )
        bearings = sensors.draw_bearings(len(twice), rng)
        if self.dims == 2:  # pictures from far apart have too little in common
            bearings = np.tile(bearings[: len(chosen)], 2) + normal(rng, 0.3, len(twice))
        seen = sensors.sensed(joints, bearings, _NEEDS_LEGS[labels], self.dims, rng)
        return seen, duration_s, labels, self.corpus.chores[twice], _own_view(joints[:, 2::4, 0])

    def batch(self, indices: Tensor) -> Batch:
        return Batch(*map(torch.from_numpy, self.draw(indices.numpy())))


def _own_view(joints: Floats) -> Floats:
    """Return (clips, frames, 39): each pose from between its shoulders, facing the same way."""
    poses = joints.reshape(-1, *joints.shape[2:])
    poses = (poses - middle(poses, SHOULDERS)[:, None]) @ rotations(-heading(poses), 0, 2)
    return poses.reshape(*joints.shape[:2], -1)


class FineTuning(nn.Module):
    """A cosine classifier, and three tasks that keep for `fit` what the classes do not need.

    They are to tell chores apart, to find a clip's other take, and to see the pose through noise.
    """

    def __init__(self, embedder: Embedder) -> None:
        super().__init__()
        # No task reads the early peaks, which come last: left free, they keep more detail.
        self.embedder, size = embedder, embedder.embedding_size - embedder.config.width
        self.to_point = nn.Linear(size, _POINT_SIZE, bias=False)
        self.centres = nn.Parameter(torch.randn(len(CLASSES), _POINT_SIZE) * 0.3)
        self.to_chore = nn.Linear(size, len(CHORES))
        self.to_instance = nn.Linear(size, 128)
        self.to_pose = nn.Linear(embedder.config.width, 3 * len(LAYOUT))

    def forward(self, batch: Batch, epoch: int) -> dict[str, Tensor]:
        encoder = cast(TemporalConvNet, self.embedder.encoders["joint"])
        features = encoder.features(self.embedder.normaliser(batch.joints))
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            terms = self._losses(*encoder.stages(features, batch.duration_s), batch)
        return {name: term.float() for name, term in terms.items()}

    def _losses(self, early: Tensor, late: Tensor, batch: Batch) -> dict[str, Tensor]:
        embeddings = pooled(early, late)[:, : self.to_point.in_features]
        thinned = functional.dropout(embeddings, 0.1)
        cosines = (
            functional.normalize(self.to_point(thinned)) @ functional.normalize(self.centres).T
        )
        logits = functional.pad(cosines, (0, 1), value=_OTHER_COSINE) * _SCALE
        known = batch.labels.where(batch.labels < len(CLASSES), NO_LABEL)

        instances = functional.normalize(self.to_instance(embeddings))
        similarity = (instances @ instances.T / _TEMPERATURE).fill_diagonal_(-1e4)
        twins = torch.arange(len(instances)).roll(len(instances) // 2)
        return {
            "classes": _cross_entropy(logits, batch.labels, smoothing=0.05),
            "ranking": 0.3 * _cross_entropy(logits[:, :-1], known),
            "chores": 0.5 * _cross_entropy(self.to_chore(thinned), batch.chores, smoothing=0.1),
            "contrast": 0.5 * _cross_entropy(similarity, twins),
            "pose": 10 * functional.smooth_l1_loss(self.to_pose(late), batch.true_poses, beta=0.05),
        }

    @torch.no_grad()
    def head(self, embeddings: Floats, labels: Ints) -> tuple[Floats, Head]:
        """Return the mean embedding and the head, from clips that training did not see."""
        projection = functional.pad(self.to_point.weight, (0, self.embedder.config.width)).T.numpy()
        centres = functional.normalize(self.centres).numpy()
        known = (labels != NO_LABEL) & (labels < len(CLASSES))
        weight = projection @ centres.T
        weight *= calibrated(embeddings[known] @ weight, labels[known])
        # The exported embedding is centred on its mean, which gives `fit` a place to look from.
        mean = embeddings.mean(axis=0)
        known_classes = Known(-mean, projection, None, centres)
        return mean, Head(
            weight,
            mean @ weight,
            known_classes,
            np.full(len(CLASSES), 1 - _KNOWN_COSINE[self.embedder.layout.dims], np.float32),
        )


def _cross_entropy(logits: Tensor, labels: Tensor, smoothing: float = 0) -> Tensor:
    """Return the mean over the labelled rows, of which a batch may have none."""
    total = functional.cross_entropy(
        logits, labels, ignore_index=NO_LABEL, reduction="sum", label_smoothing=smoothing
    )
    return total / (labels != NO_LABEL).sum().clamp(min=1)
