"""Parsing many short decimals at once. With `np.loadtxt`, a `.skeleton` file takes 40% longer."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from skelrec.base.arrays import Ints, Mask

MAX_WIDTH = 24
_POWERS_OF_TEN = 10.0 ** np.arange(256)


def parse_decimals(
    text: NDArray[np.uint8], starts: Ints, ends: Ints
) -> tuple[NDArray[np.float64], Mask]:
    """Return the words `text[start:end]` as numbers, and which of them are plain decimals.

    A word may have blanks after it. The value of any other word (an exponent, "NaN", rubbish)
    is meaningless. `text` must go on for MAX_WIDTH bytes after the last start.
    """
    spans = np.minimum(ends - starts, MAX_WIDTH + 1).astype(np.uint8)
    width = min(int(spans.max(initial=1)), MAX_WIDTH)
    # One row per character position, so that every step runs over all the words.
    letters = sliding_window_view(text, width)[starts].T.copy()
    position = np.arange(width, dtype=np.uint8)[:, None]
    inside = (position < spans) & (letters > ord(" "))
    digits = letters - np.uint8(ord("0"))
    is_digit = ((digits < 10) & inside).view(np.uint8)
    is_point = ((letters == ord(".")) & inside).view(np.uint8)
    negative = letters[0] == ord("-")

    values = np.zeros(len(starts))
    for factor, digit in zip(is_digit * np.uint8(9) + np.uint8(1), digits * is_digit, strict=True):
        values *= factor
        values += digit
    length, digit_count, points, point_at = (
        rows.sum(axis=0, dtype=np.uint8)
        for rows in (inside.view(np.uint8), is_digit, is_point, is_point * position)
    )
    values /= _POWERS_OF_TEN.take((length - point_at - 1) * points)
    values *= 1 - 2 * negative.view(np.int8)
    plain = (digit_count + points + negative == length) & (points < 2) & (digit_count > 0)
    return values, plain & (spans <= MAX_WIDTH)
