"""Cutting and splicing motions: (frames, 13, 3) on `common13`, in metres, at FPS."""

import numpy as np
from scipy.interpolate import CubicSpline

from skelrec.base.arrays import Floats, Ints
from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import Clip, blend_frames
from skelrec.motion.geometry import rotations, squared_length

FPS = 30
LAYOUT = LAYOUTS["common13"]
HEAD = 0
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([left, left + 1] for left in range(1, 13, 2))
_LIMB_BONES = (
    (ELBOWS, SHOULDERS, 0.31),
    (WRISTS, ELBOWS, 0.28),
    (KNEES, HIPS, 0.45),
    (ANKLES, KNEES, 0.43),
)


def lengths(vectors: Floats) -> Floats:
    return np.sqrt(squared_length(vectors))


def middle(motion: Floats, pair: list[int]) -> Floats:
    return (motion[:, pair[0]] + motion[:, pair[1]]) / 2


def across(motion: Floats, pair: list[int]) -> Floats:
    return motion[:, pair[1]] - motion[:, pair[0]]


def motion_of(clip: Clip) -> Floats:
    """Return a clip's first person at FPS. A spline restores the curves of a thinned take."""
    time_s = np.linspace(clip.time_s[0], clip.time_s[-1], max(2, round(clip.duration_s * FPS)))
    return standardised(CubicSpline(clip.time_s, clip.joints[:, 0])(time_s).astype(np.float32))


def standardised(motion: Floats) -> Floats:
    """Give every source one build, so that a build cannot tell which classes a clip may be."""

    def usual_length(vectors: Floats) -> float:
        found = np.sort(lengths(vectors[::4]), axis=None)
        return float(found[len(found) // 2])

    def sized(vectors: Floats, length: float) -> Floats:
        return vectors * (length / usual_length(vectors))

    neck, pelvis = middle(motion, SHOULDERS), middle(motion, HIPS)
    leg = usual_length(motion[:, KNEES] - motion[:, HIPS])
    leg += usual_length(motion[:, ANKLES] - motion[:, KNEES])
    new_pelvis = pelvis * (0.88 / leg)
    new_neck = new_pelvis + sized(neck - pelvis, 0.5)
    result = np.empty_like(motion)
    result[:, HEAD] = new_neck + sized(motion[:, HEAD] - neck, 0.24)
    for pair, centre, width in ((SHOULDERS, new_neck, 0.37), (HIPS, new_pelvis, 0.2)):
        half = sized(across(motion, pair), width / 2)
        result[:, pair] = np.stack([centre - half, centre + half], axis=1)
    for ends, roots, length in _LIMB_BONES:
        result[:, ends] = result[:, roots] + sized(motion[:, ends] - motion[:, roots], length)
    return result


def stretched(motion: Floats, frames: int) -> Floats:
    return blend_frames(motion, np.linspace(0, len(motion) - 1, max(2, frames)))


def looped(motion: Floats, frames: int) -> Floats:
    """Play forward and back until there are enough frames."""
    return np.pad(motion, [(0, max(0, frames - len(motion))), (0, 0), (0, 0)], "symmetric")[:frames]


def mirrored(joints: Floats) -> Floats:
    return joints[..., LAYOUT.mirror, :] * np.array([-1, 1, 1], np.float32)


def heading(motion: Floats) -> Floats:
    """Return each frame's angle about y; 0 faces -z."""
    line = across(motion, SHOULDERS) + across(motion, HIPS)
    return np.arctan2(line[:, 2], line[:, 0])


def centred(motion: Floats, frame: int = 0) -> Floats:
    """Return the motion with one of its frames at the origin, on the floor, facing -z."""
    pose = motion[frame][None]
    origin = middle(pose, HIPS)[0]
    origin[1] = pose[0, :, 1].min()
    return (motion - origin) @ rotations(-heading(pose), 0, 2)[0]


def continued(first: Floats, second: Floats, ease: int) -> Floats:
    """Return the second motion from where the first ends, with their difference fading out."""
    lines = [across(pose, SHOULDERS) + across(pose, HIPS) for pose in (first[-1:], second[:1])]
    if min(np.hypot(*line[0, ::2]) for line in lines) > 0.3:  # lying on a side has no heading
        second = second @ rotations(heading(first[-1:]) - heading(second[:1]), 0, 2)[0]
    shift = middle(first[-1:], HIPS)[0] - middle(second[:1], HIPS)[0]
    shift[1] = first[-1, :, 1].min() - second[0, :, 1].min()
    second = second + shift
    fading = np.clip(1 - np.arange(len(second), dtype=np.float32) / min(ease, len(second)), 0, 1)
    return second + (fading**2 * (3 - 2 * fading))[:, None, None] * (first[-1] - second[0])


def closed(motion: Floats) -> Floats:
    """Return the motion bent so that it ends in the pose in which it began."""
    share = np.linspace(0, 1, len(motion), dtype=np.float32)[:, None, None]
    return motion - share * (motion[-1] - motion[0])


def on_the_spot(motion: Floats) -> Floats:
    return motion - middle(motion, HIPS)[:, None] * np.array([1, 0, 1], np.float32)


def postures(motion: Floats) -> Ints:
    """Return each frame's place in POSTURES, or -1 where it is between two."""
    hips = middle(motion, HIPS)
    trunk = (middle(motion, SHOULDERS) - hips)[:, 1] / 0.5
    thighs = (hips[:, None] - motion[:, KNEES])[..., 1].max(axis=1) / 0.45
    legs = (hips[:, None] - motion[:, ANKLES])[..., 1].max(axis=1) / 0.88
    standing, sitting = (thighs > 0.8) & (legs > 0.75), (thighs < 0.62) & (trunk > 0.7)
    return np.select([standing, sitting, (trunk < 0.5) & (legs < 0.38)], [0, 1, 2], -1)


def with_arms(body: Floats, donor: Floats, sides: tuple[int, ...] = (0, 1)) -> Floats:
    """Put the donor's arms (0 left, 1 right) on a body of as many frames."""
    turn = _trunk_axes(donor).transpose(0, 2, 1) @ _trunk_axes(body)
    result = body.copy()
    for side in sides:
        arm, shoulder = [ELBOWS[side], WRISTS[side]], [SHOULDERS[side]]
        result[:, arm] = body[:, shoulder] + (donor[:, arm] - donor[:, shoulder]) @ turn
    return result


def busier_arm(motion: Floats) -> int:
    reach = motion[:, WRISTS] - motion[:, SHOULDERS]
    return int(lengths(reach - reach[0]).mean(axis=0).argmax())


def _trunk_axes(motion: Floats) -> Floats:
    up = middle(motion, SHOULDERS) - middle(motion, HIPS)
    back = np.cross(across(motion, SHOULDERS) + across(motion, HIPS), up)
    axes = np.stack([np.cross(up, back), up, back], axis=1)
    return axes / (lengths(axes)[..., None] + 1e-9)
