"""The one type that readers return."""

from dataclasses import dataclass

from skelrec.base.arrays import Floats, Ids, Times
from skelrec.layouts import Layout
from skelrec.layouts.axes import Conversion, OtherAxes
from skelrec.motion.marks import Marks


@dataclass(frozen=True, eq=False)
class Recording:
    """Skeletons over time, as a file holds them.

    Attributes:
        joints: (frames, people, joints, dims), NaN where missing. 3D is right-handed with y up;
            2D has y down. A place on the people axis need not hold one person throughout.
        time_s: (frames,), increasing from 0.
        confidence: (frames, people, joints), where the source has one.
        ids: (frames, people) of str, int or None, where the source names its people.
        source: the file's name, for messages.
        format: the kind of file.
        notes: what was assumed in reading it.
        marks: what happens when, where the file itself says so.
        conversion: how the source's coordinates were turned into these.
        other_axes: the axes that the source may have instead, where the body leaves a doubt.
    """

    joints: Floats
    time_s: Times
    layout: Layout
    confidence: Floats | None = None
    ids: Ids | None = None
    source: str = "array"
    format: str = "array"
    notes: tuple[str, ...] = ()
    marks: Marks | None = None
    conversion: Conversion | None = None
    other_axes: tuple[OtherAxes, ...] = ()
