"""What depth sensors and pose estimators make of a motion, faults included."""

import numpy as np
from numpy.random import Generator

from recipe.editing import ANKLES, ELBOWS, HIPS, KNEES, LAYOUT, SHOULDERS, WRISTS
from skelrec.base.arrays import Floats, Mask
from skelrec.fitting import augment
from skelrec.fitting.augment import normal
from skelrec.motion.geometry import rotations, transformed


def _uniform(rng: Generator, low: float, high: float, *shape: int) -> Floats:
    return low + (high - low) * rng.random(shape, np.float32)


def draw_bearings(count: int, rng: Generator) -> Floats:
    """Return how far people are turned from the sensor: mostly not far."""
    spread = rng.choice(np.array([0.25, 0.8, 2.0], np.float32), count, p=[0.5, 0.38, 0.12])
    return normal(rng, spread, count)


def performed(
    joints: Floats, duration_s: Floats, frames: int, rng: Generator
) -> tuple[Floats, Floats]:
    """Return the clips as done by others, at their own pace, and cut by someone else."""
    clips = len(joints)
    margins = _uniform(rng, -0.13, 0.12, clips, 2)
    margins += (rng.random((clips, 2)) < 0.2) * _uniform(rng, 0, 0.7, clips, 2)
    joints = augment.retimed(joints, margins, 0.3, frames, rng)
    joints = _turning(augment.restyled(joints, LAYOUT, 1.1, rng), rng)
    # Towards the quick side: a slow sensor's frames are often taken for 30 a second.
    tempo = np.exp(_uniform(rng, -0.8, 0.4, clips))
    return joints, duration_s * (1 + margins.sum(axis=1)) * tempo


def _turning(joints: Floats, rng: Generator) -> Floats:
    """Some people turn while they act."""
    chosen = np.flatnonzero(rng.random(len(joints)) < 0.15)
    frames = joints.shape[1]
    turns = rotations(0.5 * augment.drift(rng, len(chosen), frames, 1, 3).ravel(), 0, 2)
    centres = joints[chosen][..., HIPS, :].mean(axis=-2, keepdims=True)
    joints[chosen] = centres + (joints[chosen] - centres) @ turns.reshape(-1, frames, 1, 3, 3)
    return joints


def sensed(joints: Floats, bearings: Floats, needs_legs: Mask, dims: int, rng: Generator) -> Floats:
    """Return (clips, frames, 1, 13, 3) as (clips, frames, 1, 13, dims) from a random sensor."""
    clips = len(joints)
    tilt = normal(rng, 0.17, clips) - (0.05 if dims == 3 else 0.15)
    view = rotations(bearings, 0, 2) @ rotations(tilt, 1, 2)
    joints = augment.rebuilt(joints, LAYOUT, 1, rng)
    joints = transformed(joints, view @ rotations(normal(rng, 0.04, clips), 0, 1))
    joints = _with_noise(_sides_confused(_trunk_misjudged(joints, rng), rng), rng)
    pinned = rng.random(clips) < 0.08  # some estimators give no travel, and some cameras follow
    joints[pinned] -= joints[pinned][..., HIPS, :].mean(axis=-2, keepdims=True)
    if dims == 2:
        joints = _photographed(joints, rng)
    return _with_losses(joints, needs_legs, rng)


def photograph(joints: Floats) -> Floats:
    """Project (..., 3) in a depth sensor's axes through a pinhole at the sensor, to pixels."""
    return -joints[..., :2] / joints[..., 2:] * 500 + np.array([320, 240], np.float32)


def _photographed(joints: Floats, rng: Generator) -> Floats:
    clips = len(joints)
    points = joints.reshape(clips, -1, 3)
    place = normal(rng, np.array([0.7, 0.35, 0], np.float32), clips, 3) - points.mean(axis=1)
    place[:, 2] = _uniform(rng, 1.3, 4.5, clips) - points[..., 2].min(axis=1)
    pixels = photograph(joints + place[:, None, None, None])
    # Fractions of a wide or tall picture, used without its aspect ratio.
    stretch = np.where(rng.random(clips) < 0.2, _uniform(rng, -0.58, 0.58, clips), 0)
    pixels[..., 0] *= np.exp(stretch + normal(rng, 0.05, clips))[:, None, None, None]
    return pixels


