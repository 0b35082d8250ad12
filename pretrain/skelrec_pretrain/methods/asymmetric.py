"""Paper 1: contrast a strongly augmented query with a mildly augmented key, in several views."""

from itertools import permutations

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.augment.pipelines import branch, restyle
from skelrec_pretrain.config import AsymmetricConfig, View
from skelrec_pretrain.encoders import Encoder, build_encoder
from skelrec_pretrain.encoders.views import Views
from skelrec_pretrain.methods.moco import MoCo, nce, similarities
from skelrec_pretrain.training.batches import Batch

_HEAD_DEVIATION = 0.02  # CrosSCLR starts its head, like its encoder, from N(0, 0.02²)


class Asymmetric(nn.Module):
    """One MoCo per view. They learn apart at first, then mine each other's neighbours."""

    def __init__(self, config: AsymmetricConfig, layout: Layout, people: int) -> None:
        super().__init__()
        self.config, self.views = config, Views(layout)
        self.mocos = {
            view: MoCo(build_encoder(config, layout, people), config, _HEAD_DEVIATION)
            for view in config.views
        }
        for view, moco in self.mocos.items():
            self.add_module(view, moco)

    @property
    def encoders(self) -> dict[View, Encoder]:
        return {view: moco.query.encoder for view, moco in self.mocos.items()}

    def forward(self, batch: Batch, epoch: int) -> dict[str, Tensor]:
        """Return each view's loss; `epoch` counts from 1."""
        config, tau = self.config, self.config.temperature
        x_q = branch(restyle(batch.joints, config), config.query_augmentations, config)
        x_k = branch(restyle(batch.joints, config), config.key_augmentations, config)
        s = {}
        for view, moco in self.mocos.items():
            k = moco.keys(self.views(x_k, view))
            z = moco.query.project(moco.query(self.views(x_q, view)))
            s[view] = similarities(z, k, moco.enqueue(k))

        if epoch <= config.mining_after or len(s) == 1:
            return {view: nce((s[view] / tau).log_softmax(dim=1)) for view in s}
        mine = mining_loss if config.mining_form == "code" else printed_mining_loss
        weight = 1 / (len(s) - 1) if config.mining_form == "code" else 1
        return {
            f"{guide} to {learner}": weight * mine(s[learner], s[guide], tau)
            for learner, guide in permutations(s, 2)
        }


def mining_loss(learner: Tensor, guide: Tensor, tau: float) -> Tensor:
    """L(v→u) as CrosSCLR computes it, from each view's (N, 1 + K) similarities.

    The logits are [z·k; s^u; s^u·s^v] / τ. The positives are the first, and the guide's nearest
    neighbour j* in each of the two blocks.
    """
    s_u, s_v = learner[:, 1:], guide[:, 1:]
    nearest = s_v.argmax(dim=1, keepdim=True) + 1
    positives = torch.cat([torch.zeros_like(nearest), nearest, nearest + s_v.shape[1]], dim=1)
    log_p = (torch.cat([learner, s_u * s_v], dim=1) / tau).log_softmax(dim=1)
    return -log_p.gather(1, positives).mean()


def printed_mining_loss(learner: Tensor, guide: Tensor, tau: float) -> Tensor:
    """L(v→u) = −log((a + b_j*) / (a + Σ b_j)), a = exp(z·k/τ), b_j = exp(s^u_j·s^v_j/τ)."""
    nearest = guide[:, 1:].argmax(dim=1, keepdim=True) + 1
    positives = torch.cat([torch.zeros_like(nearest), nearest], dim=1)
    logits = torch.cat([learner[:, :1], learner[:, 1:] * guide[:, 1:]], dim=1) / tau
    return (logits.logsumexp(dim=1) - logits.gather(1, positives).logsumexp(dim=1)).mean()
