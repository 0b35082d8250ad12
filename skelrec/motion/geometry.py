"""Lengths, means and rotations of poses in which joints may be missing."""

import numpy as np

from skelrec.base.arrays import Floats, Mask


def are_present(joints: Floats) -> Mask:
    """Return whether each pose of (..., joints, dims) has any joint."""
    return np.logical_or.reduce(~np.isnan(joints[..., 0]), axis=-1)


def mean_seen(values: Floats) -> Floats:
    """Return the mean over the joints of (..., joints, channels), NaN where none is seen."""
    ones = np.ones(values.shape[-2], np.float32)
    lost = np.isnan(values)
    if not lost.any():
        return ones @ values / np.float32(len(ones))
    count = ones @ (~lost).astype(np.float32)
    count[count == 0] = np.nan
    return ones @ np.where(lost, np.float32(0), values) / count


def squared_length(vectors: Floats) -> Floats:
    """Return the squared length of (..., dims) vectors."""
    return np.square(vectors) @ np.ones(vectors.shape[-1], np.float32)


def mean_length(vectors: Floats) -> Floats:
    return mean_seen(np.sqrt(squared_length(vectors))[..., None])[..., 0]


def body_size(poses: Floats) -> Floats:
    """Return the joints' mean distance from their centre, which is about a torso's length."""
    return mean_length(poses - mean_seen(poses)[..., None, :])


def rotations(angles: Floats, axis: int, towards: int, dims: int = 3) -> Floats:
    """Return (clips, dims, dims) turns of row vectors that carry one axis towards another."""
    turns = np.tile(np.eye(dims, dtype=np.float32), (len(angles), 1, 1))
    turns[:, axis, axis] = turns[:, towards, towards] = np.cos(angles)
    turns[:, axis, towards] = np.sin(angles)
    turns[:, towards, axis] = -turns[:, axis, towards]
    return turns


def transformed(joints: Floats, matrices: Floats) -> Floats:
    """Apply a (clips, dims, dims) matrix to each clip's points."""
    return (joints.reshape(len(joints), -1, joints.shape[-1]) @ matrices).reshape(joints.shape)
