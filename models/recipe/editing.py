"""Cutting and splicing motions: (frames, 13, 3) on `common13`, in metres, at FPS."""

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import Clip, blend_frames
from skelrec.motion.geometry import rotations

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
    return np.linalg.norm(vectors, axis=-1)


def middle(motion: Floats, pair: list[int]) -> Floats:
    return (motion[:, pair[0]] + motion[:, pair[1]]) / 2


def across(motion: Floats, pair: list[int]) -> Floats:
    return motion[:, pair[1]] - motion[:, pair[0]]


def motion_of(clip: Clip) -> Floats:
    return standardised(clip.resampled(max(2, round(clip.duration_s * FPS)))[:, 0])


def standardised(motion: Floats) -> Floats:
    """Give every source one build, so that a build cannot tell which classes a clip may be."""

    def sized(vectors: Floats, length: float) -> Floats:
        return vectors * (length / np.median(lengths(vectors)))

    neck, pelvis = middle(motion, SHOULDERS), middle(motion, HIPS)
    leg = np.median(lengths(motion[:, KNEES] - motion[:, HIPS]))
    leg += np.median(lengths(motion[:, ANKLES] - motion[:, KNEES]))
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


def joined(first: Floats, second: Floats) -> Floats:
    """Let the second motion go on from where the first ends."""
    first, second = centred(first, -1), centred(second)
    overlap = min(FPS // 3, len(first) // 2, len(second) // 2)
    second = second - (middle(second, HIPS)[overlap] * (1, 0, 1)).astype(np.float32)
    share = np.linspace(0, 1, overlap, dtype=np.float32)[:, None, None]
    blend = first[len(first) - overlap :] * (1 - share) + second[:overlap] * share
    return np.concatenate([first[: len(first) - overlap], blend, second[overlap:]])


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


def active_span(motion: Floats) -> tuple[int, int]:
    """Return the first and the end frame of what lies between the opening and closing poses."""
    started, unfinished = (lengths(motion - motion[end]).max(axis=1) > 0.12 for end in (0, -1))
    if not started.any() or not unfinished.any():
        return 0, len(motion)
    start, end = int(started.argmax()), len(motion) - int(unfinished[::-1].argmax())
    return (start, end) if end - start > FPS // 3 else (0, len(motion))


def _trunk_axes(motion: Floats) -> Floats:
    up = middle(motion, SHOULDERS) - middle(motion, HIPS)
    back = np.cross(across(motion, SHOULDERS) + across(motion, HIPS), up)
    axes = np.stack([np.cross(up, back), up, back], axis=1)
    return axes / (lengths(axes)[..., None] + 1e-9)
