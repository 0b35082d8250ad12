"""The same clips as other people, rooms and sensors would give them.

Every function takes and returns (clips, frames, people, joints, dims), NaN where missing, and draws
afresh for each clip. Lengths are relative to the body, so units do not matter.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.layouts import Layout
from skelrec.layouts.anatomy import TORSO
from skelrec.motion.clips import blend_frames
from skelrec.motion.geometry import body_size, rotations, squared_length, transformed

_ROUND = 0.35  # the least variance across a movement, over that along it


class _Limbs(NamedTuple):
    to_bones: Floats  # (bones, joints): a limb's bones from its joints
    to_joints: Floats  # (joints, bones): how a change of each bone moves each joint
    twins: Ints  # for each bone, the first of itself and its mirror image


def normal(rng: Generator, deviation: float | Floats, *shape: int) -> Floats:
    return rng.standard_normal(shape, np.float32) * np.asarray(deviation, np.float32)


def drift(rng: Generator, clips: int, frames: int, channels: int, knots: int) -> Floats:
    """Return (clips, frames, channels) that wander about 0 between unit-normal knots."""
    blend = blend_frames(np.eye(knots, dtype=np.float32), np.linspace(0, knots - 1, frames))
    return blend @ normal(rng, 1, clips, knots, channels)


def retimed(joints: Floats, margins: Floats, warp: float, frames: int, rng: Generator) -> Floats:
    """Resample at an uneven pace.

    Args:
        margins: (clips, 2), the share of the clip to add before and after it, in which the pose is
            held; a negative share is cut off.
        warp: the deviation of the logarithm of the pace.
    """
    clips, length = joints.shape[:2]
    pace = np.exp(warp * drift(rng, clips, frames, 1, 5)[..., 0])
    progress = (pace.cumsum(axis=1) - pace / 2) / pace.sum(axis=1, keepdims=True)
    progress = progress * (1 + margins.sum(axis=1, keepdims=True)) - margins[:, :1]
    positions = np.clip(progress * length - 0.5, 0, length - 1).astype(np.float64)
    positions += np.arange(clips)[:, None] * length
    return blend_frames(joints.reshape(-1, *joints.shape[2:]), positions)


def restyled(joints: Floats, layout: Layout, strength: float, rng: Generator) -> Floats:
    """Change each limb bone's length, its angle, and how far it swings."""
    limbs, (clips, frames, people, _, dims) = _limbs(layout), joints.shape
    count = len(limbs.twins)
    if not count:
        return joints
    bones = _bones(joints, limbs)
    length = np.sqrt(squared_length(bones))[..., None]
    usual = np.broadcast_to(bones.mean(axis=1, keepdims=True), bones.shape)
    swing = normal(rng, 0.15 * strength, clips, 1, 1, 1, 1)
    slant = drift(rng, clips, frames, people * count * dims, 4).reshape(bones.shape) * 0.05
    slant += normal(rng, 0.07, clips, 1, people, count, dims)
    changed = bones + swing * (bones - usual) + slant * (length * strength)
    stretch = normal(rng, 0.08 * strength, clips, 1, people, count, 1)[..., limbs.twins, :]
    stretch += normal(rng, 0.07 * strength, clips, 1, people, 1, 1)
    changed *= np.exp(stretch) * length / (np.sqrt(squared_length(changed))[..., None] + 1e-20)
    return joints + limbs.to_joints @ (changed - bones)


def rebuilt(joints: Floats, layout: Layout, strength: float, rng: Generator) -> Floats:
    """Move the head and the limbs' roots about the trunk, where builds and sensors disagree."""
    if not all(name in layout.joint_names for name in TORSO):
        return joints
    clips, _, people, count, dims = joints.shape
    corners = joints[..., [layout.joint_names.index(name) for name in TORSO], :]
    axes = np.nan_to_num(np.array([[-1, 1, 0, 0], [0.5, 0.5, -0.5, -0.5]], np.float32) @ corners)
    if dims == 3:
        across, up = axes[..., :1, :], axes[..., 1:, :]
        forward = np.cross(up, across) / (np.sqrt(squared_length(across))[..., None] + 1e-20)
        axes = np.concatenate([axes, forward], axis=-2)
    # In shoulder widths outward, then in trunk lengths up and forward.
    arm, leg, rest = (
        normal(rng, np.array(deviations[:dims], np.float32), clips, 1, people, 1, dims)
        for deviations in ((0.05, 0.03, 0.03), (0.06, 0.05, 0.04), (0, 0.1, 0.08))
    )
    shifts = normal(rng, 0.015, clips, 1, people, count, dims)
    for part, members in layout.parts.items():
        shift = arm if part.endswith("arm") else leg if part.endswith("leg") else rest
        outward = np.array([-1 if part.startswith("left") else 1, 1, 1][:dims], np.float32)
        moved = [joint for joint in members if part != "trunk" or _is_head(layout, joint)]
        shifts[..., moved, :] += shift * outward
    return joints + (shifts * strength) @ axes


def viewed(joints: Floats, degrees: float, rng: Generator) -> Floats:
    """Move the sensor: in 3D a turn and a tilt of this deviation, in 2D what they would do."""
    clips, dims, spread = len(joints), joints.shape[-1], float(np.radians(degrees))
    matrices = rotations(normal(rng, spread / 3, clips), 0, 1, dims)
    if dims == 3:
        matrices = rotations(normal(rng, spread, clips), 1, 2) @ matrices
        return transformed(joints, rotations(normal(rng, spread, clips), 0, 2) @ matrices)
    return transformed(joints, np.exp(normal(rng, spread, clips, 2, 1)) * matrices)


