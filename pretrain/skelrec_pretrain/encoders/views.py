"""The joint, motion and bone views of normalised clips."""

import torch
from torch import Tensor, nn

from skelrec.layouts import Layout
from skelrec_pretrain.config import View


class Views(nn.Module):
    """Derives one view from (batch, frames, people, joints, dims), keeping that shape."""

    parents: Tensor

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        self.register_buffer("parents", torch.tensor(layout.parents), persistent=False)

    def forward(self, x: Tensor, view: View) -> Tensor:
        if view == "motion":
            return torch.cat([x[:, 1:], x[:, -1:]], dim=1) - x
        if view == "bone":
            return x - x.index_select(3, self.parents)
        return x
