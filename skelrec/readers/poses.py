"""What a reader found in a file, and the one way in which that becomes a Recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.arrays import Floats, Ids, Times
from skelrec.axes import STANDARD_AXES, Axes
from skelrec.errors import LayoutError
from skelrec.layouts import LAYOUTS, Layout, get_layout, layout_from_names
from skelrec.layouts.anatomy import TORSO
from skelrec.options import DEFAULT_FPS, ReadOptions
from skelrec.readers import body_checks
from skelrec.readers.joint_names import anatomical_names
from skelrec.readers.joint_order import choose_layout, split_confidence, unused_layout_note
from skelrec.readers.text import shown, squashed
from skelrec.recording import Recording, build_recording

ASSUMED_FPS_NOTE = f"no frame rate is stated; {DEFAULT_FPS:g} a second assumed (--fps)"
_ASPECT_NOTE = "x and y are fractions of a picture, assumed square (--aspect)"
_SENSORS = ("kinect2", "kinect1", "azure", "mediapipe_world", "openni15")


@dataclass(frozen=True, eq=False)
class Poses:
    """A file's contents, in its own joint order and axes.

    Attributes:
        values: (frames, people, joints, columns): coordinates, then perhaps a confidence.
        dims: how many columns are coordinates, if the file says.
        names: the joints' names as the file spells them.
        usual: the layouts that the file's tool writes.
        aspect: the picture's width over its height, if the file says.
    """

    values: Floats
    source: str
    format: str
    dims: int | None = None
    names: Sequence[str] | None = None
    usual: Sequence[str] = ()
    time_s: Times | None = None
    ids: Ids | None = None
    aspect: float | None = None
    notes: tuple[str, ...] = ()


def recording_of(poses: Poses, options: ReadOptions) -> Recording:
    """Work out the layout and axes of a file's poses, and return its Recording."""
    values, dims, axes = poses.values, poses.dims, None
    given = None if options.layout is None else get_layout(options.layout)
    if named := _by_name(poses, given):
        values, dims, layout = named
        notes = unused_layout_note(None if layout is given else given)
        if layout.dims == 3 and layout is not given and not options.up:
            axes, notes = _axes_of(values[..., :3], layout, notes)
    else:
        layout, notes = choose_layout(values, options, poses.source, dims, poses.usual)
    joints, confidence = split_confidence(values, layout, dims)
    if confidence is not None and not (confidence > 0).any():
        confidence = None  # a column that the tool never filled in

    if layout.dims == 2:
        joints[(joints[..., 0] == -1) & (joints[..., 1] == -1)] = np.nan
        if options.aspect is None and not (joints > 4).any():
            joints[..., 0] *= poses.aspect or 1
            notes += () if poses.aspect else (_ASPECT_NOTE,)
    if poses.time_s is None and options.fps is None:
        notes += (ASSUMED_FPS_NOTE,)
    return build_recording(
        joints,
        layout,
        options,
        source=poses.source,
        format=poses.format,
        time_s=poses.time_s,
        confidence=confidence,
        ids=poses.ids,
        axes=axes,
        notes=poses.notes + notes,
    )


def _by_name(poses: Poses, given: Layout | None) -> tuple[Floats, int, Layout] | None:
    """Return the values in a layout's order, the coordinate count and that layout.

    Returns None where the joints' order has to settle the layout instead.
    """
    if poses.names is None:
        return None
    values, names = poses.values, anatomical_names(poses.names)
    dims = poses.dims or _coordinate_count(values, given)
    if given is not None and given.dims <= dims:
        wanted = [squashed(name) for name in given.joint_names]
        for spelling in (names, poses.names):
            place = {squashed(name): joint for joint, name in enumerate(spelling) if name}
            if all(name in place for name in wanted):
                return _reordered(values, [place[name] for name in wanted]), dims, given
    known = [name for name in names if name]
    if not any(name in TORSO for name in known):
        if given is None and len(known) == 0 and not poses.usual:
            raise LayoutError(
                f"{poses.source}: cannot tell which joints {shown(', '.join(poses.names))} are; "
                "pass --layout with their order"
            )
        if not known or (given is not None and len(given) == len(names)):
            return None

    place = {name: joint for joint, name in enumerate(names) if name}
    chosen = _reordered(values, list(place.values()))
    layout = _layout_for(names, dims)
    # MediaPipe's picture landmarks have a z, but on another scale than x and y.
    is_landmarks = "pelvis" not in place and "head" not in place
    if dims == 3 and is_landmarks:
        if body_checks.is_picture(chosen[..., :3], layout_from_names(known, 3)) or (
            layout.name == "mediapipe_world"
            and not body_checks.is_centred_on_hips(chosen[..., :3], layout_from_names(known, 3))
        ):
            layout = _layout_for(names, 2)
    if len(layout) > len(place):
        return values, dims, layout
    return _reordered(values, [place[name] for name in layout.joint_names]), dims, layout


def _coordinate_count(values: Floats, given: Layout | None) -> int:
    """Return the dims of named points whose columns have no names."""
    if values.shape[-1] != 3:
        return min(values.shape[-1], 3)
    if given is not None:
        return given.dims
    third = values[..., 2]
    in_pixels = (values[..., :2] > 20).any()
    scores = not ((third < 0) | (third > (1.5 if in_pixels else 1))).any()
    return 2 if scores else 3


def _layout_for(names: Sequence[str | None], dims: int) -> Layout:
    """Return the built-in layout that these names spell, in any order, or else a new one."""
    known = [name for name in names if name]
    for layout in LAYOUTS.values():
        if layout.dims != dims:
            continue
        in_order = len(layout) == len(names) and all(
            name in (own, None) for name, own in zip(names, layout.joint_names, strict=True)
        )
        if (in_order and len(known) >= len(TORSO)) or set(known) == set(layout.joint_names):
            return layout
    return layout_from_names(known, dims)


def _reordered(values: Floats, order: list[int]) -> Floats:
    return values if order == list(range(values.shape[2])) else values.take(order, axis=2)


def _axes_of(
    joints: Floats, layout: Layout, notes: tuple[str, ...]
) -> tuple[Axes, tuple[str, ...]]:
    """Return the axes that make a body of named 3D joints, with a note on any surprise."""
    usual = layout.axes if layout.name in (*_SENSORS, "h36m17") else STANDARD_AXES[3]
    up = body_checks.find_up(joints, layout, usual.up)
    # A depth camera has no floor at 0, so only a body that is upside down can overrule it.
    if layout.name in _SENSORS and up.strip("-") != "y":
        up = usual.up
    axes = usual if up == usual.up else Axes(up)
    if up != usual.up:
        notes += (f"the body stands along {up}, so that is taken as up (--up)",)
    if body_checks.faces_backwards(joints, layout, axes):
        axes = Axes(up, not axes.left_handed)
        notes += (f"the body's shape shows {'left' if axes.left_handed else 'right'}-handed axes",)
    return axes, notes
