"""Reading a network's parameters, to fold them into fewer operations."""

import numpy as np
from numpy.typing import NDArray
from torch import Tensor, nn

Doubles = NDArray[np.float64]
ClipShape = tuple[int, int, int, int]
"""Frames, people, joints and dims."""


def doubles(tensor: Tensor | None) -> Doubles:
    """Return a parameter in double precision, in which folding loses nothing."""
    assert tensor is not None
    return tensor.detach().double().numpy()


def norm_as_affine(norm: nn.BatchNorm1d) -> tuple[Doubles, Doubles]:
    """Return the gain and the offset that a batch norm applies in evaluation."""
    gain = doubles(norm.weight) / np.sqrt(doubles(norm.running_var) + norm.eps)
    return gain, doubles(norm.bias) - gain * doubles(norm.running_mean)