def jittered(joints: Floats, deviation: Floats, rng: Generator) -> Floats:
    """Add a sensor's noise, quick and slow; `deviation` is in body sizes and broadcasts."""
    clips, frames = joints.shape[:2]
    sizes = body_size(joints[:, :: max(1, frames // 4), 0])
    size = np.nan_to_num(np.fmax.reduce(sizes, axis=1))[:, None, None, None, None]
    noise = drift(rng, clips, frames, joints[0, 0].size, max(2, frames // 4))
    noise += normal(rng, rng.random((clips, 1, 1), np.float32), *noise.shape)
    return joints + noise.reshape(joints.shape) * (deviation * size)


def varied(
    joints: Floats,
    duration_s: Floats,
    layout: Layout,
    rng: Generator,
    strength: float = 1,
    recut: bool = True,
) -> tuple[Floats, Floats]:
    """Return a copy of each clip, and its duration, as another person might have recorded it.

    Nothing is mirrored or reversed, so that classes such as left and right stay distinct.

    Args:
        recut: also move the clip's ends. A window keeps its ends, since its target depends on them.
    """
    clips, frames = joints.shape[:2]
    margins = rng.uniform(-0.12, 0.15 * strength, (clips, 2)).astype(np.float32) * recut
    joints = retimed(joints, margins, (0.3 if recut else 0.2) * strength, frames, rng)
    joints = rebuilt(restyled(joints, layout, strength, rng), layout, 0.7 * strength, rng)
    joints = viewed(joints, 6 * strength, rng)
    joints = jittered(joints, rng.random((clips, 1, 1, 1, 1), np.float32) * 0.025, rng)
    tempo = np.exp(normal(rng, 0.2 if recut else 0.3, clips) - 0.1 * (not recut))
    return joints, duration_s * (1 + margins.sum(axis=1)) * tempo


def improvised(joints: Floats, layout: Layout, rng: Generator) -> Floats:
    """Return meaningless gestures: limbs leave each clip's first pose at random, and come back.

    They show what is *not* an action with the user's own body, camera and sensor.
    """
    limbs, (clips, frames, people, _, dims) = _limbs(layout), joints.shape
    still = joints[:, :1].repeat(frames, axis=1)
    bones = _bones(still, limbs)
    length = np.sqrt(squared_length(bones))[..., None]
    paths = 0.6 * drift(rng, clips, frames, bones[0, 0].size, 5).reshape(bones.shape)
    paths += normal(rng, 1, clips, 1, people, len(limbs.twins), dims)
    paths *= rng.random((clips, 1, 1, len(limbs.twins), 1)) < 0.4
    away = np.sqrt(np.abs(np.sin(np.linspace(0, np.pi, frames, dtype=np.float32))))
    changed = bones + 1.2 * paths * length * away[:, None, None, None]
    changed *= length / (np.sqrt(squared_length(changed))[..., None] + 1e-20)
    return still + limbs.to_joints @ (changed - bones)


def flattened(joints: Floats, layout: Layout, rng: Generator) -> tuple[Floats, Mask]:
    """Return each clip with its limbs moving along one line, and whether that changes the action.

    A linear head adds up evidence, so it would take a hand that goes up and down for half a circle
    unless it had seen that this is none.
    """
    limbs, clips, dims = _limbs(layout), len(joints), joints.shape[-1]
    bones = _bones(joints, limbs)
    usual = bones.mean(axis=1, keepdims=True)
    swings = (limbs.to_joints @ (bones - usual)).reshape(clips, -1, dims)
    spreads, axes = np.linalg.eigh(swings.swapaxes(1, 2) @ swings)
    angles = rng.uniform(0, np.pi, (clips, 1)).astype(np.float32)
    line = axes[..., -1] * np.cos(angles) + axes[..., -2] * np.sin(angles)
    changed = usual + transformed(bones - usual, 1.2 * line[:, :, None] * line[:, None])
    is_round = spreads[:, -2] > _ROUND * spreads[:, -1]
    return joints + limbs.to_joints @ (changed - bones), is_round


def _bones(joints: Floats, limbs: _Limbs) -> Floats:
    """Return the limbs' bones, zero where either end is missing."""
    lost = np.isnan(joints)
    bones = limbs.to_bones @ np.where(lost, np.float32(0), joints)
    if lost.any():
        bones *= np.abs(limbs.to_bones) @ lost == 0
    return bones


def _is_head(layout: Layout, joint: int) -> bool:
    return layout.joint_names[joint] not in ("pelvis", "spine", "chest", "thorax", "neck")


@lru_cache(maxsize=16)
def _limbs(layout: Layout) -> _Limbs:
    ends = [
        joint
        for part, members in layout.parts.items()
        for joint in members
        if part != "trunk" and layout.parents[joint] in members and joint != layout.root
    ]
    eye = np.eye(len(layout), dtype=np.float32)
    below = eye.copy()  # [joint, ancestor]
    for joint in range(len(layout)):
        ancestor = joint
        while ancestor != layout.root:
            ancestor = layout.parents[ancestor]
            below[joint, ancestor] = 1
    place = {joint: index for index, joint in enumerate(ends)}
    twins = [min(index, place.get(layout.mirror[joint], index)) for joint, index in place.items()]
    parents = [layout.parents[joint] for joint in ends]
    return _Limbs(eye[ends] - eye[parents], below[:, ends], np.array(twins, np.int64))
