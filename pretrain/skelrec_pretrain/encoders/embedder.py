"""Raw joints to an embedding: the part of a run that probes use and `export` writes out."""

import hashlib
from typing import cast

import numpy as np
import torch
from torch import Tensor, nn

from skelrec.base.arrays import Floats
from skelrec.base.parallel import Progress, silent
from skelrec.layouts import Layout
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.config import Config
from skelrec_pretrain.encoders import Encoder, build_encoder
from skelrec_pretrain.encoders.normalise import build_normaliser
from skelrec_pretrain.encoders.views import Views

_BATCH_SIZE = 64


class Embedder(nn.Module):
    """Normalises, derives each view, encodes it, and joins the results in `config.views` order.

    With a `hidden_size`, the hidden layer of an MLP classifier follows, so that what remains of
    any classifier is linear.
    """

    def __init__(self, config: Config, layout: Layout, people: int, hidden_size: int = 0) -> None:
        super().__init__()
        self.config, self.layout, self.people, self.frames = config, layout, people, config.frames
        self.normaliser = build_normaliser(config.normalisation, layout)
        self.views = Views(layout)
        encoders = {view: build_encoder(config, layout, people) for view in config.views}
        self.encoders = nn.ModuleDict({str(view): encoders[view] for view in encoders})
        size = sum(encoder.embedding_size for encoder in encoders.values())
        self.hidden = (
            nn.Sequential(nn.Linear(size, hidden_size), nn.ReLU()) if hidden_size else nn.Identity()
        )
        self.embedding_size = hidden_size or size

    def forward(self, joints: Tensor, duration_s: Tensor) -> Tensor:
        """Return (batch, embedding_size).

        Args:
            joints: (batch, frames, people, joints, dims), resampled, in any unit, NaN if missing.
            duration_s: (batch,).
        """
        return self.embed_normalised(self.normaliser(joints), duration_s)

    def embed_normalised(self, x: Tensor, duration_s: Tensor) -> Tensor:
        embeddings = [
            cast(Encoder, self.encoders[view]).embed(self.views(x, view), duration_s)
            for view in self.config.views
        ]
        return self.hidden(torch.cat(embeddings, dim=1))

    def encoder_digest(self) -> str:
        """A short digest of the encoders' weights."""
        digest = hashlib.blake2b(digest_size=8)
        for weight in self.encoders.state_dict().values():
            digest.update(weight.cpu().numpy().tobytes())
        return digest.hexdigest()

    @torch.no_grad()
    def embed_clips(
        self, clips: ClipSet, hidden_joints: tuple[int, ...] = (), progress: Progress = silent
    ) -> Floats:
        """Return (clips, embedding_size) in evaluation mode, with the given joints made missing."""
        self.eval()
        device = next(self.parameters()).device
        embeddings = np.empty((len(clips), self.embedding_size), np.float32)
        for start in range(0, len(clips), _BATCH_SIZE):
            stop = min(start + _BATCH_SIZE, len(clips))
            joints, duration_s = clips.select(np.arange(start, stop)).resampled(self.frames)
            joints[:, :, :, list(hidden_joints)] = np.nan
            inputs = (torch.from_numpy(array).to(device) for array in (joints, duration_s))
            # cuDNN's default TF32 would make these differ from the exported model's.
            with torch.backends.cudnn.flags(enabled=True, allow_tf32=False):
                embeddings[start:stop] = self(*inputs).cpu().numpy()
            progress(stop, len(clips), "embedding")
        return embeddings
