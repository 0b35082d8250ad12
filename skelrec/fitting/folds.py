"""Folds for cross-validation that split neither a clip's duplicates nor a person."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import Floats, Ints

FOLDS = 5
_NEIGHBOURS = 8
_SAME = 0.02  # of the embeddings' spread: a clip saved twice, perhaps with other rounding


def assign_folds(embeddings: Floats, labels: Ints, people: NDArray[Any] | None = None) -> Ints:
    """Return each clip's fold. With fewer than two people, clips are dealt out class by class."""
    groups = np.arange(len(labels))
    if people is not None and len(set(people.tolist())) > 1:
        groups = np.unique(people, return_inverse=True)[1]
    for one, other in duplicate_pairs(embeddings):
        groups[groups == groups[other]] = groups[one]
    _, first, members = np.unique(groups, return_index=True, return_inverse=True)
    turns = np.empty(len(first), np.int64)
    turns[np.argsort(labels[first], kind="stable")] = np.arange(len(first))
    return turns[members] % FOLDS


def duplicate_pairs(embeddings: Floats) -> list[tuple[int, int]]:
    """Return pairs of clips that are the same: sorted along any line, they lie side by side."""
    line = np.random.default_rng(0).standard_normal(embeddings.shape[1:], np.float32)
    order = np.argsort(embeddings @ line)
    ordered = embeddings[order]
    least = _SAME * np.sqrt(embeddings.var(axis=0).sum())
    pairs: list[tuple[int, int]] = []
    for reach in range(1, _NEIGHBOURS + 1):
        close = np.flatnonzero(np.linalg.norm(ordered[reach:] - ordered[:-reach], axis=1) <= least)
        pairs += zip(order[close].tolist(), order[close + reach].tolist(), strict=True)
    return pairs
