"""How a source's values become skelrec's joints: their order, their dims and what is missing."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import MAX_COORDINATE
from skelrec.layouts import LAYOUTS, Layout
from skelrec.layouts.axes import STANDARD_AXES
from skelrec.motion.cleaning import MIN_CONFIDENCE
from skelrec.readers.interpret.body import Body, is_plain
from skelrec.readers.interpret.joint_order import MEDIAPIPE, Order

_HIGHEST_SCORE = {2: 1.5, 3: 3}  # some 2D tools pass 1, and a Kinect has states up to 3
_PIXELS = 20  # x and y beyond this are neither metres nor fractions of a picture
_MINUS_ONE_NOTE = "joints at -1, -1 are taken as missing"
_DEPTH_NOTE = "x and y look like a picture's, but z fits them as a depth (--layout mediapipe)"
_ZEROS_NOTE = "the confidence is 0 throughout, so it is ignored"


@dataclass(frozen=True, eq=False)
class Reading:
    """Where a layout's joints are among a source's values.

    Attributes:
        score_column: the column of the confidence, if there is one.
    """

    order: Order
    layout: Layout
    score_column: int | None
    notes: tuple[str, ...] = ()

    def joints_of(
        self, values: Floats, has_scores: bool = False
    ) -> tuple[Floats, Floats | None, tuple[str, ...]]:
        """Return new joints in the source's axes, their confidence, and notes on missing marks.

        Zeros, -1, NaN, infinity and a confidence of 0 all become NaN.

        Args:
            values: (..., joints, columns).
            has_scores: earlier frames had a confidence above 0, so zeros here are meant.
        """
        values = _picked(values, self.order)
        joints = values[..., : self.layout.dims].copy()
        confidence = None if self.score_column is None else values[..., self.score_column].copy()
        notes: tuple[str, ...] = ()
        if confidence is not None and not has_scores and not (confidence > 0).any():
            is_unfilled = np.any((confidence == 0) & (np.abs(joints[..., 0]) > 0))
            confidence, notes = None, (_ZEROS_NOTE,) if is_unfilled else ()
        # Only the few joints that begin with 0 or -1 are looked at whole.
        x = joints[..., 0]
        if np.count_nonzero(lost := (x == 0) | (x == -1)):
            points = joints[lost]
            marked = (points[:, :2] == -1).all(axis=1) & (np.abs(points[:, -1]) <= 1)
            notes += (_MINUS_ONE_NOTE,) * bool(marked.any())
            lost[lost] = marked | ~points.any(axis=1)
        if confidence is not None:
            lost |= confidence <= 0
        if not -MAX_COORDINATE < joints.min() <= joints.max() < MAX_COORDINATE:
            for axis in range(self.layout.dims):  # NumPy reduces a short last axis slowly
                lost |= ~(np.abs(joints[..., axis]) < MAX_COORDINATE)
        if np.count_nonzero(lost):
            joints[lost] = np.nan
        return joints, confidence, notes

    def on(self, order: Order) -> "Reading":
        """Return this reading for more joints of the same source."""
        return replace(self, order=order, layout=_in_dims(order.layout, self.layout.dims))

    def body_of(self, sample: Floats) -> Body:
        joints, confidence, _ = self.joints_of(sample)
        if confidence is None:
            return Body(joints, self.layout)
        joints[confidence < MIN_CONFIDENCE] = np.nan
        body = Body(joints, self.layout)
        is_no_score = ((confidence < 0) & (confidence != -1)) | (confidence > 255)
        if self.order.basis != "names" and is_no_score.mean() > 0.1:
            body.flaws["the last value of a joint is no confidence"] = 2.0
        return body


def plain_reading(order: Order, values: Floats, dims: int | None) -> Reading | None:
    """Return the layout's own reading, if the first person plainly has it from start to end."""
    layout, columns = order.layout, order.columns
    # Other tools share MediaPipe's count and any tool's names, with other dims.
    if order.basis == "names":
        is_open = layout not in LAYOUTS.values() or layout.dims not in (3, dims, columns)
    else:
        is_open = order.basis == "guess" and layout == MEDIAPIPE
    is_reordered = order.picks not in (None, tuple(range(values.shape[2])))
    if is_open or is_reordered or columns != values.shape[3] or dims not in (None, layout.dims):
        return None
    poses = values[:: max(1, (len(values) - 1) // 2), 0]
    extra = poses[..., layout.dims :]
    is_scored = not extra.size or 0 <= extra.min() <= extra.max() <= _HIGHEST_SCORE[layout.dims]
    if columns - layout.dims not in (0, 1) or not is_scored:
        return None
    if not is_plain(poses[..., : layout.dims], layout):
        return None
    return Reading(order, layout, layout.dims if extra.size else None)


def reading_of(order: Order, sample: Floats, dims: int | None) -> tuple[Reading, Body]:
    """Return the reading of (poses, joints, columns) in an order, in 2D or 3D, and its body.

    Args:
        dims: how many columns the source calls coordinates, if it says.
    """
    layout, columns = order.layout, order.columns

    def read(layout: Layout, score_column: int, note: str = "") -> tuple[Reading, Body]:
        score = score_column if score_column < columns else None
        reading = Reading(order, layout, score, (note,) if note else ())
        return reading, reading.body_of(sample)

    flat = _in_dims(layout, 2)
    if columns == 2 or dims == 2:
        return read(flat, 2)
    if order.basis == "tool" and dims == layout.dims == 3:
        return read(layout, 3)
    points = _picked(sample, order)[..., :3]
    first = points[..., 0]
    points = points[(np.abs(first) < MAX_COORDINATE) & (first != -1) & points.any(axis=-1)].T.copy()
    *least, least_z = np.fmin.reduce(points, axis=1, initial=np.inf).tolist()
    *most, most_z = np.fmax.reduce(points, axis=1, initial=-np.inf).tolist()
    is_picture = layout.dims == 2 and order.basis != "names"
    highest_score = 100 if is_picture and max(most) > _PIXELS else _HIGHEST_SCORE[2]
    may_be_scores = columns == 3 and least_z >= 0 and most_z <= highest_score
    if may_be_scores and dims is None and is_picture:
        return read(flat, 2)
    if order.is_users_own:
        return read(layout, 3)

    solid = read(_in_dims(layout, 3), 3)
    body = solid[1]
    is_flat = not body.is_solid()
    if (
        may_be_scores
        and most_z > 0
        and (is_flat or (dims is None and most_z <= 1 and min(least) > -0.3 * max(most)))
    ):
        scored = read(flat, 2, "the third value of each joint is taken as its confidence")
        # A true depth makes the bones' lengths steadier than they are in a picture.
        is_steadier = body.varying <= max(0.05, 0.8 * scored[1].varying)
        if is_flat or body.misfit > 0.5 or (order.basis == "names" and not is_steadier):
            return scored
    note = "" if layout == MEDIAPIPE else "z is no depth to scale, so the joints are taken as 2D"
    is_stated = order.basis in ("option", "model", "tool")
    if is_flat or (is_stated and layout.dims == 2 and (layout == MEDIAPIPE or dims == 3)):
        return read(flat, 3, note)
    if is_stated and layout.dims == 3:
        return solid
    if {"head", "spine"} & set(layout.joint_names) and body.misfit < 0.5:
        return solid

    # MediaPipe measures z from between the hips. Its world landmarks do so for x and y as well,
    # while in its picture landmarks z is on another scale than they are.
    x, y, z = (body.along("hips", axis) for axis in np.eye(3, dtype=np.float32))
    if max(abs(x), abs(y)) < 0.1:
        return read(LAYOUTS["mediapipe_world"], 3) if layout == MEDIAPIPE else solid
    if not (x > 0 and y > 0) and not (np.isnan(x) and "nose" in layout.joint_names):
        return solid
    picture = read(flat, 3, note)
    is_head_up = picture[1].along("trunk", np.array([0, -1], np.float32)) > 0.6 and min(least) > 0
    is_relative = least_z < -0.1 * body.size and (not abs(z) > 0.05 or is_head_up)
    is_no_depth = body.misfit > 1 and picture[1].misfit < 0.2 and picture[1].varying < body.varying
    # A depth camera's distances are on another scale than pixels, and mostly than fractions.
    is_no_depth |= is_head_up and (
        max(most) > _PIXELS or body.varying > max(0.05, picture[1].varying)
    )
    if is_relative or is_no_depth:
        return picture
    is_in_picture = is_head_up and layout == MEDIAPIPE and most[0] < 1.2
    return (replace(solid[0], notes=(_DEPTH_NOTE,)), body) if is_in_picture else solid


def _picked(values: Floats, order: Order) -> Floats:
    if values.shape[-1] != order.columns:
        values = values.reshape(*values.shape[:-2], -1, order.columns)
    if order.picks is None or order.picks == tuple(range(values.shape[-2])):
        return values
    values = values.take(order.picks, axis=-2)
    values[..., np.array(order.picks) < 0, :] = np.nan
    return values


@lru_cache(maxsize=64)
def _in_dims(layout: Layout, dims: int) -> Layout:
    """Return a layout with the same joints in 2D or 3D, which then has no tool's axes."""
    if layout.dims == dims:
        return layout
    for other in LAYOUTS.values():
        is_same = (other.joint_names, other.dims) == (layout.joint_names, dims)
        if is_same and other.name != "mediapipe_world":
            return other
    name = layout.name if layout.name.endswith("named joints") else f"{layout.name} in {dims}D"
    return replace(layout, name=name, dims=dims, axes=STANDARD_AXES[dims])
