"""Watching what a graph's tensors hold on real clips, and rounding weights to suit them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import onnx
from numpy.typing import NDArray

from skelrec.base.arrays import Floats
from skelrec.model.builder import port
from skelrec.model.session import open_session
from skelrec_export.folding import Doubles

# Without VNNI, a CPU adds two byte products in 16 bits: 2 * 255 * 64 is the most that fits.
WEIGHT_LIMIT = 64
_DAMPING = 1e-3  # of the mean input energy, for the directions that the clips never showed
_EVENNESS, _QUIETEST = 0.7, 0.02
_BATCH_SIZE = 4


@dataclass(frozen=True, eq=False)
class Activity:
    """Of a product's inputs: each one's range, zero included, and the sums of their products."""

    low: Floats
    high: Floats
    moments: Doubles

    @classmethod
    def of(cls, values: Floats) -> "Activity":
        rows = values.reshape(-1, values.shape[-1])
        moments = (rows.T @ rows).astype(np.float64)
        return cls(rows.min(axis=0, initial=0), rows.max(axis=0, initial=0), moments)

    def joined(self, other: "Activity") -> "Activity":
        low, high = np.minimum(self.low, other.low), np.maximum(self.high, other.high)
        return Activity(low, high, self.moments + other.moments)

    def evened(self) -> tuple[Floats, "Activity"]:
        """Return gains that give quiet inputs more of the 256 levels, and the activity after them.

        They stop short of equal ranges, to leave room for what the clips did not show.
        """
        reach = np.maximum(self.high, -self.low)
        shares = np.maximum(reach / (reach.max() or 1), _QUIETEST)
        gains = (shares**-_EVENNESS).astype(np.float32)
        moments = self.moments * np.outer(gains, gains)
        return gains, Activity(self.low * gains, self.high * gains, moments)

    def grid(self) -> tuple[float, int]:
        """Return the step and the zero point of 256 levels that span all the ranges."""
        low, high = float(self.low.min()), float(self.high.max())
        step = (high - low) / 255 or 1.0
        return step, round(-low / step)


def watched(
    model: onnx.ModelProto, names: Iterable[str], joints: Floats, duration_s: Floats
) -> Iterator[dict[str, Floats]]:
    """Yield the named tensors of the graph, for a few clips at a time."""
    wanted = list(dict.fromkeys(names))
    if not wanted:
        return
    opened = onnx.ModelProto()
    opened.CopyFrom(model)
    del opened.graph.output[:]
    opened.graph.output.extend(map(port, wanted))
    session = open_session(opened.SerializeToString(), "the exported graph")
    for start in range(0, len(joints), _BATCH_SIZE):
        rows = slice(start, start + _BATCH_SIZE)
        found = session.run(wanted, {"joints": joints[rows], "duration_s": duration_s[rows]})
        yield dict(zip(wanted, found, strict=True))


def rounded_weight(weight: Floats, activity: Activity) -> tuple[NDArray[np.int8], Floats]:
    """Return whole numbers (inputs, outputs) and each output's step.

    Rows are rounded in turn, each making up for the errors of the earlier ones as far as their
    inputs move together (GPTQ: Frantar et al., 2023).
    """
    steps = np.maximum(np.abs(weight).max(axis=0), 1e-20) / WEIGHT_LIMIT
    exact = weight / steps
    moments = activity.moments
    damped = moments + (_DAMPING * moments.diagonal().mean() or 1.0) * np.eye(len(moments))
    upper = np.linalg.cholesky(damped[::-1, ::-1])[::-1, ::-1]
    shares = np.ascontiguousarray((upper / upper.diagonal()).T, np.float32)
    rounded, errors = np.empty(exact.shape, np.int8), np.empty(exact.shape, np.float32)
    for row, values in enumerate(exact):
        wanted = values + shares[row, :row] @ errors[:row]
        rounded[row] = wanted.round().clip(-WEIGHT_LIMIT, WEIGHT_LIMIT)
        errors[row] = values - rounded[row]
    return rounded, steps