def _trunk_misjudged(joints: Floats, rng: Generator) -> Floats:
    """A depth sensor sees little of a turn: it narrows the trunk, and lets one shoulder drop."""
    clips = len(joints)
    severity = (rng.random((clips, 1, 1)) < 0.35) * _uniform(rng, 0.2, 0.9, clips, 1, 1)
    for left, right in (SHOULDERS, HIPS):
        depth = (joints[..., right, 2] - joints[..., left, 2]) * severity / 2
        slope = np.abs(depth) * normal(rng, 0.3, clips, 1, 1)
        for joint, sign in ((left, 1), (right, -1)):
            for below, share in enumerate((1, 0.6, 0.3)):
                joints[..., joint + 2 * below, 2] += sign * share * depth
            joints[..., joint, 1] += sign * slope
    return joints


def _sides_confused(joints: Floats, rng: Generator) -> Floats:
    """A Kinect takes everybody to be facing it, and so swaps left and right on a back."""
    turned_away = joints[..., SHOULDERS[1], 0] < joints[..., SHOULDERS[0], 0]
    swapped = turned_away & (rng.random((len(joints), 1, 1)) < 0.5)
    joints[swapped] = joints[swapped][:, LAYOUT.mirror]
    return joints


def _with_noise(joints: Floats, rng: Generator) -> Floats:
    clips, frames = joints.shape[:2]
    level = np.exp(_uniform(rng, np.log(0.003), np.log(0.04), clips, 1, 1, 1, 1).astype(np.float32))
    weights = np.ones((clips, frames, 1, len(LAYOUT), 1), np.float32)
    for pair, most in ((ELBOWS, 1.7), (WRISTS, 2), (KNEES, 3), (ANKLES, 4)):
        weights[..., pair, :] = 1 + (most - 1) * _uniform(rng, 0, 1, clips, 1, 1, 2, 1) ** 2
    # Side on, the far limbs are guessed.
    width = joints[..., SHOULDERS[1], :] - joints[..., SHOULDERS[0], :]
    side_on = np.clip(np.abs(width[..., 2]) / 0.37 - 0.6, 0, 1)[..., None, None]
    weights *= 1 + side_on * _uniform(rng, 0, 4, clips, 1, 1, 1, 1)
    weights[rng.random(weights.shape, np.float32) < 0.006] *= 5
    # Legs behind furniture, or at the picture's edge, wander.
    astray = np.flatnonzero(rng.random(clips) < 0.2)
    wander = augment.drift(rng, len(astray), frames, 6, 6).reshape(-1, frames, 1, 2, 3)
    wander *= _uniform(rng, 0.02, 0.1, len(astray), 1, 1, 1, 1)
    joints[astray, :, :, KNEES[0] :] += np.concatenate([wander * 0.6, wander * 1.3], axis=3)
    return augment.jittered(joints, level * weights, rng)


def _with_losses(joints: Floats, needs_legs: Mask, rng: Generator) -> Floats:
    clips, frames = joints.shape[:2]
    lost = np.zeros((clips, frames, 1, len(LAYOUT)), bool)
    crop = np.where(needs_legs, 1, rng.random(clips))
    for pair, chance in ((ANKLES, 0.17), (KNEES, 0.13), (HIPS, 0.05)):
        lost[..., pair] |= (crop < chance)[:, None, None, None]
    patchy = np.flatnonzero(rng.random(clips) < 0.2)
    spells = augment.drift(rng, len(patchy), frames, len(LAYOUT), 4) > 1.25
    lost[patchy] |= spells[:, :, None]
    joints[lost] = np.nan
    return joints
