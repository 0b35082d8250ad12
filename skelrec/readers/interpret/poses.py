"""What a reader found, and the one way in which that becomes a Recording.

Files, arrays and live frames all pass through `interpret`, so the same joints get the same answer.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from skelrec.base.arrays import Floats, Ids, Times
from skelrec.base.limits import check_size
from skelrec.errors import LayoutError, RecordingError
from skelrec.layouts import LAYOUTS, Layout, get_layout
from skelrec.layouts.axes import Conversion, Evidence, OtherAxes, picture_turns
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.body import Body, spread
from skelrec.readers.interpret.joint_order import Order, orders_of
from skelrec.readers.interpret.orientation import Convention, Orientation, orient, stated_axes
from skelrec.readers.interpret.reading import Reading, plain_reading, reading_of
from skelrec.readers.interpret.timing import frame_times
from skelrec.readers.options import ReadOptions

SAMPLE_FRAMES = 24  # are enough to judge a body by
_SAMPLE_POSES = 100
# The largest misfit of a body whose joint order is guessed, and of one whose order is known.
_SOUND, _BEARABLE = 1.0, {2: 3.0, 3: 1.6}
_CLEARLY_BETTER, _ODD = 0.2, 0.6  # in misfit
_WIDEST_FRACTION = 4  # of a picture's width, since tools guess at joints outside it
_SENSORS = ("kinect2", "kinect1", "azure", "openni15", "nuitrack", "mediapipe_world")
_ASPECT_NOTE = "x and y are fractions of a picture, assumed square (--aspect)"
GUESSED_NOTE = "the joints have no names; taken as {} (--layout)"
UNUSED_NOTE = "the joints have a layout of their own, so {} is not used"


@dataclass(frozen=True, eq=False)
class Poses:
    """A source's contents, in its own joint order and axes.

    Attributes:
        values: (frames, people, joints, columns): coordinates, then perhaps a confidence.
        dims: how many columns are coordinates, if the source says.
        names: the joints' names as the source spells them.
        usual: the layouts that the source's tool writes.
        aspect: the picture's width over its height, if the source says.
        trusted: it is a data set whose axes are known, so nothing is turned or refused.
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
    trusted: bool = False


@dataclass(frozen=True, eq=False)
class Interpretation:
    """Everything that was decided about a source's values."""

    reading: Reading
    conversion: Conversion
    other_axes: tuple[OtherAxes, ...]
    notes: tuple[str, ...]

    @property
    def is_doubtful(self) -> bool:
        """Whether more frames may yet show other axes."""
        least = Evidence.SLIGHT if self.reading.layout.dims == 3 else Evidence.LIKELY
        return any(other.evidence >= least for other in self.other_axes)

    def reads_like(self, other: "Interpretation") -> bool:
        own, others = (
            (one.conversion, one.reading.layout, one.reading.score_column) for one in (self, other)
        )
        return own == others

    def recording(
        self, poses: Poses, time_s: Times, notes: tuple[str, ...] = (), has_scores: bool = False
    ) -> Recording:
        joints, confidence, marks = self.reading.joints_of(poses.values, has_scores)
        layout, conversion = self.reading.layout, self.conversion
        joints = conversion.to_standard(joints)
        if conversion.mirrored:
            joints = joints.take(layout.mirror, axis=-2)
            confidence = None if confidence is None else confidence.take(layout.mirror, axis=-1)
        return Recording(
            *(joints, time_s, layout, confidence, poses.ids, poses.source, poses.format),
            notes=poses.notes + self.notes + marks + notes,
            conversion=conversion,
            other_axes=self.other_axes,
        )


def recording_of(poses: Poses, options: ReadOptions) -> Recording:
    """Work out the layout, axes and times of a source's poses, and return its Recording."""
    check_size(poses.source, *poses.values.shape[:3])
    if not len(poses.values):
        raise RecordingError(f"{poses.source}: holds no frames")
    time_s, notes = frame_times(poses.time_s, len(poses.values), options, poses.source)
    poses = without_joint_numbers(poses)
    recording = interpret(poses, options).recording(poses, time_s, notes)
    if math.isnan(recording.joints.item(0)) and np.isnan(recording.joints).all():
        raise RecordingError(f"{poses.source}: nobody is in any frame")
    return recording


def without_joint_numbers(poses: Poses) -> Poses:
    """Drop a first column that only numbers the joints, as in cvzone's [id, x, y, z]."""
    first = poses.values[:, 0, :, 0]
    count, columns = poses.values.shape[2:]
    is_likely = columns > 2 and np.fmax.reduce(first[:, -1]) == count - 1
    if is_likely and (np.fmax.reduce(first) == np.arange(count)).all():
        return replace(poses, values=poses.values[..., 1:], dims=None)
    return poses


