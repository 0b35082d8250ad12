"""Solving a linear head on frozen embeddings, calibrating it, and setting *unknown*."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.fitting.folds import assign_folds

Linear = tuple[Floats, Floats]
"""A weight (embedding, classes) and a bias (classes,)."""

SHARPNESS = 6.0
NEAREST = 1e-6  # closer than this is rounding
_MOST_RIDGE = 1.0  # times the mean variance within a class
_DAMPED_DIRECTIONS = 48
_LIMIT_QUANTILE = 0.9
_PLAIN_MARGIN = 0.15  # for the variety that clips without altered versions do not show
_UNTESTED_MARGIN = 1.6  # where no clip could be held out


@dataclass(frozen=True, eq=False)
class Known:
    """Where the classes lie, as unit `centres` among points made from embeddings.

    With x = embedding - origin, a point is `x @ directions`; or, with `damping`, it is
    `x - x @ directions @ damping`, which mutes the ways in which clips of one class differ.
    """

    origin: Floats
    directions: Floats
    damping: Floats | None
    centres: Floats

    def distances(self, embeddings: Floats) -> Floats:
        """Return (embeddings, centres): one minus the cosine between each point and each centre."""
        points = embeddings - self.origin
        along = points @ self.directions
        points = along if self.damping is None else points - along @ self.damping
        return np.maximum(1 - _unit(points) @ self.centres.T, NEAREST)


@dataclass(frozen=True, eq=False)
class Head:
    """Everything after the embedding, which `model_writer` turns into graph nodes.

    scores      = softmax(embedding @ weight + bias)
    familiarity = sigmoid(SHARPNESS * log(max(limits / known.distances(embedding))))
    """

    weight: Floats
    bias: Floats
    known: Known
    limits: Floats


class HeldOut(NamedTuple):
    """Each clip's result from a head that saw neither it nor its group.

    `tested` is False where that left its class without clips; the other fields mean nothing there.
    """

    scores: Floats
    familiar: Mask
    tested: Mask


def solve_linear(embeddings: Floats, labels: Ints, classes: int | None = None) -> Linear:
    """Return the linear discriminant, with a covariance shrunk as far as the data is scarce."""
    return _discriminant(
        _Moments.of(embeddings, labels, classes or int(labels.max()) + 1), len(labels)
    )


def fit_head(
    embeddings: Floats,
    labels: Ints,
    linear: Linear | None = None,
    groups: NDArray[Any] | None = None,
) -> Head:
    """Return a calibrated head; a `linear` one that is given keeps its ranking of the classes."""
    folds = assign_folds(embeddings, labels, groups)
    return cross_validated_head(embeddings[:, None], labels, folds, linear)[0]


def cross_validated_head(
    embeddings: Floats, labels: Ints, folds: Ints, linear: Linear | None = None
) -> tuple[Head, HeldOut]:
    """Return the head of (clips, versions, embedding), of which version 0 is the clip itself."""
    clips, versions, size = embeddings.shape
    classes = len(linear[1]) if linear else int(labels.max()) + 1
    centre = embeddings[:, 0].mean(axis=0)
    masks = [folds == fold for fold in np.unique(folds)]
    parts = [
        _Moments.of(
            embeddings[mask].reshape(-1, size), labels[mask].repeat(versions), classes, centre
        )
        for mask in masks
    ]
    whole = _Moments.total(parts)
    (weight, bias), known = linear or _discriminant(whole, clips), _known(whole)

    logits, distances = (
        embeddings[:, 0] @ weight + bias,
        _own_distances(known, whole.counts, embeddings, labels),
    )
    tested = np.zeros(clips, bool)
    for index, mask in enumerate(masks if len(masks) > 1 else []):
        rest = _Moments.total(parts[:index] + parts[index + 1 :])
        if (chosen := mask & (rest.counts[labels] > 0)).any():
            fold_weight, fold_bias = linear or _discriminant(rest, int((~mask).sum()))
            logits[chosen] = embeddings[chosen, 0] @ fold_weight + fold_bias
            distances[chosen] = _own_distances(
                _known(rest), rest.counts, embeddings[chosen], labels[chosen]
            )
            tested |= chosen
    distances[~tested] *= _UNTESTED_MARGIN

    limits = _limits(distances, labels, classes) * (1 + _PLAIN_MARGIN / versions)
    counted = tested if tested.any() else ~tested
    factor = calibrated(logits[counted], labels[counted])
    scores = np.exp((logits - logits.max(axis=1, keepdims=True)) * factor)
    scores /= scores.sum(axis=1, keepdims=True)
    head = Head(weight * factor, bias * factor, known, limits[whole.counts > 0])
    return head, HeldOut(scores, distances[:, 0] <= limits[labels], tested)


def _limits(distances: Floats, labels: Ints, classes: int) -> Floats:
    """Return how far from its centre each class reaches, from (clips, versions) distances.

    A few clips say little about their class, so its spread is taken halfway to the common one.
    """
    sums = np.bincount(labels, np.log(distances).mean(axis=1), classes)
    spreads = np.exp(0.5 * sums / np.maximum(np.bincount(labels, minlength=classes), 1))
    limits = spreads * np.quantile(distances / spreads[labels, None], _LIMIT_QUANTILE)
    return np.maximum(limits, 10 * NEAREST).astype(np.float32)


def remoteness(familiarity: float) -> float:
    """Return the distance that gives this familiarity, as a share of its class's limit."""
    return ((1 - familiarity) / max(familiarity, 1e-9)) ** (1 / SHARPNESS)


