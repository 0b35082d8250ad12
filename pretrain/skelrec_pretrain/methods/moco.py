"""MoCo v2, shared by both methods: a query network, its slow copy and a queue of past keys."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec_pretrain.config import Config
from skelrec_pretrain.encoders import Encoder, frames_in_groups
from skelrec_pretrain.training import distributed


class Network(nn.Module):
    """An encoder and its projection head."""

    def __init__(self, encoder: Encoder, config: Config) -> None:
        super().__init__()
        self.encoder, self.norm_groups = encoder, config.norm_groups
        width = encoder.width
        self.head = nn.Sequential(
            nn.Linear(width, width), nn.ReLU(), nn.Linear(width, config.projection_size)
        )
        if config.head_norm:
            self.head.insert(1, nn.BatchNorm1d(width))
            self.head.append(nn.BatchNorm1d(config.projection_size, affine=False))

    def forward(self, *batches: Tensor) -> Tensor:
        """F, (all clips, T', width), of equal batches; no two share batch-norm statistics."""
        return frames_in_groups(self.encoder, torch.cat(batches), len(batches) * self.norm_groups)

    def project(self, frames: Tensor) -> Tensor:
        """z = head(mean_t F), of unit length."""
        return functional.normalize(self.head(frames.mean(dim=1)).float(), dim=1)


class MoCo(nn.Module):
    """With a `head_deviation`, the head starts with normal weights and biases of zero."""

    def __init__(self, encoder: Encoder, config: Config, head_deviation: float = 0) -> None:
        super().__init__()
        self.momentum = config.key_momentum
        self.query = Network(encoder, config)
        for layer in self.query.head:
            if head_deviation and isinstance(layer, nn.Linear):
                nn.init.normal_(layer.weight, std=head_deviation)
                nn.init.zeros_(layer.bias)
        self.key = deepcopy(self.query).requires_grad_(False)
        # Not a buffer, which DistributedDataParallel would broadcast at every step.
        keys = functional.normalize(torch.randn(config.queue_size, config.projection_size), dim=1)
        self.queue = nn.Parameter(keys, requires_grad=False)
        if config.compile:
            self.query.compile()
            self.key.compile()

    @torch.no_grad()
    def keys(self, x: Tensor) -> Tensor:
        """Move the key network towards the query network, then return k, (N, D).

        Clips are shuffled over all processes and norm groups, so that a key and its query are
        normalised by different clips' statistics, which would otherwise give the pair away.
        """
        torch._foreach_lerp_(
            list(self.key.parameters()), list(self.query.parameters()), 1 - self.momentum
        )
        everyone = distributed.gathered(x)
        order = distributed.from_first(torch.rand(len(everyone), device=x.device).argsort())
        shuffled = self.key.project(self.key(everyone[distributed.own_share(order)]))
        return distributed.gathered(shuffled)[distributed.own_share(order.argsort())]

    @torch.no_grad()
    def enqueue(self, k: Tensor) -> Tensor:
        """Put every process's keys at the front; return the queue as it was, (K, D)."""
        negatives = self.queue.clone()
        self.queue.copy_(torch.cat([distributed.gathered(k), negatives])[: len(negatives)])
        return negatives


def start_from(objective: nn.Module, weights: dict[str, Tensor]) -> None:
    """Give every query and key encoder of an objective these weights."""
    for network in objective.modules():
        if isinstance(network, Network):
            network.encoder.load_state_dict(weights)


def similarities(z: Tensor, k: Tensor, queue: Tensor) -> Tensor:
    """[z·k, z·m_1, ..., z·m_K], (N, 1 + K), in full precision."""
    with torch.autocast("cuda", enabled=False):
        return torch.cat([(z * k).sum(dim=1, keepdim=True), z @ queue.T], dim=1)


def log_probabilities(z: Tensor, k: Tensor, queue: Tensor, tau: float) -> Tensor:
    """log softmax([z·k, z·m_1, ..., z·m_K] / τ), (N, 1 + K)."""
    return similarities(z / tau, k, queue).log_softmax(dim=1)


def nce(log_p: Tensor) -> Tensor:
    """NCE = batch mean of −log P(the positive key)."""
    return -log_p[:, 0].mean()
