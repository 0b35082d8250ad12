"""Telling which of a user's classes are held poses, and which go on for any time."""

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.model.head import Whitening
from skelrec.model.model import Model
from skelrec.motion.clips import blend_frames
from skelrec.motion.geometry import body_size, mean_seen, squared_length

_STILL = 0.25  # in body sizes: the furthest that a joint strays in a held pose
_PERIODIC, _STEP_S = 0.28, 0.1
_UNIFORM, _LONG_S = 0.85, 3.0
_STRETCHES = ((0.15, 0.5), (0.5, 0.85))
_CLIPS_A_CLASS = 20


def held_classes(joints: Floats, labels: Ints, classes: int) -> Mask:
    """Return whether most of each class's clips keep one pose."""
    still = np.bincount(labels, are_still(joints), classes)
    return 2 * still > np.bincount(labels, minlength=classes)


def are_still(joints: Floats) -> Mask:
    """Return whether each of (clips, frames, people, joints, dims) keeps one pose throughout."""
    clips, frames = joints.shape[:2]
    parts = min(8, frames)
    pieces = joints[:, : frames // parts * parts, 0].reshape(clips, parts, frames // parts, -1)
    poses = mean_seen(pieces).reshape(clips, parts, *joints.shape[3:])
    middle = poses[:, parts // 2]
    strays = np.sqrt(squared_length(poses - middle[:, None])).reshape(clips, -1)
    return np.fmax.reduce(strays, axis=1) < _STILL * body_size(middle)


def ongoing_classes(
    base: Model,
    whitening: Whitening,
    joints: Floats,
    duration_s: Floats,
    labels: Ints,
    classes: int,
) -> Mask:
    """Return whether each class repeats a movement, as a wave does, or is long and uniform."""
    ongoing = np.zeros(classes, bool)
    for label in np.unique(labels):
        own = np.flatnonzero(labels == label)[:_CLIPS_A_CLASS]
        clips = joints[own], duration_s[own]
        repeats = np.median(list(map(_periodicity, *clips))) > _PERIODIC
        long = np.median(duration_s[own]) >= _LONG_S
        ongoing[label] = repeats or (long and _uniformity(base, whitening, *clips) > _UNIFORM)
    return ongoing


def _periodicity(joints: Floats, duration_s: float) -> float:
    """Return how far the velocity's autocorrelation falls below 0 and then rises above it again."""
    poses = (joints[:, 0] - mean_seen(joints[:, 0])[:, None]).reshape(len(joints), -1)
    step = int(np.clip(round(_STEP_S / duration_s * len(poses)), 1, len(poses) // 2))
    velocity = np.nan_to_num(poses[step:] - poses[:-step])
    # Raising and lowering the arm would otherwise drown the smaller movement in between.
    speed = np.linalg.norm(velocity, axis=1, keepdims=True)
    velocity /= np.maximum(speed, np.quantile(speed, 0.6) + 1e-20)
    products, lags = velocity @ velocity.T, np.arange(int(0.55 * len(velocity)) + 1)
    sums = np.array([np.trace(products, lag) for lag in lags]) / (1 - lags / len(velocity) / 2)
    correlation = sums / (sums[0] + 1e-20)
    return float(np.minimum(correlation, -1.5 * np.minimum.accumulate(correlation)).max())


def _uniformity(base: Model, whitening: Whitening, joints: Floats, duration_s: Floats) -> float:
    """Return the cosine between the mean features of the clips' earlier and later stretches."""
    frames, means = joints.shape[1], []
    for first, last in _STRETCHES:
        stretches = blend_frames(joints.swapaxes(0, 1), np.linspace(first, last, frames) * frames)
        embeddings = base.embed(stretches.swapaxes(0, 1).copy(), duration_s * (last - first))
        means.append(whitening.features(embeddings).mean(axis=0))
    return float(means[0] @ means[1] / (np.prod(np.linalg.norm(means, axis=1)) + 1e-12))
