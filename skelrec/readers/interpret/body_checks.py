"""What the shape of a body reveals about the file that holds it: its axes and joint order.

Every function takes (..., joints, dims) positions in the file's own axes.
"""

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import MAX_COORDINATE
from skelrec.layouts import Layout, sources_of
from skelrec.layouts.axes import Axes

_SAMPLE = 200  # poses are enough to judge by
_UPRIGHT = 0.7  # the cosine of the lean up to which a trunk counts as upright
_CLEAR, _DEEP_BEND = 0.1, 0.45  # in trunk lengths
_DIRECTIONS = {"y": (1, 1), "z": (2, 1), "-y": (1, -1)}


class _Body:
    """A sample of poses whose joints are looked up by name, NaN where missing."""

    def __init__(self, joints: Floats, layout: Layout) -> None:
        poses = joints.reshape(-1, *joints.shape[-2:])
        poses = poses[np.nan_to_num(poses[..., 0]).any(axis=-1)]
        self.poses = poses[:: max(1, len(poses) // _SAMPLE)]
        self.poses[~(np.abs(self.poses) < MAX_COORDINATE).all(axis=-1)] = np.nan
        self.poses[~self.poses.any(axis=-1)] = np.nan
        self.layout = layout
        self.hips = self.middle("hip")
        self.trunk = self.middle("shoulder") - self.hips
        self.trunk_length = _median(_length(self.trunk)) or np.nan

    def joint(self, name: str) -> Floats:
        groups = sources_of(name, self.layout)
        return self.poses[:, groups[0]].mean(axis=1) if groups else self.poses[:, 0] * np.nan

    def middle(self, name: str) -> Floats:
        return (self.joint(f"left_{name}") + self.joint(f"right_{name}")) / 2

    def upright_share(self, up: str) -> float:
        column, sign = _DIRECTIONS[up]
        legs = self.hips - self.middle("ankle")
        upright = sign * self.trunk[:, column] > _UPRIGHT * _length(self.trunk)
        upright &= ~(sign * legs[:, column] < _UPRIGHT**2 * _length(legs))
        return float(upright.sum() / max(np.isfinite(self.trunk[:, 0]).sum(), 1))

    def rests_on_floor(self, up: str) -> bool:
        column, sign = _DIRECTIONS[up]
        lowest = np.fmin.reduce(sign * self.poses[..., column], axis=1)
        hips = _median(sign * self.hips[:, column])
        return -0.2 < _median(lowest) / self.trunk_length < 0.3 and hips > 0.02 * self.trunk_length


def _length(vectors: Floats) -> Floats:
    return np.linalg.norm(vectors, axis=-1)


def _median(values: Floats) -> float:
    seen = values[np.isfinite(values)]
    return float(np.median(seen)) if seen.size else np.nan


def is_centred_on_hips(joints: Floats, layout: Layout) -> bool:
    """Return whether the origin lies between the hips, as in MediaPipe's world landmarks."""
    body = _Body(joints, layout)
    return _median(_length(body.hips[:, :2])) < 0.1 * _median(_length(body.trunk[:, :2]))


def is_picture(joints: Floats, layout: Layout) -> bool:
    """Return whether x and y are places in a picture, and z only a guess at relative depth."""
    body = _Body(joints, layout)
    x, y, z = (body.poses[..., axis] for axis in range(3))
    size = _median(np.fmax.reduce(y, axis=1) - np.fmin.reduce(y, axis=1))
    in_picture = _median(x) > 0 and _median(y) > 0 and not is_centred_on_hips(joints, layout)
    # A camera's depth never comes near 0, and a z that points up goes with an upright body.
    is_relative = _median(np.fmin.reduce(np.abs(z), axis=1)) < 0.15 * size
    return in_picture and is_relative and max(map(body.upright_share, "yz")) < 0.5


def relative_span(joints: Floats, layout: Layout, first: str, second: str) -> float:
    """Return the usual distance between two joints over the body's size; NaN if none is whole."""
    body = _Body(joints, layout)
    size = _length(body.poses - body.poses.mean(axis=1, keepdims=True)).mean(axis=1)
    return _median(_length(body.joint(first) - body.joint(second))) / (_median(size) or np.nan)


def has_scores_for_z(values: Floats) -> bool:
    """Return whether three columns are x and y in pixels and a confidence."""
    third = values[..., 2]
    return bool((values[..., :2] > 20).any() and not ((third < 0) | (third > 1.5)).any())


def find_up(joints: Floats, layout: Layout, usual: str, is_sensor: bool) -> str:
    """Return the axis that points up: `usual`, unless the body plainly stands along another."""
    body = _Body(joints, layout)
    if body.upright_share(usual) > 0.1:
        return usual
    # Someone who lies down throughout is also in line with a level axis. The floor tells them
    # apart, though a sensor's own axes do not begin at it.
    may_lie = is_sensor or body.rests_on_floor(usual)
    for up in _DIRECTIONS:
        is_level = up.strip("-") != usual.strip("-")
        if body.upright_share(up) > 0.5 and (body.rests_on_floor(up) or not (may_lie and is_level)):
            return up
    return usual


def faces_backwards(joints: Floats, layout: Layout, axes: Axes) -> bool:
    """Return whether toes, knees and nose point behind the body, as the wrong handedness makes."""
    body = _Body(axes.to_standard(joints), layout)
    forward = np.cross(body.joint("left_hip") - body.joint("right_hip"), body.trunk)
    scale = np.maximum(_length(forward), 1e-12) * body.trunk_length

    def ahead(offset: Floats) -> Floats:
        return (offset * forward).sum(axis=-1) / scale

    # A depth camera bends straight knees either way, so only a deep bend counts.
    bend = ahead(body.middle("knee") - (body.hips + body.middle("ankle")) / 2)
    deep = bend[np.abs(bend) > _DEEP_BEND]
    cues = [_median(deep) if len(deep) > 0.1 * len(bend) else np.nan]
    if "left_foot" in layout.joint_names:
        cues.append(_median(ahead(body.middle("foot") - body.middle("ankle"))))
    if "nose" in layout.joint_names:
        cues.append(_median(ahead(body.joint("nose") - body.middle("shoulder"))))
    return any(cue < -_CLEAR for cue in cues) and not any(cue > _CLEAR / 2 for cue in cues)
