import tempfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.transform import Rotation

from bodies import MOTION, assert_shows
from skelrec import read
from skelrec.errors import RecordingError
from writers import write_bvh

OFFSETS = np.array([[0, 90, 0], [20, 40, 1], [30, 0, 2], [25, -1, 0]])
CHAIN = {
    "Hips": "pelvis",
    "LeftArm": "left_shoulder",
    "LeftForeArm": "left_elbow",
    "LeftHand": "left_wrist",
}


def arm(order, rows, frames=None):
    """Return a rig of one arm whose root has both an offset and position channels."""
    turns = " ".join(f"{axis}rotation" for axis in order)
    lines = ["HIERARCHY"]
    for name, offset in zip(CHAIN, OFFSETS, strict=True):
        is_root = name == "Hips"
        channels = "6 Xposition Yposition Zposition" if is_root else "3"
        lines += [f"{'ROOT' if is_root else 'JOINT'} {name} {{", "OFFSET {} {} {}".format(*offset)]
        lines += [f"\tCHANNELS {channels} {turns}"]
    lines += ["End Site { OFFSET 5 0 0 }", "} } } }", "MOTION", f"Frames:\t{frames or len(rows)}"]
    return "\n".join([*lines, "Frame Time:\t.0083333", *(" ".join(map(str, row)) for row in rows)])


def read_text(text, **options):
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "take.bvh").write_text(text)
        return read(Path(folder, "take.bvh"), **options)


@settings(max_examples=25, derandomize=True, deadline=None)
@given(order=st.permutations("XYZ").map("".join), seed=st.integers(0, 2**32 - 1))
def test_positions_agree_with_composed_rotations(order, seed):
    rows = np.random.default_rng(seed).uniform(-180, 180, (3, 15))
    recording = read_text(arm(order, rows), up="y")
    position, turn = rows[:, :3], Rotation.identity()
    for joint, name in enumerate(CHAIN.values()):
        position = position + (turn.apply(OFFSETS[joint]) if joint else 0)
        turn = turn * Rotation.from_euler(
            order, rows[:, 3 * joint + 3 : 3 * joint + 6], degrees=True
        )
        found = recording.joints[:, 0, recording.layout.joint_names.index(name)]
        np.testing.assert_allclose(found, position, atol=1e-3)
    np.testing.assert_allclose(recording.time_s, np.arange(3) / 120, atol=1e-6)


def test_a_rig_with_z_up_is_stood_upright(tmp_path):
    recording = read(write_bvh(tmp_path / "blender.bvh", MOTION[..., [0, 2, 1]] * [1, -1, 1]))
    assert_shows(recording, dims=3)
    assert any("along z" in note for note in recording.notes)


ROWS = np.ones((5, 15)).tolist()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (arm("ZYX", ROWS, frames=50), ": cut off after 5 of its 50 frames"),
        (arm("ZYX", [*ROWS, [1, 2]]), ":24: a frame needs 15 values, found 2"),
        (arm("ZYX", [["x"] * 15]), ":19: 'x' is not a number"),
        (arm("ZYW", ROWS), ":4: .* is not a list of channels"),
        (arm("ZYX", ROWS, frames=10**9), ": 1,000,000,000 frames; the limit"),
        (arm("ZYX", ROWS).partition("MOTION")[0], ": cut off before its MOTION"),
        ("ROOT a {\n" + "JOINT b {\n" * 300, ":201: nested more than 200"),
        ("a shopping list", ": not BVH"),
    ],
    ids=lambda value: value[:20].strip(),
)
def test_fault_is_named_with_its_line(text, message):
    with pytest.raises(RecordingError, match=f"take.bvh{message}"):
        read_text(text)
