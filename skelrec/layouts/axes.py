"""Turning a tool's axes into skelrec's: 3D right-handed with y up, 2D with y down."""

from dataclasses import dataclass

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.errors import UsageError

# The rotation that brings each up axis home, as the source column and sign of every new axis.
_TURNS: dict[int, dict[str, tuple[tuple[int, ...], tuple[int, ...]]]] = {
    3: {
        "y": ((0, 1, 2), (1, 1, 1)),
        "-y": ((0, 1, 2), (-1, -1, 1)),
        "z": ((0, 2, 1), (1, 1, -1)),
        "-z": ((0, 2, 1), (1, -1, 1)),
        "x": ((1, 0, 2), (-1, 1, 1)),
        "-x": ((1, 0, 2), (1, -1, 1)),
    },
    2: {
        "-y": ((0, 1), (1, 1)),
        "y": ((0, 1), (1, -1)),  # a plot's axes, not an upside-down camera
        "x": ((1, 0), (1, -1)),
        "-x": ((1, 0), (-1, 1)),
    },
}
UP_AXES = tuple(_TURNS[3])


@dataclass(frozen=True)
class Axes:
    """A source's axes: which one points up, and whether they are left-handed."""

    up: str = "y"
    left_handed: bool = False

    def to_standard(self, joints: Floats) -> Floats:
        """Return (..., dims) joints in skelrec's axes."""
        dims = joints.shape[-1]
        if self == STANDARD_AXES[dims]:
            return joints
        if self.up not in _TURNS[dims]:
            raise UsageError(f"up must be one of {', '.join(_TURNS[dims])} for {dims}D joints")
        columns, signs = _TURNS[dims][self.up]
        factors = np.array(signs, np.float32)
        if self.left_handed:
            factors[0] *= -1
        return joints.take(columns, axis=-1) * factors


STANDARD_AXES = {3: Axes("y"), 2: Axes("-y")}
