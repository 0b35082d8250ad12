"""Linear heads that are solved exactly: a discriminant, and ridge regression.

Both need only sums of products, which add up over folds. So every row is multiplied out once, and
a head without one fold costs a single solve.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.model.head import Affine, Whitening

Linear = tuple[Floats, Floats]
"""A weight (embedding, classes) and a bias (classes,)."""

_MOST_SHRINKAGE = 1.0  # times the mean variance within a class
_DIRECTIONS = 96
_WHITENING_FLOOR = 2.0  # times the mean variance


class HeldOut(NamedTuple):
    """Each clip's scores from a head that saw neither it nor its fold.

    `tested` is False where that left its class without clips; its scores mean nothing there.
    """

    scores: Floats
    tested: Mask


def solve_linear(embeddings: Floats, labels: Ints, classes: int | None = None) -> Affine:
    """Return the linear discriminant, with a covariance shrunk as far as the data is scarce."""
    return _discriminant(
        _Moments.of(embeddings, labels, classes or int(labels.max()) + 1), len(labels)
    )


def ranking_of(
    embeddings: Floats, labels: Ints, folds: Ints, classes: int, given: Linear | None = None
) -> tuple[Affine, HeldOut, dict[int, Affine]]:
    """Return calibrated logits for (clips, versions, embedding), of which version 0 is the clip.

    A `given` head keeps its order of the classes, and is only calibrated. The last result
    holds the logits as they were learned without each fold.
    """
    clips, versions, size = embeddings.shape
    centre, masks = embeddings[:, 0].mean(axis=0), [folds == fold for fold in np.unique(folds)]
    parts = [
        _Moments.of(
            embeddings[mask].reshape(-1, size), labels[mask].repeat(versions), classes, centre
        )
        for mask in masks
    ]
    weight, bias = given or _discriminant(_Moments.total(parts), clips)
    logits, tested = embeddings[:, 0] @ weight + bias, np.zeros(clips, bool)
    by_fold = {}
    for index, mask in enumerate(masks if len(masks) > 1 else []):
        rest = _Moments.total(parts[:index] + parts[index + 1 :])
        if (chosen := mask & (rest.counts[labels] > 0)).any():
            linear = Affine(*(given or _discriminant(rest, int((~mask).sum()))))
            by_fold[int(folds[mask][0])], logits[chosen] = linear, linear(embeddings[chosen, 0])
            tested |= chosen
    counted = tested if tested.any() else ~tested
    factor = calibrated(logits[counted], labels[counted])
    scores = np.exp((logits - logits.max(axis=1, keepdims=True)) * factor)
    scores /= scores.sum(axis=1, keepdims=True)
    # An absent class has a bias of minus infinity, which a model file must not hold.
    whole = Affine(weight * factor, np.maximum(bias * factor, -1e30))
    return (
        whole,
        HeldOut(scores, tested),
        {fold: one.scaled(factor) for fold, one in by_fold.items()},
    )


def whitening_of(embeddings: Floats) -> Whitening:
    """Return the whitening of the covariance's leading directions, by subspace iteration."""
    mean = embeddings.mean(axis=0)
    rows = embeddings - mean
    directions = np.random.default_rng(0).standard_normal((len(mean), _DIRECTIONS), np.float32)
    for _ in range(3):
        directions = np.linalg.qr(rows.T @ (rows @ directions))[0]
    along = rows @ directions
    variances, turn = np.linalg.eigh(along.T @ along / len(rows))
    floor = _WHITENING_FLOOR * rows.var(axis=0).mean() + 1e-30
    return Whitening(mean, directions @ turn, np.sqrt(floor / (np.abs(variances) + floor)))


