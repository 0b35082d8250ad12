"""Placing embeddings on a plane with t-SNE (van der Maaten and Hinton, 2008).

The runtime has no scikit-learn, and the exact form is quick enough for a thousand points.
"""

import numpy as np

from skelrec.base.arrays import Floats

_PERPLEXITY = 30
_STEPS, _EARLY_STEPS, _EXAGGERATION = 300, 80, 8


def tsne(embeddings: Floats) -> Floats:
    """Return (clips, 2) places within the unit square; clips at a small angle lie close."""
    count = len(embeddings)
    if count < 2:
        return np.full((count, 2), 0.5, np.float32)
    unit = embeddings / (np.linalg.norm(embeddings, axis=1, keepdims=True) + 1e-12)
    wanted = _affinities(_squared_distances(unit - unit.mean(axis=0)))
    places = np.random.default_rng(0).normal(0, 0.01, (count, 2)).astype(np.float32)
    velocity = np.zeros_like(places)
    for step in range(_STEPS):
        exaggeration = _EXAGGERATION if step < _EARLY_STEPS else 1
        closeness = 1 / (1 + _squared_distances(places))
        np.fill_diagonal(closeness, 0)
        pull = (exaggeration * wanted - closeness / closeness.sum()) * closeness
        gradient = pull.sum(axis=1, keepdims=True) * places - pull @ places
        velocity = 0.8 * velocity - count / exaggeration * gradient
        places += velocity
    places -= places.min(axis=0)
    return places / (places.max(axis=0) + 1e-12)


def _squared_distances(points: Floats) -> Floats:
    lengths = np.square(points).sum(axis=1)
    return np.maximum(lengths[:, None] + lengths - 2 * points @ points.T, 0)


def _affinities(distances: Floats) -> Floats:
    """Return symmetric neighbour probabilities, bisecting each row's width to one perplexity."""
    count = len(distances)
    entropy = np.log(np.clip(count / 6, 2, _PERPLEXITY))
    others = ~np.eye(count, dtype=bool)
    gaps = (distances - distances.min(axis=1, where=others, initial=4, keepdims=True)) * others
    log_sharpness = np.full((count, 1), 8, np.float32)
    for jump in 8 / 2 ** np.arange(12, dtype=np.float32):
        energy = np.minimum(gaps * np.exp(log_sharpness), 30)  # tinier weights are slow to multiply
        weights = np.exp(-energy) * others
        total = weights.sum(axis=1, keepdims=True)
        weights /= total
        too_wide = np.log(total) + (weights * energy).sum(axis=1, keepdims=True) > entropy
        log_sharpness += np.where(too_wide, jump, -jump)
    return (weights + weights.T) / (2 * count)
