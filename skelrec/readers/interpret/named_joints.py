"""Choosing the layout of joints that have names or numbers, and putting them in its order."""

import re
from collections.abc import Sequence

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.text import squashed
from skelrec.layouts import LAYOUTS, Layout, layout_from_names
from skelrec.layouts.anatomy import TORSO
from skelrec.readers.interpret import body_checks
from skelrec.readers.interpret.joint_names import anatomical_names

_NUMBERED = re.compile(r"([^0-9]*)([0-9]{1,4})([^0-9]*)")
_BODY_COUNTS = frozenset(map(len, LAYOUTS.values()))
_MEDIAPIPE, _COCO = LAYOUTS["mediapipe"], LAYOUTS["coco17"]
_HOLISTIC_COUNTS = (75, 501)  # MediaPipe's body, followed by its hands or its face


def by_name(
    values: Floats, names: Sequence[str], dims: int | None, given: Layout | None
) -> tuple[Floats, int, Layout] | None:
    """Return (frames, people, joints, columns) in a layout's order, their dims, and that layout.

    Returns None where the names do not describe a body, so that the order has to.
    """
    anatomical = anatomical_names(names)
    dims = dims or _coordinate_count(values, given)
    if given is not None and given.dims <= dims:
        wanted = [squashed(name) for name in given.joint_names]
        for spelling in (anatomical, names):
            place = {squashed(name): joint for joint, name in enumerate(spelling) if name}
            if all(name in place for name in wanted):
                return _taken(values, [place[name] for name in wanted]), dims, given
    place = {name: joint for joint, name in enumerate(anatomical) if name}
    if not place.keys() & set(TORSO) and (len(place) < len(names) / 2 or given is not None):
        return None

    layout = _layout_for(anatomical, dims)
    # MediaPipe's picture landmarks have a z, but on another scale than x and y.
    if dims == 3 and not place.keys() & {"head", "spine"}:
        body = _taken(values, list(place.values()))[..., :3], layout_from_names(list(place), 3)
        off_centre = layout.name == "mediapipe_world" and not body_checks.is_centred_on_hips(*body)
        if off_centre or body_checks.is_picture(*body):
            layout = _layout_for(anatomical, 2)
    if len(layout) > len(place):
        return values, dims, layout
    return _taken(values, [place[name] for name in layout.joint_names]), dims, layout


def by_number(values: Floats, names: Sequence[str], given: Layout | None) -> Floats | None:
    """Return the values of joints such as L0, L1, ... in that order; None if they are not so."""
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
        is_holistic = len(place) in _HOLISTIC_COUNTS and len(place) not in counts
        order = [
            place[first + number] for number in range(len(_MEDIAPIPE if is_holistic else place))
        ]
        return _upper_body_padded(_taken(values, order), given)
    # A script kept only some of a tool's joints, under the tool's numbers.
    size = len(given or (_COCO if last < len(_COCO) else _MEDIAPIPE))
    if last >= size:
        return None
    whole = np.full((*values.shape[:2], size, values.shape[3]), np.nan, np.float32)
    whole[:, :, list(place)] = values[:, :, list(place.values())]
    return whole


def _upper_body_padded(values: Floats, given: Layout | None) -> Floats:
    """Widen MediaPipe's 25 upper-body landmarks, which their count would pass off as a Kinect's."""
    if values.shape[2] != 25 or values.shape[3] < 3 or given not in (None, _MEDIAPIPE):
        return values
    upper = Layout.of("upper body", _MEDIAPIPE.joint_names[:25], 3)
    is_depth = (values[..., 2] < 0).any()
    if given is None and not (is_depth and body_checks.is_picture(values[..., :3], upper)):
        return values
    return np.pad(values, [(0, 0), (0, 0), (0, 8), (0, 0)], constant_values=np.nan)


def _coordinate_count(values: Floats, given: Layout | None) -> int:
    """Return the dims of named points whose columns have no names."""
    if values.shape[-1] != 3:
        return min(values.shape[-1], 3)
    if body_checks.has_scores_for_z(values):
        return 2
    could_be_scores = not ((values[..., 2] < 0) | (values[..., 2] > 1)).any()
    return 2 if could_be_scores and (given is None or given.dims == 2) else 3


def _layout_for(names: Sequence[str | None], dims: int) -> Layout:
    """Return the built-in layout that these names spell, in any order, or else a new one."""
    known = [name for name in names if name]
    for layout in LAYOUTS.values():
        in_order = len(layout) == len(names) and all(
            name in (own, None) for name, own in zip(names, layout.joint_names, strict=True)
        )
        spelled = (in_order and len(known) >= len(TORSO)) or set(known) == set(layout.joint_names)
        if spelled and layout.dims == dims:
            return layout
    return layout_from_names(known, dims)


def _taken(values: Floats, order: list[int]) -> Floats:
    return values if order == list(range(values.shape[2])) else values.take(order, axis=2)
