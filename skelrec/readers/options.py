"""What a user can state about a recording that its file does not."""

import math
from dataclasses import dataclass
from typing import TypedDict

from skelrec.base.files import PathLike
from skelrec.errors import UsageError
from skelrec.layouts import Layout
from skelrec.layouts.axes import UP_AXES


@dataclass(frozen=True)
class ReadOptions:
    """The options for reading, shared by every command and call that takes a recording.

    Attributes:
        layout: a built-in layout's name, a JSON file or a Layout.
        fps: frames a second, for a recording without times.
        up: the axis that points up: x, y or z, with a minus sign if it points down.
        mirrored: the source saw a mirror image, as a selfie camera does.
        aspect: the picture's width over its height, for 2D joints given as fractions of it.
        left_handed: the 3D axes are left-handed, as Unity's are. In 2D, x is negated.
        right_handed: the 3D axes are right-handed, whatever the layout or the body suggests.
        model_layout: the layout of the model in use, which joints that fit it are taken to have.
    """

    layout: Layout | PathLike | None = None
    fps: float | None = None
    up: str | None = None
    mirrored: bool = False
    aspect: float | None = None
    left_handed: bool = False
    right_handed: bool = False
    model_layout: Layout | None = None

    def __post_init__(self) -> None:
        for name, value in (("fps", self.fps), ("aspect", self.aspect)):
            if value is not None and not (math.isfinite(value) and value > 0):
                raise UsageError(f"{name} must be above 0, not {value}")
        if self.up is not None and self.up not in UP_AXES:
            raise UsageError(f"up must be one of {', '.join(UP_AXES)}, not {self.up!r}")
        if self.left_handed and self.right_handed:
            raise UsageError("axes cannot be both left-handed and right-handed")


class ReadKeywords(TypedDict, total=False):
    """The fields of ReadOptions, as keyword arguments."""

    layout: Layout | PathLike | None
    fps: float | None
    up: str | None
    mirrored: bool
    aspect: float | None
    left_handed: bool
    right_handed: bool