def calibrated(logits: Floats, labels: Ints) -> float:
    """Return the factor on held-out logits whose softmax is neither too sure nor too shy."""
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
    """Sums about `centre`. They add up over folds, so that each clip is multiplied out once."""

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


def _discriminant(moments: _Moments, clips: int) -> Linear:
    size, means = len(moments.centre), moments.means
    scatter = moments.covariance.astype(np.float64)
    overall = np.trace(moments.squares) / moments.counts.sum()
    ridge = min(_MOST_RIDGE, 0.05 * size / clips) * (np.trace(scatter) + 1e-3 * overall) / size
    scatter[np.diag_indices(size)] += ridge + 1e-30
    weight = np.linalg.solve(scatter, means.T)
    bias = -0.5 * (means.T * weight).sum(axis=0) - moments.centre @ weight
    return weight.astype(np.float32), np.where(moments.counts > 0, bias, -np.inf).astype(np.float32)


def _known(moments: _Moments) -> Known:
    means, covariance = moments.means[moments.counts > 0] + moments.centre, moments.covariance
    # Seen from the middle of many classes they lie far apart; one class has no middle to offer.
    origin = means.mean(axis=0) * np.float32((len(means) - 1) / (len(means) + 7))
    size = len(origin)
    directions = np.random.default_rng(0).standard_normal((size, _DAMPED_DIRECTIONS), np.float32)
    for _ in range(2):  # the covariance's leading directions, by subspace iteration
        directions = np.linalg.qr(covariance @ directions)[0]
    variances, turn = np.linalg.eigh(directions.T @ covariance @ directions)
    directions = directions @ turn
    floor = 4 * abs(np.trace(covariance)) / size + 1e-12
    damping = directions.T * (1 - np.sqrt(floor / (np.abs(variances) + floor)))[:, None]
    points = means - origin
    return Known(origin, directions, damping, _unit(points - points @ directions @ damping))


def _own_distances(known: Known, counts: Floats, embeddings: Floats, labels: Ints) -> Floats:
    """Return (clips, versions): each embedding's distance from the centre of its own class."""
    centres = np.cumsum(counts > 0)[labels] - 1
    distances = known.distances(embeddings.reshape(-1, embeddings.shape[2]))
    return distances.reshape(*embeddings.shape[:2], -1)[np.arange(len(labels)), :, centres]


def _unit(rows: Floats) -> Floats:
    return rows / (np.linalg.norm(rows, axis=1, keepdims=True) + 1e-12)
