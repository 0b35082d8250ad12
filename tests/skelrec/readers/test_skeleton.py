from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import MOTION, PAIR
from skelrec import read
from skelrec.errors import RecordingError
from writers import FIRST_BODY_ID, skeleton_lines, write_skeleton

LINES = list(skeleton_lines(MOTION[:3]))


def saved(folder, lines):
    path = folder / "clip.skeleton"
    path.write_text("\n".join(lines))
    return path


def test_neighbouring_long_ids_stay_apart(tmp_path):
    ids = read(write_skeleton(tmp_path / "pair.SKELETON", PAIR)).ids
    assert ids[0].tolist() == [str(FIRST_BODY_ID), str(FIRST_BODY_ID + 1)]


def test_frames_without_a_body_keep_their_time(tmp_path):
    joints = MOTION.copy()
    joints[:5] = np.nan
    recording = read(write_skeleton(tmp_path / "late.skeleton", joints))
    np.testing.assert_allclose(recording.joints[:, 0], joints, rtol=1e-6)


def test_exponents_are_read_and_unused_columns_are_not(tmp_path):
    lines = [*LINES[:4], "1.2E-05 -3e-1 2,5 NaN NaN -∞ ∞ 0 0 0 0 1", *LINES[5:]]
    np.testing.assert_allclose(read(saved(tmp_path, lines)).joints[0, 0, 0], [1.2e-5, -0.3, 2.5])


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([], ": the file is empty"),
        (["2", "0", "0"], ": nobody is in any frame"),
        (LINES[:40], ":40: cut off in frame 2 of 3"),
        ([*LINES[:6], "0.1 0.2", *LINES[7:]], ":7: a joint needs 12 values, found 2"),
        ([*LINES[:6], *LINES[7:]], ":29: a joint needs 12 values, found 1"),
        ([*LINES[:6], "0 oops 0" + " 1" * 9, *LINES[7:]], ":7: 'oops' is not a number"),
        (["1000000000", *LINES[1:]], ": 1,000,000,000 frames; the limit is"),
        (["2", *LINES[1:]], ":58: goes on after the 2 frames"),
        (["three", *LINES[1:]], ":1: 'three' is not a count"),
        (["\0\1\2"], ":1: .* is not a count"),
        ([*LINES[:6], "", f"0.5 {LINES[6]}", *LINES[7:]], ":8: a joint needs 12 values, found 13"),
    ],
)
def test_fault_is_named_with_its_line(tmp_path, lines, message):
    with pytest.raises(RecordingError, match=f"clip.skeleton{message}"):
        read(saved(tmp_path, lines))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.integers(0, len(LINES) - 1), st.text("0123456789.- eE\n", max_size=40))
def test_any_line_replaced_gives_the_other_joints_or_an_error(tmp_path_factory, at, text):
    path = saved(tmp_path_factory.getbasetemp(), [*LINES[:at], text, *LINES[at + 1 :]])
    with suppress(RecordingError):
        assert np.isclose(read(path).joints[:, 0], MOTION[:3]).all(axis=2).sum() >= 3 * 25 - 1
