"""Solving a linear head on frozen embeddings, calibrating it, and setting *unknown*."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.arrays import Floats, Ints

Linear = tuple[Floats, Floats]
"""A weight (embedding, classes) and a bias (classes,)."""

_FOLDS = 5


@dataclass(frozen=True, eq=False)
class Head:
    """Everything after the embedding e, which `model_writer` turns into graph nodes.

        scores      = softmax(e @ weight + bias)
        distance    = 1 - the greatest cosine between (e @ projection) and a row of centres
        familiarity = sigmoid(sharpness * log(limit / distance))
    """

    weight: Floats
    bias: Floats
    centres: Floats
    limit: float
    sharpness: float
    projection: Floats | None = None


def solve_linear(embeddings: Floats, labels: Ints, classes: int | None = None) -> Linear:
    """Return the linear discriminant, with a covariance shrunk as far as the data is scarce."""
    classes = classes or int(labels.max()) + 1
    members = np.eye(classes, dtype=np.float32)[labels]
    counts = members.sum(axis=0)
    centre = embeddings.mean(axis=0)
    spread = embeddings.std(axis=0)
    spread += 0.1 * spread.mean() + 1e-12
    scaled = (embeddings - centre) / spread
    means = members.T @ scaled / np.maximum(counts, 1)[:, None]
    scaled -= means[labels]
    scatter = (scaled.T @ scaled).astype(np.float64) / len(scaled)
    size = len(scatter)
    ridge = min(1.0, 0.05 * size / len(scaled)) * (np.trace(scatter) / size + 1e-3)
    weight = np.linalg.solve(scatter + ridge * np.eye(size), means.T)
    bias = np.where(counts > 0, -0.5 * (means.T * weight).sum(axis=0), -1e6)
    weight /= spread[:, None]
    return weight.astype(np.float32), (bias - centre @ weight).astype(np.float32)


def fit_head(
    embeddings: Floats,
    labels: Ints,
    linear: Linear | None = None,
    groups: NDArray[Any] | None = None,
) -> Head:
    """Return a calibrated head; a `linear` one that is given keeps its ranking of the classes."""
    weight, bias = linear or solve_linear(embeddings, labels)
    unit = embeddings / np.linalg.norm(embeddings, axis=1, keepdims=True)
    centres = np.stack([unit[labels == label].mean(axis=0) for label in np.unique(labels)])
    centres /= np.linalg.norm(centres, axis=1, keepdims=True)
    limit = float(np.quantile(1 - (unit @ centres.T).max(axis=1), 0.98)) * 1.5 + 1e-6
    return Head(weight, bias, centres, limit, 4.0)


def calibrated(logits: Floats, labels: Ints) -> float:
    """Return the factor on held-out logits whose softmax is neither too sure nor too shy."""
    logits = logits - logits.max(axis=1, keepdims=True)
    usable = logits > -1e5  # a class that a fold lacked
    spread = float(logits[usable].std()) + 1e-9
    right = logits[np.arange(len(labels)), labels]
    # One doubtful clip is added, so that a flawless small set does not make every score 1.
    runner_up = np.sort(logits, axis=1)[:, -min(2, logits.shape[1])]
    target = (right[right > -1e5].sum() + np.median(runner_up)) / len(labels)
    factors = np.geomspace(0.1, 300, 120) / spread
    losses = [np.log(np.exp(logits * f).sum(axis=1)).mean() - f * target for f in factors]
    return float(factors[np.argmin(losses)])
