"""Everything after the embedding in a fitted model, which `writer` turns into graph nodes."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Ints, Times

SHARPNESS = 5.0
BREVITY = 0.3


class Affine(NamedTuple):
    """A weight (inputs, outputs) and a bias (outputs,)."""

    weight: Floats
    bias: Floats

    def __call__(self, rows: Floats) -> Floats:
        return rows @ self.weight + self.bias

    def scaled(self, factor: float | Times) -> "Affine":
        factors = np.asarray(factor, np.float32)
        return Affine(self.weight * factors, self.bias * factors)


class Whitening(NamedTuple):
    """Mutes the orthonormal `directions` in which all motion varies most, each to its `gains`."""

    mean: Floats
    directions: Floats
    gains: Floats

    def muted(self, rows: Floats) -> Floats:
        return rows - (rows @ self.directions * (1 - self.gains)) @ self.directions.T

    def features(self, embeddings: Floats) -> Floats:
        """Return the whitened embeddings, scaled to unit length."""
        rows = self.muted(embeddings - self.mean)
        rows /= np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12
        return rows


@dataclass(frozen=True, eq=False)
class Head:
    """Three linear maps. With `x = whitening.features(embedding)`:

    scores        = softmax(ranking(embedding))
    familiarity   = sigmoid(SHARPNESS * (scores · clips(x) - 1))
    window_scores = clip(windows(x), 0, 1) * sqrt(scores) * min(duration_s / usual_s, 1) ** BREVITY

    `windows` has one more output than there are classes: the share of the window that any of them
    fills. It silences a base model's classes while one of the added ones is under way. `usual_s` is
    0 for a class that goes on for any time. `examples` are some embeddings, with their labels.
    """

    ranking: Affine
    whitening: Whitening
    clips: Affine
    windows: Affine
    usual_s: Floats
    examples: tuple[Floats, Ints]

    def window_scores(self, embeddings: Floats, duration_s: Floats) -> Floats:
        logits = self.ranking(embeddings)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        scores = self.windows(self.whitening.features(embeddings))[:, :-1].clip(0, 1)
        scores *= np.sqrt(odds / odds.sum(axis=1, keepdims=True))
        scores *= (duration_s[:, None] / np.maximum(self.usual_s, duration_s[:, None])) ** BREVITY
        return scores
