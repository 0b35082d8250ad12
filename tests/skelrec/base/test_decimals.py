import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skelrec.base.decimals import MAX_WIDTH, parse_decimals

_DECIMAL = st.builds("{:.{}f}".format, st.floats(-1e6, 1e6), st.integers(0, 12))


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(_DECIMAL | st.text("0123456789.-+eE", min_size=1, max_size=30), min_size=1))
def test_fast_decimals_agree_with_float(words):
    text = np.frombuffer((" ".join(words) + " " * MAX_WIDTH).encode(), np.uint8)
    lengths = np.array([len(word) for word in words])
    starts = np.cumsum(lengths + 1) - lengths - 1
    values, plain = parse_decimals(text, starts, starts + lengths)
    for word, value, is_plain in zip(words, values, plain, strict=True):
        if is_plain:
            assert value == pytest.approx(float(word), rel=1e-14)
        else:
            assert len(word) > MAX_WIDTH or not word.removeprefix("-").replace(".", "", 1).isdigit()
