"""ST-GCN's convolution over time, as a product of spectra where that takes less work.

The paper's last block slides 9 taps over 13 frames: 117 products of a row with a 256 x 256
matrix, two thirds of the whole network. Between two Fourier transforms, 25 give the same result.
"""

import numpy as np

from skelrec.model.builder import Builder
from skelrec_export.folding import Doubles

_WIDE = 128  # channels from which one product per frequency beats a batched product


def time_conv(add: Builder, x: str, weight: Doubles, frames: int, stride: int) -> str:
    """Map (frames * rows, channels), frame by frame, to the same with every `stride`th frame.

    Args:
        weight: (taps, channels in, channels out), centred on the frame; the clip is zero-padded.
    """
    taps, channels, _ = weight.shape
    of_frames, of_taps, back = spectral_form(frames, taps)
    back, products = back[::stride], len(of_taps)
    if products * (frames + channels + len(back)) > len(back) * taps * channels:
        return _sliding(add, x, weight, frames, stride)

    # The file keeps the taps; onnxruntime computes their spectra once, on loading.
    kernels = add("MatMul", of_taps, weight.reshape(taps, -1))
    x = add("MatMul", of_frames, add("Reshape", x, [frames, -1]))
    if channels < _WIDE:
        kernels = add("Reshape", kernels, [products, channels, channels])
        x = add("MatMul", add("Reshape", x, [products, -1, channels]), kernels)
    else:
        rows = add.split(add("Reshape", x, [-1, channels]), products, axis=0)
        matrices = add.split(add("Reshape", kernels, [-1, channels]), products, axis=0)
        parts = [add("MatMul", *pair) for pair in zip(rows, matrices, strict=True)]
        x = add("Concat", *parts, axis=0)
    return add("Reshape", add("MatMul", back, add("Reshape", x, [products, -1])), [-1, channels])


def _sliding(add: Builder, x: str, weight: Doubles, frames: int, stride: int) -> str:
    taps, channels, _ = weight.shape
    x = add("Transpose", add("Reshape", x, [1, frames, -1, channels]), perm=[0, 3, 1, 2])
    kernel = weight.transpose(2, 1, 0)[..., None]
    x = add("Conv", x, kernel, strides=[stride, 1], pads=[taps // 2, 0] * 2)
    return add("Reshape", add("Transpose", x, perm=[0, 2, 3, 1]), [-1, channels])


def spectral_form(frames: int, taps: int) -> tuple[Doubles, Doubles, Doubles]:
    """Return real A, B and C such that C (A x ⊙ B w) slides the taps w over the frames x.

    The period is just long enough that the ends do not wrap onto each other. A frequency's
    complex product takes three real ones: with k = c(a + b),
    (a + bi)(c + di) = k − b(c + d) + (k + a(d − c))i.
    """
    period = frames + taps // 2
    angles = 2 * np.pi * np.arange(period // 2 + 1)[:, None] / period
    of_x = np.exp(-1j * angles * np.arange(frames))
    of_w = np.exp(1j * angles * (np.arange(taps) - taps // 2))
    paired = np.arange(len(angles)) * 2 % period > 0  # the others are real
    to_y = of_x.conj() * (1 + paired[:, None]) / period
    a, b, c, d = of_x.real, of_x.imag, of_w.real, of_w.imag
    return (
        np.concatenate([a + b, b[paired], a[paired]]),
        np.concatenate([c, (c + d)[paired], (d - c)[paired]]),
        np.concatenate([to_y.real - to_y.imag, -to_y.real[paired], -to_y.imag[paired]]).T,
    )
