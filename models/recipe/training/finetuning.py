"""Teaching an encoder the classes, where they start and end, and how any two windows differ."""

from typing import cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from recipe.classes import BACKGROUND, CLASSES, ONGOING
from recipe.editing import LAYOUT
from recipe.performer import PSEUDO_CLASSES
from recipe.takes import NO_LABEL
from recipe.training.targets import by_label
from recipe.training.windows import Batch
from skelrec.model.info import POSTURES
from skelrec_pretrain.encoders.embedder import Embedder
from skelrec_pretrain.encoders.tcn import TemporalConvNet, pooled
from skelrec_pretrain.training.loop import HAS_BFLOAT16

SCALE = 14.0  # from a cosine to a logit
_POINT_SIZE = 48
_OTHER_COSINE = 0.5  # "none of them" competes as a class that is always this near
_TEMPERATURE = 0.15


class Heads(nn.Module):
    """What a shipped model adds to its encoder."""

    def __init__(self, size: int, width: int) -> None:
        super().__init__()
        self.to_points = nn.Linear(size, 2 * _POINT_SIZE)
        self.centres = nn.Parameter(torch.randn(len(CLASSES), _POINT_SIZE) * 0.3)
        self.to_windows = nn.Linear(2 * _POINT_SIZE, len(CLASSES))
        self.to_posture = nn.Linear(width, len(POSTURES))
        nn.init.constant_(self.to_windows.bias, -4.5)  # most windows are no given class

    def forward(self, embeddings: Tensor, late: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Return a clip's cosine to each class, and the logits of window scores and posture."""
        point, hidden = self.to_points(embeddings).chunk(2, dim=1)
        cosines = functional.normalize(point) @ functional.normalize(self.centres).T
        windows = self.to_windows(torch.cat([point, hidden.relu()], 1))
        return cosines, windows, self.to_posture(late[:, -1])


class FineTuning(nn.Module):
    """The heads' three tasks, and three more that keep for `fit` what the classes do not need.

    Those are to find whole gestures of hundreds of made-up classes with a linear head, as `fit`
    will; to find a window's other take; and to see the pose through the noise.
    """

    def __init__(self, embedder: Embedder, contrast: float) -> None:
        super().__init__()
        # No task reads the early peaks, which come last: left free, they keep more detail.
        width = embedder.config.width
        self.embedder, self.size, self.contrast = (
            embedder,
            embedder.embedding_size - width,
            contrast,
        )
        self.heads = Heads(self.size, width)
        self.to_pseudo_class = nn.Linear(self.size, PSEUDO_CLASSES + 1)
        self.to_instance = nn.Linear(self.size, 128)
        self.to_pose = nn.Linear(width, 3 * len(LAYOUT))

    def forward(self, batch: Batch, epoch: int) -> dict[str, Tensor]:
        encoder = cast(TemporalConvNet, self.embedder.encoders["joint"])
        features = encoder.features(self.embedder.normaliser(batch.joints)).clamp(-50, 50)
        with torch.autocast(features.device.type, torch.bfloat16, features.is_cuda or HAS_BFLOAT16):
            terms = self._losses(*encoder.stages(features, batch.duration_s), batch)
        return {name: term.float() for name, term in terms.items()}

    def _losses(self, early: Tensor, late: Tensor, batch: Batch) -> dict[str, Tensor]:
        targets = batch.targets
        embeddings = pooled(early, late)[:, : self.size]
        thinned = functional.dropout(embeddings, 0.1)
        cosines, windows, postures = self.heads(thinned, late)
        logits = functional.pad(cosines, (0, 1), value=_OTHER_COSINE) * SCALE
        known = targets.label.where(targets.label < len(CLASSES), NO_LABEL)
        misses = functional.binary_cross_entropy_with_logits(
            windows.float(), targets.window_scores, reduction="none"
        )
        weights = targets.sure * torch.where(batch.true_clock, 1, 0.3)

        # The last pseudo-class stands for a window that is not one whole gesture.
        log_p = self.to_pseudo_class(thinned).float().log_softmax(1)
        own = log_p.gather(1, targets.pseudo_class.clamp(min=0)[:, None])[:, 0]
        pseudo = -log_p[:, -1].lerp(own, targets.pseudo_score)
        return {
            "classes": 1.5 * _cross_entropy(logits, targets.label, smoothing=0.05),
            "ranking": 0.3 * _cross_entropy(logits[:, :-1], known),
            "windows": 1.5 * _mean(misses.sum(1), weights),
            "posture": 0.3 * _cross_entropy(postures, targets.posture, smoothing=0.02),
            "pseudo-classes": 0.6 * _mean(pseudo, targets.pseudo_class != NO_LABEL),
            "contrast": self.contrast * self._contrast(embeddings, batch),
            "pose": 10 * functional.smooth_l1_loss(self.to_pose(late), batch.true_poses, beta=0.05),
        }

    def _contrast(self, embeddings: Tensor, batch: Batch) -> Tensor:
        """Find each window's other take, also among other cuts of the same scene."""
        count, label = len(embeddings), batch.targets.label
        instances = functional.normalize(self.to_instance(embeddings))
        rows = torch.arange(count, device=embeddings.device)
        twins = rows.roll(count // 2)
        # Two cuts of a scene are rivals unless they nearly coincide, or show one ongoing class.
        first, last = batch.bounds.unbind(1)
        shared = last[:, None].minimum(last) - first[:, None].maximum(first)
        spanned = last[:, None].maximum(last) - first[:, None].minimum(first)
        goes_on = by_label([name in ONGOING + BACKGROUND for name in CLASSES], label) > 0
        similar = (shared >= 0.75 * spanned) | (goes_on & (label[:, None] == label))
        same_scene = (rows[:, None] - rows) % (count // 4) == 0
        alike = same_scene & similar & (twins[:, None] != rows)
        similarity = (instances @ instances.T / _TEMPERATURE).masked_fill(alike, -1e4)
        return functional.cross_entropy(similarity, twins)


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / weights.sum().clamp(min=1)


def _cross_entropy(logits: Tensor, labels: Tensor, smoothing: float = 0) -> Tensor:
    """Return the mean over the labelled rows, of which a batch may have none."""
    log_p = logits.float().log_softmax(1)
    own = log_p.gather(1, labels.clamp(min=0)[:, None])[:, 0]
    return _mean(-own.lerp(log_p.mean(1), smoothing), labels != NO_LABEL)
