import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import MOTION
from skelrec import read
from skelrec.errors import LayoutError
from skelrec.layouts import LAYOUTS, Layout, get_layout, map_joints
from skelrec.layouts.axes import UP_AXES, Axes

KINECT = LAYOUTS["kinect2"]
ALL_NAMES = sorted({name for layout in LAYOUTS.values() for name in layout.joint_names[:33]})


def test_kinect2_has_the_papers_tree_parts_and_swap():
    parents = "2 21 21 3 21 5 6 7 21 9 10 11 1 13 14 15 1 17 18 19 21 23 8 25 12"
    assert [parent + 1 for parent in KINECT.parents] == list(map(int, parents.split()))
    assert KINECT.parts == {
        "trunk": (0, 1, 2, 3, 20),
        "left_arm": (4, 5, 6, 7, 21, 22),
        "right_arm": (8, 9, 10, 11, 23, 24),
        "left_leg": (12, 13, 14, 15),
        "right_leg": (16, 17, 18, 19),
    }
    swapped = [*range(4), *range(8, 12), *range(4, 8), *range(16, 20), *range(12, 16)]
    assert list(KINECT.mirror) == [*swapped, 20, 23, 24, 21, 22]


@pytest.mark.parametrize(
    ("name", "count", "left_wrist", "right_ankle"),
    [
        ("kinect2", 25, 6, 18),
        ("kinect1", 20, 6, 18),
        ("azure", 32, 7, 24),
        ("openni15", 15, 7, 11),
        ("coco17", 17, 9, 16),
        ("halpe26", 26, 9, 16),
        ("wholebody133", 133, 9, 16),
        ("body25", 25, 7, 11),
        ("openpose18", 18, 7, 10),
        ("h36m17", 17, 13, 3),
        ("mediapipe", 33, 15, 28),
        ("mediapipe_world", 33, 15, 28),
    ],
)
def test_joints_are_where_their_tool_puts_them(name, count, left_wrist, right_ankle):
    names = LAYOUTS[name].joint_names
    assert (len(names), names[left_wrist], names[right_ankle]) == (
        count,
        "left_wrist",
        "right_ankle",
    )


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([*ALL_NAMES, "tail", "left_wing"]), min_size=1, unique=True))
def test_any_set_of_names_makes_one_tree(names):
    layout = Layout.of("some", names, 3)
    assert Layout.from_dict(layout.to_dict()) == layout  # which checks the tree
    assert len(layout.bones) == len(names) - 1
    assert [layout.mirror[joint] for joint in layout.mirror] == list(range(len(names)))
    assert sorted(sum(layout.parts.values(), ())) == list(range(len(names)))


@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.parametrize("up", UP_AXES)
def test_axes_turn_up_to_y_and_mirror_only_if_left_handed(up, left_handed):
    turn = Axes(up, left_handed).to_standard(np.eye(3, dtype=np.float32))
    assert (turn["xyz".index(up[-1])] * (-1 if "-" in up else 1)).tolist() == [0, 1, 0]
    assert np.linalg.det(turn) == (-1 if left_handed else 1)


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.sampled_from(list(LAYOUTS.values())), st.integers(0, 2**32 - 1))
def test_mapping_commutes_with_moving_and_mirroring(source, seed):
    rng, target = np.random.default_rng(seed), Layout.of("kinect", KINECT.joint_names, source.dims)
    joints = rng.normal(size=(len(source), source.dims)).astype(np.float32)
    turn, shift = rng.normal(size=(source.dims, source.dims)), rng.normal(size=source.dims)
    moved = map_joints((joints @ turn + shift)[list(source.mirror)], source, target)
    expected = (map_joints(joints, source, target) @ turn + shift)[list(target.mirror)]
    assert np.isfinite(moved).all()
    np.testing.assert_allclose(moved, expected, atol=1e-5)


def test_a_head_comes_from_the_ears_or_else_the_nose():
    joints = np.arange(68, dtype=np.float32).reshape(2, 17, 2)
    joints[1, 1:5] = np.nan
    head = map_joints(joints, LAYOUTS["coco17"], LAYOUTS["common13_2d"])[:, 0]
    np.testing.assert_array_equal(head, [joints[0, 3:5].mean(axis=0), joints[1, 0]])


def test_only_a_missing_torso_or_other_dims_are_refused():
    legless, hipless = (
        Layout.of("some", LAYOUTS["common13"].joint_names[:end], 3) for end in (9, 7)
    )
    assert np.isnan(map_joints(MOTION[:, :9], legless, LAYOUTS["common13"])[:, 9:]).all()
    with pytest.raises(LayoutError, match="lacks left_hip, right_hip"):
        map_joints(MOTION[:, :7], hipless, KINECT)
    with pytest.raises(LayoutError, match="are 3D, but 2D"):
        map_joints(MOTION, KINECT, LAYOUTS["coco17"])


def test_a_layout_file_gives_names_and_axes(tmp_path):
    names = [name.replace("_", " ").title() for name in reversed(KINECT.joint_names)]
    path = tmp_path / "rig.json"
    path.write_text(json.dumps({"joint_names": names, "dims": 3, "up": "-y"}), "utf-8-sig")
    recording = read(MOTION[:, ::-1] * [-1, -1, 1], layout=path)
    np.testing.assert_array_equal(
        map_joints(recording.joints[:, 0], recording.layout, KINECT), MOTION
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not valid JSON"),
        ("[]", "joint_names"),
        ('{"joint_names": ["a"]}', "dims"),
        ('{"joint_names": ["a", "A"], "dims": 2}', "named twice"),
        ('{"joint_names": ["a", "b"], "dims": 2, "parents": [1, 0]}', "one tree"),
        ('{"joint_names": ["a"], "dims": 2, "up": "z"}', '"up" must be'),
        ('{"joint_names": ["a"], "dims": 3, "up": []}', '"up" must be'),
    ],
)
def test_a_bad_layout_file_is_named(tmp_path, text, message):
    (tmp_path / "rig.json").write_text(text)
    with pytest.raises(LayoutError, match=f"rig.json: .*{message}"):
        get_layout(tmp_path / "rig.json")


def test_an_unknown_layout_lists_the_known():
    with pytest.raises(LayoutError, match=r"'kinect'.*kinect2, kinect1"):
        get_layout("kinect")
