"""What a reader found in a file, and the one way in which that becomes a Recording."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats, Ids, Times
from skelrec.base.text import shown
from skelrec.errors import LayoutError
from skelrec.layouts import Layout, get_layout
from skelrec.layouts.axes import STANDARD_AXES, Axes
from skelrec.motion.clips import DEFAULT_FPS
from skelrec.motion.recording import Recording
from skelrec.readers.interpret import body_checks
from skelrec.readers.interpret.joint_order import (
    choose_layout,
    split_confidence,
    unused_layout_note,
)
from skelrec.readers.interpret.named_joints import by_name, by_number
from skelrec.readers.interpret.settling import are_fractions, build_recording
from skelrec.readers.options import ReadOptions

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
    values, dims, layout, notes = _with_layout(poses, options)
    axes = None
    is_settled = layout.name in poses.usual or (
        options.layout is not None and layout == get_layout(options.layout)
    )
    if layout.dims == 3 and not is_settled and not options.up:
        axes, notes = _axes_of(values[..., :3], layout, notes)
    joints, confidence = split_confidence(values, layout, dims)
    if confidence is not None and not (confidence > 0).any():
        confidence = None  # a column that the tool never filled in

    if layout.dims == 2:
        joints[(joints[..., 0] == -1) & (joints[..., 1] == -1)] = np.nan
        if options.aspect is None and are_fractions(joints):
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


def _with_layout(
    poses: Poses, options: ReadOptions
) -> tuple[Floats, int | None, Layout, tuple[str, ...]]:
    """Return the values in a layout's order, their dims if known, that layout and any notes."""
    values, dims = poses.values, poses.dims
    given = None if options.layout is None else get_layout(options.layout)
    if poses.names is not None:
        if named := by_name(values, poses.names, dims, given):
            return *named, unused_layout_note(None if named[2] is given else given)
        numbered = by_number(values, poses.names, given)
        if numbered is None and given is None and not poses.usual:
            raise LayoutError(
                f"{poses.source}: cannot tell which joints {shown(', '.join(poses.names))} are; "
                "pass --layout with their order"
            )
        values = values if numbered is None else numbered
        is_triples = dims == values.shape[3] == 3 and values.shape[2] != 33
        if is_triples and body_checks.has_scores_for_z(values):
            dims = 2  # a script called the confidence z
    return values, dims, *choose_layout(values, options, poses.source, dims, poses.usual)


def _axes_of(
    joints: Floats, layout: Layout, notes: tuple[str, ...]
) -> tuple[Axes, tuple[str, ...]]:
    """Return the axes that make a body of 3D joints, with a note on any surprise."""
    usual = layout.axes if layout.name in (*_SENSORS, "h36m17") else STANDARD_AXES[3]
    up = body_checks.find_up(joints, layout, usual.up, is_sensor=layout.name in _SENSORS)
    axes = usual if up == usual.up else Axes(up)
    if up != usual.up:
        notes += (f"the body stands along {up}, so that is taken as up (--up)",)
    if layout.name not in _SENSORS and body_checks.faces_backwards(joints, layout, axes):
        axes = Axes(up, not axes.left_handed)
        notes += (f"the body's shape shows {'left' if axes.left_handed else 'right'}-handed axes",)
    return axes, notes
