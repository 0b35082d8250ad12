"""A stick figure that is posed by a few controls and moves from pose to pose."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Floats, Times
from skelrec.motion.geometry import rotations

# Lengths are in metres and angles in radians. Vectors are (right, up, forward), except that a
# limb's first component points outward, so that one value serves either side.
CONTROLS = {
    "pelvis": (0, 0, 0),  # from its place when standing
    "lean": (0,),  # the trunk, forward
    "tilt": (0,),  # the trunk, to the right
    "twist": (0,),  # the shoulders, to the right
    "nod": (0,),
    "right": (0.05, -0.54, 0.06),  # the wrist, from its shoulder
    "left": (0.05, -0.54, 0.06),
    "right_elbow": (0.5, -0.8, -0.5),  # the way in which the elbow points
    "left_elbow": (0.5, -0.8, -0.5),
    "right_foot": (0, 0, 0),  # the ankle, from its place when standing
    "left_foot": (0, 0, 0),
    "spin": (0,),  # the whole body, about its long axis...
    "topple": (0, 0),  # ...and then forward and to the right
    "travel": (0, 0, 0),  # of the whole body; up is the height of its lowest point
}
UPPER_ARM, FOREARM = 0.29, 0.27
_THIGH, _SHIN = 0.43, 0.41
_TRUNK, _NECK, _SHOULDER, _HIP = 0.5, 0.22, 0.18, 0.1
_STANDING = 0.835
_ENDS = np.cumsum([len(value) for value in CONTROLS.values()])
_SLOTS = {
    name: slice(end - len(CONTROLS[name]), end) for name, end in zip(CONTROLS, _ENDS, strict=True)
}


class Puppet:
    """Collects poses over time. `rest` is the pose that it starts from and relaxes to.

    `ease` is how much it slows down at each pose: 1 is usual, and 0 passes straight through.
    """

    def __init__(self, rng: np.random.Generator) -> None:
        self.rng, self.ease = rng, 1.0
        self._times = [0.0]
        self._poses = [np.concatenate([np.array(value, float) for value in CONTROLS.values()])]

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def point(self, *ranges: tuple[float, float]) -> Times:
        return np.array([self.between(*limits) for limits in ranges])

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def count(self, least: int, most: int) -> int:
        return int(self.rng.integers(least, most + 1))

    def either_sign(self) -> int:
        return 1 if self.chance(0.5) else -1

    def rest(self, **controls: Any) -> None:
        """Change the resting pose; call it before the first move."""
        for name, value in controls.items():
            self._poses[0][_SLOTS[name]] = value

    def move(self, seconds: float, **controls: Any) -> None:
        """Go to a pose in which the controls not named stay as they are."""
        self._go(seconds, self._poses[-1], controls)

    def relax(self, seconds: float, **controls: Any) -> None:
        """Go to a pose in which the controls not named are at rest."""
        self._go(seconds, self._poses[0], controls)

    def _go(self, seconds: float, base: Times, controls: dict[str, ArrayLike]) -> None:
        pose = base.copy()
        for name, value in controls.items():
            pose[_SLOTS[name]] = value
        self._times.append(self._times[-1] + max(seconds * self.between(0.88, 1.12), 0.01))
        self._poses.append(pose)

    def perform(self, fps: float = 30) -> Floats:
        """Return the (frames, 13, 3) motion on the layout `common13`, facing -z."""
        poses = np.array(self._poses)
        time_s = np.arange(max(2, round(self._times[-1] * fps))) / fps
        position = np.interp(time_s, self._times, np.arange(len(poses)))
        key = np.minimum(position.astype(int), len(poses) - 2)
        share = (position - key)[:, None]
        share += self.ease * self.between(0.4, 1) * (share * share * (3 - 2 * share) - share)
        values = poses[key] * (1 - share) + poses[key + 1] * share
        for side in ("right", "left"):
            # A straight line would pass through the shoulder; an arm swings out in front instead.
            lengths = _length(poses[:, _SLOTS[side]])
            reach = lengths[key] * (1 - share) + lengths[key + 1] * share
            wrist = values[:, _SLOTS[side]]
            wrist[:, 2:] += 0.6 * np.maximum(reach - _length(wrist), 0)
            wrist *= 0.4 + 0.6 * reach / _length(wrist)
        weights = np.exp(-0.5 * np.square((time_s[:, None] - time_s) / self.between(0.02, 0.06)))
        values = weights @ values / weights.sum(axis=1, keepdims=True)
        joints = _pose({name: values[:, slot] for name, slot in _SLOTS.items()})
        return (joints * (1, 1, -1)).astype(np.float32)


def _pose(controls: dict[str, Times]) -> Times:
    pelvis = controls["pelvis"] + (0, _STANDING, 0)
    facing = _rotation(controls["twist"], 2, 0)
    trunk = _rotation(controls["lean"], 1, 2) @ _rotation(controls["tilt"], 1, 0)
    trunk = facing @ trunk
    neck = pelvis + _TRUNK * trunk[:, 1]
    head = neck + _NECK * (_rotation(controls["nod"], 1, 2) @ trunk)[:, 1]
    hips = _rotation(controls["twist"] * 0.4, 2, 0)
    sides = []
    for side, sign in (("left", -1), ("right", 1)):
        outward = np.array([sign, 1, 1])
        shoulder = neck + sign * _SHOULDER * trunk[:, 0]
        wrist, pole = (
            ((controls[name] * outward)[:, None] @ facing)[:, 0] for name in (side, f"{side}_elbow")
        )
        hip = pelvis + sign * _HIP * hips[:, 0]
        ankle = (controls[f"{side}_foot"] + (_HIP, 0, 0)) * outward
        arm = _reach(shoulder, wrist, pole, UPPER_ARM, FOREARM)
        leg = _reach(hip, ankle - hip, outward * (0.2, 0.3, 1), _THIGH, _SHIN)
        sides.append([shoulder, *arm, hip, *leg])
    joints = np.stack([head, *(joint for pair in zip(*sides, strict=True) for joint in pair)], 1)

    topple = controls["topple"]
    whole = _rotation(controls["spin"], 2, 0) @ _rotation(topple[:, :1], 1, 2)
    joints = (joints - pelvis[:, None]) @ (whole @ _rotation(topple[:, 1:], 1, 0))
    joints += (pelvis + controls["travel"])[:, None]
    joints[..., 1] += controls["travel"][:, 1:2] - joints[..., 1].min(axis=1, keepdims=True)
    return joints


def _reach(root: Times, target: Times, pole: Times, upper: float, lower: float) -> list[Times]:
    """Return the middle and end joints of a limb that reaches from `root` by `target`."""
    along = target / _length(target)
    span = np.clip(_length(target), 0.1, 0.999 * (upper + lower))
    across = pole - along * (pole * along).sum(axis=1, keepdims=True)
    foot = (upper**2 - lower**2 + span**2) / (2 * span)
    bulge = np.sqrt(upper**2 - foot**2)
    return [root + along * foot + across / _length(across) * bulge, root + along * span]


def _rotation(angle: Times, axis: int, towards: int) -> Floats:
    return rotations(angle[:, 0].astype(np.float32), axis, towards)


def _length(vectors: Times) -> Times:
    return np.sqrt(np.square(vectors).sum(axis=1, keepdims=True)) + 1e-9


def unit(vector: ArrayLike) -> Times:
    return np.asarray(vector) / np.linalg.norm(np.asarray(vector))