def interpret(poses: Poses, options: ReadOptions) -> Interpretation:
    """Return the reading and axes that make the soundest body of the poses.

    Raises:
        LayoutError: no reading makes a body, or several do.
    """
    orders = orders_of(poses.values.shape[2:], poses.names, poses.usual, options, poses.source)
    is_unused = options.layout is not None and not (orders and orders[0].basis == "option")
    with np.errstate(over="ignore", invalid="ignore"):
        plain = [one for order in orders if (one := plain_reading(order, poses.values, poses.dims))]
    if len(plain) == 1 and not is_unused:
        reading, points = plain[0], poses.values[:: 1 + len(poses.values) // 2, 0]
        layout, is_guess = reading.layout, reading.order.basis == "guess"
        notes: tuple[str, ...] = (GUESSED_NOTE.format(layout.name),) if is_guess else ()
        orientation = Orientation(stated_axes(layout.axes, options, layout.dims))
    else:
        sample = _sample(poses.values)
        reading, body, notes = _best_reading(poses, orders, sample, options)
        layout, points = reading.layout, body.poses
        orientation = Orientation(stated_axes(layout.axes, options, layout.dims))
        if not poses.trusted:
            orientation = orient(body, options, _convention(reading, body, sample))

    aspect = None
    if layout.dims == 2 and not np.count_nonzero(np.abs(points[..., 0]) > _WIDEST_FRACTION):
        aspect = options.aspect or poses.aspect
        notes += () if aspect else (_ASPECT_NOTE,)
    conversion = Conversion(orientation.axes, options.mirrored, aspect or 1.0)
    others = tuple(conversion.towards(*other, layout.dims) for other in orientation.others)
    if layout.dims == 2 and not (options.up or poses.trusted):
        others += picture_turns(conversion)
    return Interpretation(reading, conversion, others, notes + reading.notes + orientation.notes)


def _convention(reading: Reading, body: Body, sample: Floats) -> Convention:
    layout, order = reading.layout, reading.order
    other_ups, is_telltale = tuple[str, ...](), False
    if layout.dims == 3 and layout.name not in _SENSORS:
        other_ups = ("y", "-y", "z")
    elif (layout.name, reading.score_column) == ("coco17", 2) and order.basis != "tool":
        # MoveNet writes y before x, as fractions, and its scores stay below other tools'.
        scores = sample[..., -1][sample[..., -1] > 0]
        other_ups = ("-x",) * bool(body.size < 1 and 20 * (scores > 0.95).sum() < len(scores))
        is_telltale = spread(scores) > 0.25
    elif (layout.name, order.columns) == ("mediapipe", 3) and reading.score_column is None:
        other_ups = ("y",) * (body.size > 1 and not (sample % 1 > 0).any())  # cvzone, for Unity
    return Convention(other_ups, is_telltale, order.is_users_own, order.basis == "names")


def _sample(values: Floats) -> Floats:
    """Return a few (poses, joints, columns) from all over a recording, without empty places."""
    poses = values[:: 1 + len(values) // SAMPLE_FRAMES].reshape(-1, *values.shape[2:])
    present = (np.abs(poses[..., 0]) > 0).any(axis=1)
    if np.count_nonzero(present) < min(len(poses), SAMPLE_FRAMES // 2):
        poses = values.reshape(-1, *values.shape[2:])
        present = (np.abs(poses[..., 0]) > 0).any(axis=1)
    if present.any() and not present.all():
        poses = poses[present]
    return poses[:: 1 + len(poses) // _SAMPLE_POSES]


def _best_reading(
    poses: Poses, orders: list[Order], sample: Floats, options: ReadOptions
) -> tuple[Reading, Body, tuple[str, ...]]:
    source, (count, columns) = poses.source, sample.shape[1:]

    def ranked(orders: list[Order]) -> list[tuple[float, Reading, Body]]:
        found: dict[Layout, tuple[float, Reading, Body]] = {}
        for order in orders:
            reading, body = reading_of(order, sample, poses.dims)
            # A layout is likelier whole, and in the dims of its own tool.
            odd = (reading.layout != order.layout) + (-1 in (order.picks or ()))
            score = body.misfit + _ODD * (odd + math.isnan(body.size))
            if score < found.get(reading.layout, [math.inf])[0]:
                found[reading.layout] = (score, reading, body)
        return sorted(found.values(), key=lambda entry: entry[0])

    def offer(found: list[tuple[float, Reading, Body]]) -> str:
        return " or ".join(
            f"--layout {(one.layout if one.layout.name in LAYOUTS else one.order.layout).name} "
            f"({body.dims}D)"
            for _, one, body in found
            if one.order.basis == "guess" and body.misfit < _SOUND / 2
        )

    found = ranked(orders)
    given = None if options.layout is None else get_layout(options.layout)
    if given is not None and (not found or found[0][1].order.basis == "guess"):
        raise LayoutError(
            f"{source}: has {count} joints of {columns} values, but the layout {given.name} has "
            f"{len(given)} in {given.dims}D" + (f"; try {offer(found)}" if offer(found) else "")
        )
    if not found:
        raise LayoutError(
            f"{source}: no built-in layout has {count} joints of {columns} values; "
            "name them in a JSON file and pass --layout FILE.json"
        )
    score, reading, body = found[0]
    basis, name = reading.order.basis, reading.layout.name
    limit = _SOUND if basis == "guess" else _BEARABLE[body.dims]
    is_checked = not (poses.trusted or basis == "tool" or reading.order.is_users_own)
    better = []
    if is_checked and basis == "option" and body.misfit > 0.5:
        # The layout may also have cut a flat row into the wrong number of joints.
        shapes, unstated = {(count, columns), (count * columns, 1)}, replace(options, layout=None)
        others = ranked([one for at in shapes for one in orders_of(at, None, (), unstated, source)])
        better = [one for one in others if one[2].misfit < body.misfit - 0.5 and offer([one])]
    if better or (is_checked and body.misfit > limit):
        cause = max(body.flaws, key=body.flaws.__getitem__)
        advice = "if they are positions in another order, name them with --layout FILE.json"
        if better or basis == "names":
            advice = f"try {offer(better)}" if better else "are these values positions?"
        raise LayoutError(f"{source}: the joints make no human body as {name}: {cause}; {advice}")
    if basis == "guess":
        close = [entry for entry in found if entry[0] < score + _CLEARLY_BETTER]
        if " or " in offer(close):
            raise LayoutError(f"{source}: the unnamed joints are ambiguous; pass {offer(close)}")
        return reading, body, (GUESSED_NOTE.format(name),)
    return reading, body, (UNUSED_NOTE.format(given.name),) if given and basis != "option" else ()
