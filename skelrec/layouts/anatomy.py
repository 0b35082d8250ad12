"""What anatomical joint names imply: sides, the bone tree and body parts."""

from collections.abc import Sequence

PARTS = ("trunk", "left_arm", "right_arm", "left_leg", "right_leg")
TORSO = ("left_shoulder", "right_shoulder", "left_hip", "right_hip")

_TOP = "thorax neck upper_neck head nose"
_HAND = "hand wrist elbow"
# A joint hangs from the first of these that the layout has, on its own side or the midline.
_PARENTS = {
    "neck": "thorax",
    "upper_neck": "neck thorax",
    "head": "upper_neck neck thorax",
    "head_top": "head nose neck",
    "nose": "head neck thorax",
    "eye": "nose head",
    "ear": "eye nose head",
    "mouth": "nose head",
    "face": "nose head",
    "chest": _TOP,
    "spine": f"chest {_TOP}",
    "pelvis": f"spine chest {_TOP}",
    "collar": f"chest {_TOP}",
    "shoulder": f"collar {_TOP} chest spine pelvis",
    "elbow": "shoulder",
    "wrist": "elbow shoulder",
    "hand": "wrist elbow",
    "hand_tip": f"thumb {_HAND}",
    "thumb": _HAND,
    "index": _HAND,
    "pinky": _HAND,
    "hip": "pelvis spine chest thorax neck shoulder",
    "knee": "hip",
    "ankle": "knee hip",
    "foot": "ankle knee",
    "small_toe": "foot ankle",
    "heel": "ankle knee",
}
_LIMBS = {"collar": "arm", "shoulder": "arm", "elbow": "arm", "hip": "leg", "knee": "leg"}


def split_side(name: str) -> tuple[str, str]:
    """Return ("left_", "elbow") for "left_elbow"; a midline joint's side is ""."""
    side = next((side for side in ("left_", "right_") if name.startswith(side)), "")
    return side, name.removeprefix(side)


def opposite(name: str) -> str:
    """Return the name of the same joint on the other side."""
    side, bare = split_side(name)
    return {"left_": "right_", "right_": "left_", "": ""}[side] + bare


def derive_parents(names: Sequence[str]) -> tuple[int, ...]:
    """Return each joint's parent; joints that anatomy does not place hang from the root."""
    index = {name: position for position, name in enumerate(names)}

    def parent(name: str) -> int | None:
        side, bare = split_side(name)
        choices = _PARENTS.get(bare) or _PARENTS.get(bare.split("_")[0], "")
        found = (index.get(side + choice, index.get(choice)) for choice in choices.split())
        return next((position for position in found if position is not None), None)

    parents = [parent(name) for name in names]
    orphans = [position for position, found in enumerate(parents) if found is None]
    root = max(orphans, key=parents.count)
    return tuple(root if found is None else found for found in parents)


def derive_parts(names: Sequence[str], parents: Sequence[int]) -> dict[str, tuple[int, ...]]:
    """Return the joints of each body part that has any."""

    def part(joint: int) -> str:
        while True:
            side, bare = split_side(names[joint])
            if side and bare in _LIMBS:
                return side + _LIMBS[bare]
            if not side or parents[joint] == joint:
                return "trunk"
            joint = parents[joint]

    found = [part(joint) for joint in range(len(names))]
    return {
        name: tuple(joint for joint, owner in enumerate(found) if owner == name)
        for name in PARTS
        if name in found
    }