class Ridge:
    """Ridge regression with a bias. Rows of fold -1 are never held out."""

    def __init__(self, penalty: float) -> None:
        self._penalty = penalty
        self._sums: dict[int, Floats] = {}

    def add(
        self, features: Floats, targets: Floats, folds: Ints | int = -1, weight: float = 1
    ) -> None:
        if not weight:
            return
        rows = np.column_stack([features, np.ones(len(features), np.float32)])
        folds = np.broadcast_to(folds, len(rows))
        for fold in np.unique(folds).tolist():
            own = rows[folds == fold] * weight**0.5
            size = rows.shape[1]
            sums = self._sums.setdefault(
                fold, np.zeros((size, size + targets.shape[1]), np.float32)
            )
            sums[:, :size] += own.T @ own
            sums[:, size:] += own.T @ targets[folds == fold] * weight**0.5

    def solved(self, without: int | None = None) -> Affine:
        sums = sum(part for fold, part in self._sums.items() if fold != without)
        assert isinstance(sums, np.ndarray)
        size = len(sums)
        sums[range(size), range(size)] += self._penalty
        solution = np.linalg.solve(sums[:, :size], sums[:, size:])
        return Affine(solution[:-1], solution[-1])

    def by_fold(self) -> Iterator[tuple[int, Affine]]:
        """Yield each fold with the solution that has not seen it."""
        return ((fold, self.solved(fold)) for fold in sorted(self._sums) if fold >= 0)


def calibrated(logits: Floats, labels: Ints) -> float:
    """Return the factor on held-out logits that calibrates their softmax: temperature scaling."""
    gaps = (logits - logits.max(axis=1, keepdims=True)).astype(np.float64)
    runner_up = np.sort(gaps, axis=1)[:, -min(2, gaps.shape[1])]
    rivals = runner_up[np.isfinite(runner_up)]
    usual_lead = -float(np.median(rivals)) if len(rivals) else 0.0
    if usual_lead <= 0:
        return 1.0
    # One typical mistake is added, so that a flawless small set does not make every score 1; and a
    # mislabelled clip counts as no more than a typical mistake.
    right = np.maximum(gaps[np.arange(len(labels)), labels], -usual_lead)
    target = (right.sum() - 0.5 * usual_lead) / len(labels)
    factors = np.geomspace(0.3, 30, 60) / usual_lead
    losses = [np.log(np.exp(gaps * one).sum(axis=1)).mean() - one * target for one in factors]
    return float(factors[np.argmin(losses)])


class _Moments(NamedTuple):
    """Sums about `centre`."""

    centre: Floats
    counts: Floats  # (classes,)
    sums: Floats  # (classes, size)
    squares: Floats  # (size, size)

    @classmethod
    def of(
        cls, rows: Floats, labels: Ints, classes: int, centre: Floats | None = None
    ) -> "_Moments":
        centre = rows.mean(axis=0) if centre is None else centre
        members, rows = np.eye(classes, dtype=np.float32)[labels], rows - centre
        return cls(centre, members.sum(axis=0), members.T @ rows, rows.T @ rows)

    @classmethod
    def total(cls, parts: list["_Moments"]) -> "_Moments":
        centres, *sums = zip(*parts, strict=True)
        return cls(centres[0], *(sum(terms[1:], terms[0]) for terms in sums))

    @property
    def means(self) -> Floats:
        return self.sums / self.counts.clip(min=1)[:, None]

    @property
    def covariance(self) -> Floats:
        """Within the classes."""
        return np.divide(
            self.squares - self.sums.T @ self.means, self.counts.sum(), dtype=np.float32
        )


def _discriminant(moments: _Moments, clips: int) -> Affine:
    size, means = len(moments.centre), moments.means
    scatter = moments.covariance.astype(np.float64)
    overall = np.trace(moments.squares) / moments.counts.sum()
    ridge = min(_MOST_SHRINKAGE, 0.05 * size / clips) * (np.trace(scatter) + 1e-3 * overall) / size
    scatter[np.diag_indices(size)] += ridge + 1e-30
    weight = np.linalg.solve(scatter, means.T)
    bias = -0.5 * (means.T * weight).sum(axis=0) - moments.centre @ weight
    bias = np.where(moments.counts > 0, bias, -np.inf)
    return Affine(weight.astype(np.float32), bias.astype(np.float32))
