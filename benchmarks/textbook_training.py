"""A training step of each `paper` preset written the usual way, in eager torch.

The networks are the textbook ones, every pass is its own call, and the clips come augmented from
a DataLoader. The loss formulas are skelrec's own, so both sides do the same work.
"""

from collections.abc import Sequence
from copy import deepcopy
from itertools import permutations

import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec.layouts import Layout
from skelrec_pretrain.augment.masking import part_matrix
from skelrec_pretrain.augment.mixing import mix
from skelrec_pretrain.config import AsymmetricConfig, TopomaskConfig
from skelrec_pretrain.encoders.views import Views
from skelrec_pretrain.methods.asymmetric import mining_loss
from skelrec_pretrain.methods.dropping import TrajectoryDropping
from skelrec_pretrain.methods.moco import log_probabilities, nce, similarities
from skelrec_pretrain.methods.topomask import divergence, masked_error, mixed_key
from textbook import TextbookBiGRU, TextbookSTGCN

TAU = 0.07


class TextbookMoCo(nn.Module):
    queue: Tensor

    def __init__(self, encoder: nn.Module, width: int, queue_size: int) -> None:
        super().__init__()
        self.head = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, 128))
        self.query = nn.Sequential(encoder, self.head)
        self.key = deepcopy(self.query).requires_grad_(False)
        self.register_buffer("queue", functional.normalize(torch.randn(queue_size, 128)))

    @torch.no_grad()
    def keys(self, x: Tensor) -> tuple[Tensor, Tensor]:
        """Return the keys and the queue as it was before they joined it."""
        for key, query in zip(self.key.parameters(), self.query.parameters(), strict=True):
            key.copy_(0.999 * key + 0.001 * query)
        k, queue = functional.normalize(self.key(x).float()), self.queue
        self.queue = torch.cat([k, queue[: -len(k)]])
        return k, queue


class TextbookAsymmetric(nn.Module):
    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.config, self.views = AsymmetricConfig(), Views(layout)
        self.each = [
            TextbookMoCo(TextbookSTGCN(layout), 256, self.config.queue_size) for _ in range(3)
        ]
        self.mocos = nn.ModuleList(self.each)

    def forward(self, batch: Sequence[Tensor]) -> Tensor:
        """The loss of the second half of a run, with cross-view mining."""
        x_q, x_k = batch
        s = []
        for view, moco in zip(self.config.views, self.each, strict=True):
            z = functional.normalize(moco.query(self.views(x_q, view)).float())
            s.append(similarities(z, *moco.keys(self.views(x_k, view))))
        return torch.stack([mining_loss(u, v, TAU) for u, v in permutations(s, 2)]).sum() / 2


class TextbookTopomask(nn.Module):
    parts: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.encoder = TextbookBiGRU(layout)
        self.moco = TextbookMoCo(self.encoder, 1024, TopomaskConfig().queue_size)
        self.entry = nn.Sequential(
            nn.Linear(1024, 512), nn.BatchNorm1d(512), nn.ReLU(), nn.Linear(512, 512)
        )
        self.gru = nn.GRU(512, 512, 2, batch_first=True)
        self.exit = nn.Linear(512, 2 * len(layout) * 3)
        self.dropping = TrajectoryDropping(1024, 0.7)
        self.register_buffer("parts", part_matrix(layout))

    def decode(self, features: Tensor) -> Tensor:
        h = self.entry(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        return self.exit(self.gru(h)[0]).unflatten(2, (2, -1, 3))

    def forward(self, batch: Sequence[Tensor]) -> Tensor:
        x_q, x_k, x_r, hidden, x_ext = batch
        k, queue = self.moco.keys(x_k)

        def log_p(features: Tensor, key: Tensor = k) -> Tensor:
            z = functional.normalize(self.moco.head(features.mean(dim=1)).float())
            return log_probabilities(z, key, queue, TAU)

        frames = self.encoder.frames
        x_mix, partner, share = mix(x_q, self.parts)
        masked, extreme = frames(x_r * (1 - hidden)), frames(x_ext)
        x_fill = x_r * (1 - hidden) + self.decode(masked.detach()) * hidden
        query, others = log_p(frames(x_q)), [log_p(extreme), log_p(self.dropping(extreme))]
        mixed = log_p(frames(x_mix), mixed_key(k, partner, share))
        contrast = sum(map(nce, [query, mixed, log_p(masked), log_p(frames(x_fill)), *others]))
        reconstruction = masked_error(self.decode(masked), x_r, hidden)
        return contrast + 0.3 * divergence(query, others) + 30 * reconstruction
