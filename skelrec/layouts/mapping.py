"""Moving joints from one layout to another, by name."""

from functools import lru_cache

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.errors import LayoutError
from skelrec.layouts.anatomy import TORSO, split_side
from skelrec.layouts.layout import Layout

_SHOULDERS = "left_shoulder right_shoulder"
_HIPS = "left_hip right_hip"
_FACE = ("left_ear right_ear", "left_eye right_eye", "nose", "left_ear", "right_ear")
# Stand-ins for a joint that a layout lacks, best first; each is the mean of the joints named.
_STAND_INS = {
    "pelvis": (_HIPS,),
    "spine": (f"{_SHOULDERS} {_HIPS}",),
    "chest": ("thorax", _SHOULDERS),
    "thorax": (_SHOULDERS, "neck"),
    "neck": ("upper_neck", "thorax", _SHOULDERS),
    "upper_neck": ("neck", _SHOULDERS),
    "head": (*_FACE, "head_top neck", "head_top"),
    "head_top": ("head", *_FACE),
    "nose": ("head",),
    "eye": ("nose", "head"),
    "ear": ("head", "nose"),
    "collar": ("shoulder",),
    "wrist": ("hand",),
    "hand": ("index pinky", "wrist"),
    "hand_tip": ("index", "hand", "wrist"),
    "thumb": ("hand", "wrist"),
    "index": ("hand_tip", "hand", "wrist"),
    "pinky": ("hand", "wrist"),
    "ankle": ("foot",),
    "foot": ("ankle",),
    "small_toe": ("foot", "ankle"),
    "heel": ("ankle",),
}


@lru_cache(maxsize=256)
def sources_of(name: str, layout: Layout) -> tuple[tuple[int, ...], ...]:
    """Return the groups of `layout`'s joints whose mean can serve as `name`, best first."""
    side, bare = split_side(name)
    index = {joint: position for position, joint in enumerate(layout.joint_names)}
    groups: list[tuple[int, ...]] = [(index[name],)] if name in index else []
    for group in _STAND_INS.get(bare, ()):
        found = tuple(index.get(side + joint, index.get(joint, -1)) for joint in group.split())
        if -1 not in found:
            groups.append(found)
    # A limb's lost joint is better interpolated in time than swapped for its neighbour.
    return tuple(groups[:1] if side else groups)


@lru_cache(maxsize=64)
def _plan(source: Layout, target: Layout) -> tuple[list[int], list[int]]:
    """Return a source joint for each target joint, and the targets that are no plain copy."""
    if source.dims != target.dims:
        raise LayoutError(f"its joints are {source.dims}D, but {target.dims}D ones are needed")
    groups = [sources_of(name, source) for name in target.joint_names]
    lacking = [name for name, found in zip(target.joint_names, groups, strict=True) if not found]
    if torso := [name for name in lacking if name in TORSO]:
        raise LayoutError(f"the layout ({source.name}) lacks {', '.join(torso)}")
    if len(lacking) == len(target):
        raise LayoutError(f"the layout ({source.name}) shares no joint name with {target.name}")
    copied = [found[0][0] if found else 0 for found in groups]
    others = [joint for joint, found in enumerate(groups) if sum(map(len, found)) != 1]
    return copied, others


def map_joints(joints: Floats, source: Layout, target: Layout) -> Floats:
    """Return (..., source joints, dims) as (..., target joints, dims), NaN where unknown.

    Raises:
        LayoutError: the dims differ, or `source` cannot supply `target`'s torso.
    """
    if source.joint_names == target.joint_names and source.dims == target.dims:
        return joints
    copied, others = _plan(source, target)
    mapped = joints.take(copied, axis=-2)
    for joint in others:
        value = mapped[..., joint, :]
        value[...] = np.nan
        for group in sources_of(target.joint_names[joint], source):
            mean = sum(joints[..., member, :] for member in group) / len(group)
            np.copyto(value, mean, where=np.isnan(value))
            if not np.isnan(value).any():
                break
    return mapped
