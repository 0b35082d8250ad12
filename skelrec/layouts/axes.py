"""Turning a tool's axes into skelrec's: 3D right-handed with y up, 2D with y down."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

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


class OtherAxes(NamedTuple):
    """Axes that a source may have instead of those with which it was read.

    Attributes:
        options: the reading options that say so.
        matrix: the joints would be `joints @ matrix`.
        is_likely: the body speaks for them, and does not merely allow them.
    """

    options: str
    matrix: Floats
    is_likely: bool


@dataclass(frozen=True)
class Conversion:
    """All that turns a source's coordinates into skelrec's.

    Attributes:
        mirrored: x is negated, and whoever converts must also swap left and right.
        aspect: the factor on the picture's width.
    """

    axes: Axes
    mirrored: bool = False
    aspect: float = 1.0

    def to_standard(self, joints: Floats) -> Floats:
        """Return (..., dims) joints in skelrec's axes."""
        dims = joints.shape[-1]
        if self.axes == STANDARD_AXES[dims] and not self.mirrored and self.aspect == 1:
            return joints
        return (joints.reshape(-1, dims) @ self.matrix(dims)).reshape(joints.shape)

    def matrix(self, dims: int) -> Floats:
        return _matrix(self, dims)

    def towards(self, axes: Axes, is_likely: bool, dims: int) -> OtherAxes:
        """Return the change from these axes to others."""
        options = [f"--up {axes.up}"] * (axes.up != self.axes.up or dims == 2)
        if axes.left_handed != (self.axes.left_handed and dims == 3):
            options.append("--left-handed" if axes.left_handed else "--right-handed")
        matrix = np.linalg.inv(self.matrix(dims)) @ replace(self, axes=axes).matrix(dims)
        return OtherAxes(" ".join(options), matrix, is_likely)


@lru_cache(maxsize=64)
def _matrix(conversion: Conversion, dims: int) -> Floats:
    matrix = conversion.axes.to_standard(np.eye(dims, dtype=np.float32))
    # The width is the source's first column, unless it writes y before x.
    matrix[int(conversion.axes == Axes("-x", left_handed=True))] *= conversion.aspect
    matrix[:, 0] *= -1 if conversion.mirrored else 1
    return matrix
