"""Turning a tool's axes into skelrec's: 3D right-handed with y up, 2D with y down."""

from dataclasses import dataclass, replace
from enum import IntEnum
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


class Evidence(IntEnum):
    """How strongly a body speaks for other axes than the usual ones."""

    NONE = 0  # It is upright, but so is a push-up in a picture on its side.
    SLIGHT = 1  # It is upright for part of the time, or only the handedness is in doubt.
    POSSIBLE = 2  # It is hardly ever upright, and may well be on the floor.
    LIKELY = 3
    CLEAR = 4


class OtherAxes(NamedTuple):
    """Axes that a source may have instead of those with which it was read.

    Attributes:
        options: the reading options that say so.
        matrix: the joints would be `joints @ matrix`.
    """

    options: str
    matrix: Floats
    evidence: Evidence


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

    def towards(self, axes: Axes, evidence: Evidence, dims: int) -> OtherAxes:
        """Return the change from these axes to others."""
        options = [f"--up {axes.up}"] * (axes.up != self.axes.up or dims == 2)
        if axes.left_handed != (self.axes.left_handed and dims == 3):
            options.append("--left-handed" if axes.left_handed else "--right-handed")
        matrix = np.linalg.inv(self.matrix(dims)) @ replace(self, axes=axes).matrix(dims)
        return OtherAxes(" ".join(options), matrix, evidence)


@lru_cache(maxsize=64)
def picture_turns(conversion: Conversion) -> tuple[OtherAxes, ...]:
    """Return the three other ways up that any picture may have."""
    ups = (up for up in _TURNS[2] if up != conversion.axes.up)
    return tuple(conversion.towards(Axes(up), Evidence.NONE, 2) for up in ups)


@lru_cache(maxsize=64)
def _matrix(conversion: Conversion, dims: int) -> Floats:
    matrix = conversion.axes.to_standard(np.eye(dims, dtype=np.float32))
    # The width is the source's first column, unless it writes y before x.
    matrix[int(conversion.axes == Axes("-x", left_handed=True))] *= conversion.aspect
    matrix[:, 0] *= -1 if conversion.mirrored else 1
    return matrix
