"""Paper 2's trajectory-guided feature dropping (TGFD), and what its ablations put in its place.

Each maps features F, (N, T, width), to F' of the same shape.
"""

from torch import Tensor, nn

from skelrec_pretrain.augment.draws import highest
from skelrec_pretrain.config import TopomaskConfig


def build_dropping(config: TopomaskConfig, width: int) -> nn.Module | None:
    if not config.extreme or config.dropping == "none":
        return None
    if config.dropping == "dropout":
        return nn.Dropout(1 - config.keep)
    if config.dropping == "attention":
        return AttentionDropping(config.keep)
    return TrajectoryDropping(width, config.keep)


class TrajectoryDropping(nn.Module):
    """Drops the channels that two MLPs attend to most, then the frames that those light up."""

    def __init__(self, width: int, keep: float) -> None:
        super().__init__()
        self.keep = keep
        self.mlp_q, self.mlp_k = (
            nn.Sequential(nn.Linear(width, width // 2), nn.ReLU(), nn.Linear(width // 2, width))
            for _ in range(2)
        )

    def forward(self, features: Tensor) -> Tensor:
        g = features.detach().mean(dim=1, keepdim=True)
        e: Tensor = self.mlp_q(g) * self.mlp_k(g)
        a = e.softmax(dim=-1)
        channels, channel_gain = _kept(e, self.keep)
        frames, frame_gain = _kept((a * features.abs()).sum(dim=-1), self.keep)
        w = a * a.shape[-1]
        soft_channels = channels + (w - w.detach())  # the same values, with a gradient for the MLPs
        return features * soft_channels * frames[..., None] * (channel_gain * frame_gain)


class AttentionDropping(nn.Module):
    """Drops the channels and frames that stray furthest from the clip's mean feature."""

    def __init__(self, keep: float) -> None:
        super().__init__()
        self.keep = keep

    def forward(self, features: Tensor) -> Tensor:
        deviation = (features - features.mean(dim=(1, 2), keepdim=True)).square()
        channels, channel_gain = _kept(deviation.mean(dim=1, keepdim=True), self.keep)
        frames, frame_gain = _kept(deviation.mean(dim=2), self.keep)
        return features * channels * frames[..., None] * (channel_gain * frame_gain)


def _kept(scores: Tensor, keep: float) -> tuple[Tensor, float]:
    """A mask that is false on the highest scores of the last axis, and the gain that offsets it."""
    size = scores.shape[-1]
    dropped = min(size - 1, round((1 - keep) * size))
    return ~highest(scores, dropped), size / (size - dropped)
