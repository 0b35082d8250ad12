"""Paper 2: predict masked body parts, and contrast local, mixed, masked and extreme views."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from skelrec.layouts import Layout
from skelrec_pretrain.augment import pipelines
from skelrec_pretrain.augment.masking import draw_hidden, part_matrix
from skelrec_pretrain.augment.mixing import mix
from skelrec_pretrain.augment.spatial import shear
from skelrec_pretrain.augment.temporal import crop_resize
from skelrec_pretrain.config import TopomaskConfig, View
from skelrec_pretrain.encoders import Encoder, build_encoder
from skelrec_pretrain.encoders.gru import xavier_gru
from skelrec_pretrain.encoders.recurrence import run_gru
from skelrec_pretrain.methods.dropping import build_dropping
from skelrec_pretrain.methods.moco import MoCo, log_probabilities, nce
from skelrec_pretrain.training.batches import Batch


class Topomask(nn.Module):
    parts: Tensor
    mirror: Tensor

    def __init__(self, config: TopomaskConfig, layout: Layout, people: int) -> None:
        super().__init__()
        self.config = config
        encoder = build_encoder(config, layout, people)
        self.moco = MoCo(encoder, config)
        self.decoder = Decoder(
            encoder.width, (people, len(layout.joint_names), layout.dims), config
        )
        self.dropping = build_dropping(config, encoder.width)
        self.register_buffer("parts", part_matrix(layout), persistent=False)
        self.register_buffer("mirror", torch.tensor(layout.mirror), persistent=False)

    @property
    def encoders(self) -> dict[View, Encoder]:
        return {"joint": self.moco.query.encoder}

    def forward(self, batch: Batch, epoch: int) -> dict[str, Tensor]:
        """Return the weighted terms of L = L_con + 0.3·L_div + 30·L_rec."""
        config, query = self.config, self.moco.query
        x_r = shear(self._cropped(batch), config.local_shear)
        hidden = draw_hidden(x_r, self.parts, config)
        x = {"query": self._augmented(batch), "masked": x_r.masked_fill(hidden, 0)}
        k = self.moco.keys(self._augmented(batch))
        positives = {}
        if config.mixing:
            x["mixed"], partner, share = mix(x["query"], self.parts)
            positives["mixed"] = mixed_key(k, partner, share)
        if config.extreme:
            x["extreme"] = pipelines.extreme(self._cropped(batch), self.mirror, config)

        features = dict(zip(x, query(*x.values()).chunk(len(x)), strict=True))
        predicted = self.decoder(features["masked"])
        filling = self.decoder(features["masked"].detach())
        features["filled"] = query(torch.where(hidden, filling, x_r))
        if self.dropping is not None:
            features["dropped"] = self.dropping(features["extreme"])

        queue = self.moco.enqueue(k)
        log_p = {
            name: log_probabilities(
                query.project(frames), positives.get(name, k), queue, config.temperature
            )
            for name, frames in features.items()
        }
        terms = {
            "contrast": config.contrast_weight * torch.stack([*map(nce, log_p.values())]).sum(),
            "reconstruction": config.reconstruction_weight * masked_error(predicted, x_r, hidden),
        }
        if config.extreme:
            others = [log_p[name] for name in ("extreme", "dropped") if name in log_p]
            terms["divergence"] = config.divergence_weight * divergence(log_p["query"], others)
        return terms

    def _cropped(self, batch: Batch) -> Tensor:
        config = self.config
        x = crop_resize(
            batch.joints, batch.lengths, config.frames, config.crop_share, config.crop_floor
        )
        return pipelines.restyle(x, config)

    def _augmented(self, batch: Batch) -> Tensor:
        if self.config.base_augmentation == "extreme":
            return pipelines.extreme(self._cropped(batch), self.mirror, self.config)
        return pipelines.local(self._cropped(batch), self.config)


class Decoder(nn.Module):
    """Features, (N, T', width), to a clip, (N, T, people, joints, dims)."""

    def __init__(self, width: int, pose: tuple[int, int, int], config: TopomaskConfig) -> None:
        super().__init__()
        self.frames, self.pose = config.frames, pose
        size = config.decoder_width
        self.entry = nn.Sequential(
            nn.Linear(width, size), nn.BatchNorm1d(size), nn.ReLU(), nn.Linear(size, size)
        )
        self.gru = xavier_gru(size, size, config.decoder_layers, bidirectional=False)
        self.exit = nn.Linear(size, pose[0] * pose[1] * pose[2])

    def forward(self, features: Tensor) -> Tensor:
        h = self.entry(features.flatten(0, 1)).unflatten(0, features.shape[:2])
        if h.shape[1] != self.frames:  # a strided encoder: repeat its frames
            nearest = torch.arange(self.frames, device=h.device) * h.shape[1] // self.frames
            h = h.index_select(1, nearest)
        clip: Tensor = self.exit(run_gru(self.gru, h)).float().unflatten(2, self.pose)
        return clip


def mixed_key(k: Tensor, partner: Tensor, share: Tensor) -> Tensor:
    """k_mix = normalise((1 − λ)·k + λ·k_partner)."""
    return functional.normalize(k.lerp(k[partner], share), dim=1)


def masked_error(predicted: Tensor, x: Tensor, hidden: Tensor) -> Tensor:
    """L_rec = Σ (1 − M) ⊙ (x̂ − x)² / Σ (1 − M), counting coordinates."""
    return ((predicted - x).square() * hidden).sum() / (hidden.sum() * x.shape[-1]).clamp(min=1)


def divergence(log_p_query: Tensor, others: list[Tensor]) -> Tensor:
    """L_div = the mean over the other views of KL(sg P(z_q) ‖ P(z))."""
    target = log_p_query.detach()
    return (target.exp() * (target - torch.stack(others).mean(dim=0))).sum(dim=1).mean()
