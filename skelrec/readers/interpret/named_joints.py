"""The order of joints that have names or numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from skelrec.base.text import squashed
from skelrec.layouts import LAYOUTS, Layout, layout_from_names
from skelrec.layouts.anatomy import TORSO
from skelrec.readers.interpret.joint_names import anatomical_names

Picks = tuple[int, ...]
"""For each joint of a layout, its place in the source; -1 if the source lacks it."""

_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,4})([^0-9]*)")
_FINGER = re.compile("thumb|index|middle|ring|pinky|little")
_BODY_COUNTS = frozenset(map(len, LAYOUTS.values()))
_MEDIAPIPE, _COCO, _OPENNI = LAYOUTS["mediapipe"], LAYOUTS["coco17"], LAYOUTS["openni15"]


def spelled_by(names: Sequence[str], layout: Layout) -> Picks | None:
    """Return where each joint of `layout` is among the names, if all of them are there."""
    for spelling in (anatomical_names(names), names):
        place = {squashed(name): joint for joint, name in enumerate(spelling) if name}
        picks = tuple(place.get(squashed(name), -1) for name in layout.joint_names)
        if -1 not in picks:
            return picks
    return None


@lru_cache(maxsize=64)
def by_name(names: tuple[str, ...], has_order: bool) -> tuple[Layout, Picks] | None:
    """Return the layout that the names spell; None if they describe no body.

    Args:
        has_order: the user gave a layout, which serves unless the names include a torso.
    """
    anatomical = anatomical_names(names)
    place = {name: joint for joint, name in enumerate(anatomical) if name}
    if not place.keys() & set(TORSO) and (len(place) < len(names) / 2 or has_order):
        return None
    for layout in LAYOUTS.values():
        if len(layout) == len(names) and len(place) >= len(TORSO):
            pairs = zip(anatomical, layout.joint_names, strict=True)
            if all(name in (own, None) for name, own in pairs):
                return layout, tuple(range(len(names)))
        # In another order, only the word "torso" points to OpenNI's or Nuitrack's left-handed axes.
        is_foreign = layout.axes == _OPENNI.axes and "torso" not in "".join(names).casefold()
        if place.keys() == set(layout.joint_names) and not is_foreign:
            return layout, tuple(place[name] for name in layout.joint_names)
    return layout_from_names(list(place), 3), tuple(place.values())


def as_hand(names: Sequence[str]) -> Layout | None:
    """Return the layout of joints that are named after fingers, each finger from its base out."""
    joints = list(map(squashed, names))
    fingers = [(match := _FINGER.search(name)) and name[: match.end()] for name in joints]
    if len(set(filter(None, fingers))) < 3 or len(set(joints)) < len(joints):
        return None
    root = fingers.index(None) if None in fingers else 0
    parents = [
        at - 1 if finger and at and finger == fingers[at - 1] else root
        for at, finger in enumerate(fingers)
    ]
    return replace(Layout.of(f"{len(joints)} hand joints", joints, 3), parents=tuple(parents))


def by_number(names: Sequence[str], given: Layout | None) -> Picks | None:
    """Return joints such as L0, L1, ... in that order; None if they are not so."""
    families: dict[tuple[str, str], dict[int, int]] = {}
    for joint, name in enumerate(names):
        if match := _NUMBERED.fullmatch(squashed(name) or "0"):
            families.setdefault((match[1], match[3]), {}).setdefault(int(match[2]), joint)
    counts = _BODY_COUNTS if given is None else {len(given)}
    # Beside the body there may be a box, a face or hands.
    place = max(families.values(), key=lambda own: (len(own) in counts, len(own)), default={})
    if len(place) < len(TORSO):
        return None
    first, last = min(place), max(place)
    is_whole = first <= 1 or (len(place) in counts and (given or last >= len(_MEDIAPIPE)))
    if len(place) == last - first + 1 and is_whole:
        return tuple(place[number] for number in range(first, last + 1))
    # A script kept only some of a tool's joints, under the tool's numbers.
    size = len(given or (_COCO if last < len(_COCO) else _MEDIAPIPE))
    return tuple(place.get(number, -1) for number in range(size)) if last < size else None
