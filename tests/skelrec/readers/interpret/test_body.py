"""What the check of anatomy decides: dims, joint order, axes, and what is no body."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import MOTION, assert_shows, in_axes, scored
from skelrec import Recognizer, read
from skelrec.errors import LayoutError
from skelrec.layouts import LAYOUTS, Layout, map_joints
from skelrec.layouts.axes import UP_AXES, Axes
from skelrec.readers.interpret.body import Body, is_plain
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions
from skelrec.synthetic import synthetic_motion
from writers import PICTURE, in_layout

KINECT = LAYOUTS["kinect2"]
PIXELS = in_layout(MOTION, "coco17").astype(np.float32)
SQUAT = synthetic_motion("squat", 0).astype(np.float32)
FALL = synthetic_motion("fall", 0).astype(np.float32)


def on_floor(joints):
    return joints - np.float32([0, joints[..., 1].min(), 0])


def named(joints, layout, dims=None, **options):
    names = LAYOUTS[layout].joint_names
    poses = Poses(np.float32(joints)[:, None], "a.csv", "table", dims, names)
    return recording_of(poses, ReadOptions(**options))


def smpl(joints):
    return in_layout(joints, "smpl22").astype(np.float32)


@pytest.mark.parametrize(
    "name", ["kinect1", "nuitrack", "openni15", "smpl22", "smpl24", "zed18", "zed34", "zed38"]
)
@pytest.mark.parametrize("flat", [False, True])
def test_the_body_tells_orders_of_equal_count_apart(name, flat):
    joints = in_layout(MOTION, name)
    recording = read(joints.reshape(len(joints), -1) if flat else joints)
    assert recording.layout.name == name
    assert any(name in note for note in recording.notes)
    assert_shows(recording, dims=3)


@pytest.mark.parametrize("wrong", ["kinect1", "openni15"])
def test_a_wrong_order_is_refused_and_only_the_sound_one_offered(wrong):
    with pytest.raises(LayoutError, match=r"no human body as .*; try --layout nuitrack \(3D\)$"):
        read(in_layout(MOTION, "nuitrack").reshape(-1, 60), layout=wrong)


@pytest.mark.parametrize("shape", [(25, 3), (17, 2), (33, 4), (32, 3)])
def test_numbers_that_make_no_body_are_refused(shape):
    with pytest.raises(LayoutError, match="no human body"):
        read(np.random.default_rng(0).uniform(-1, 1, (40, *shape)))


@pytest.mark.parametrize("third", [0, 0.8, 2.5], ids=["zeros", "scores", "metres"])
def test_pixels_stay_2d_whatever_is_called_z(third):
    assert_shows(named(scored(PIXELS, third), "coco17", dims=3), dims=2)


def test_mediapipes_names_are_2d_in_a_picture_and_3d_in_a_room():
    room = in_layout(MOTION, "mediapipe_world") * [-1, -1, 1] + [1, 1, 3]
    assert_shows(named(room, "mediapipe", dims=3), dims=3)
    picture = np.dstack([in_layout(MOTION, "mediapipe") / 1000, 2 * (room[..., 2] - 3)])
    assert_shows(named(picture, "mediapipe", dims=3), dims=2)


def test_a_layout_states_the_order_and_does_not_make_depth_a_confidence():
    solid = map_joints(MOTION, KINECT, Layout.of("lifted", LAYOUTS["coco17"].joint_names, 3))
    assert_shows(read(solid, layout="coco17"), dims=3)


@pytest.mark.parametrize("width", [132, 258, 1662])
def test_holistic_rows_begin_with_the_body(width):
    depth = in_layout(MOTION, "mediapipe_world")[..., 2:]
    body = scored(np.dstack([in_layout(MOTION, "mediapipe") / 1000, depth])).reshape(-1, 132)
    assert_shows(read(np.pad(body, [(0, 0), (0, width - 132)], constant_values=0.5)), dims=2)


@pytest.mark.parametrize("shape", [(1, 1, 17, 3), (17, 3)])
def test_movenet_writes_y_before_x(shape):
    values = scored((PIXELS / PICTURE)[..., ::-1], 0.6).reshape(-1, *shape)
    assert_shows(read(values, aspect=PICTURE[0] / PICTURE[1]), dims=2)


@pytest.mark.parametrize("axes", [Axes("y"), Axes("y", left_handed=True)], ids=["flip", "turn"])
def test_a_picture_upside_down_is_righted_with_a_note(axes):
    recording = read(in_axes(PIXELS, axes.up, axes.left_handed))
    np.testing.assert_allclose(recording.joints[:, 0], PIXELS)
    assert any("--up" in note for note in recording.notes)


@pytest.mark.parametrize("left_handed", [False, True])
@pytest.mark.parametrize("up", ["y", "-y", "z"])
def test_common_axes_and_handedness_are_found(up, left_handed):
    joints = smpl(on_floor(SQUAT))
    np.testing.assert_allclose(read(in_axes(joints, up, left_handed)).joints[:, 0], joints)


@pytest.mark.parametrize("up", UP_AXES)
def test_any_axes_are_taken_or_kept_in_doubt(up):
    recording = read(in_axes(SQUAT, up))
    changes = [np.eye(3), *(other.matrix for other in recording.other_axes)]
    assert any(np.allclose(recording.joints[:, 0] @ change, SQUAT) for change in changes)


@pytest.mark.parametrize("left_handed", [False, True])
def test_stating_the_up_axis_leaves_the_handedness_alone(left_handed):
    joints = map_joints(SQUAT, KINECT, LAYOUTS["h36m17"])
    recording = read(in_axes(joints, "z", left_handed), layout="h36m17", up="z")
    np.testing.assert_allclose(recording.joints[:, 0], joints)


def test_a_stated_handedness_is_not_overruled():
    reflected = in_axes(smpl(SQUAT), "y", left_handed=True)
    np.testing.assert_allclose(read(reflected, right_handed=True).joints[:, 0], reflected)


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.floats(0, 6.3), st.sampled_from([0, len(FALL) - 8]), st.booleans())
def test_a_fall_and_the_lying_after_it_are_never_turned(heading, start, has_floor):
    cos, sin = np.cos(heading), np.sin(heading)
    joints = (FALL - FALL[0, 0]) @ np.float32([[cos, 0, sin], [0, 1, 0], [-sin, 0, cos]])
    joints = (on_floor(joints) if has_floor else joints)[start:] + np.float32([0.1, 0, 0.1])
    for values in (joints, smpl(joints)):
        assert read(values).conversion.axes == Axes("y")
    assert read(300 - 200 * map_joints(joints, KINECT, LAYOUTS["zed18"])[..., :2]).layout.dims == 2


def test_the_floor_settles_a_fall_with_z_up():
    joints = smpl(on_floor(FALL))
    assert read(in_axes(joints, "z")).conversion.axes == Axes("z")


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32 - 1), st.floats(0, 0.1), st.floats(1e-3, 1e3))
def test_the_quick_check_accepts_nothing_that_the_full_one_faults(seed, noise, unit):
    poses = MOTION[::8] + np.random.default_rng(seed).normal(0, noise, MOTION[::8].shape)
    poses = np.float32(poses * unit)
    assert is_plain(MOTION[::8] * np.float32(unit), KINECT)
    assert not is_plain(poses, KINECT) or Body(poses, KINECT).misfit < 1


def test_a_clip_that_is_known_with_other_axes_gets_the_option_as_its_reason():
    squat = SQUAT - SQUAT[0, 0] + 9
    recognizer, turned = Recognizer(device="cpu", threads=1), in_axes(squat, "z")
    prediction = recognizer.classify(turned)
    assert prediction.label is None and "--up z it is squat" in prediction.reason
    assert recognizer.classify(turned, up="z").label == "squat"


@pytest.mark.parametrize(
    ("name", "count", "places"),
    [
        ("mediapipe", 543, range(33)),
        ("mediapipe", 543, range(489, 522)),
        ("smpl22", 52, range(22)),
        ("h36m17", 32, [0, 1, 2, 3, 6, 7, 8, 12, 13, 14, 15, 17, 18, 19, 25, 26, 27]),
        ("nuitrack", 25, [at for at in range(25) if at not in (0, 10, 16, 20, 24)]),
    ],
)
def test_a_body_is_picked_out_of_a_longer_array(name, count, places):
    joints = in_layout(MOTION, name)
    values = np.zeros((len(joints), count, joints.shape[-1]))
    values[:, places] = joints
    recording = read(values)
    assert recording.layout.name == name
    assert_shows(recording, dims=joints.shape[-1])


def test_a_batch_of_one_clip_is_that_clip():
    assert_shows(read(MOTION[None]), dims=3)


def test_a_column_of_joint_numbers_is_no_coordinate():
    pixels = in_layout(MOTION, "mediapipe")
    assert_shows(read(np.dstack([np.tile(np.arange(33), (len(pixels), 1)), pixels])), dims=2)


def test_pixels_with_a_depth_in_millimetres_are_2d():
    depth = 3000 + 1000 * in_layout(SQUAT, "mediapipe_world")[..., 2]
    values = np.dstack([in_layout(SQUAT, "mediapipe"), depth])
    values[:, 31] = 0  # a joint without a depth
    assert read(values).layout.dims == 2


def test_movenets_scores_settle_a_fall():
    fractions = in_layout(FALL, "coco17") / 1000
    scores = np.random.default_rng(0).uniform(0.4, 0.85, fractions.shape[:2])
    recording = read(np.dstack([fractions[..., ::-1], scores]))
    np.testing.assert_allclose(recording.joints[:, 0], fractions, rtol=1e-5)


def test_openni_names_in_another_order_are_left_handed_only_with_its_torso():
    names = LAYOUTS["openni15"].joint_names[::-1]
    joints = map_joints(MOTION, KINECT, Layout.of("", names, 3))[:, None]
    for spine, name in (("spine", "15 named joints"), ("torso", "openni15")):
        spelled = [joint.replace("spine", spine) for joint in names]
        assert recording_of(Poses(joints, "a", "", 3, spelled), ReadOptions()).layout.name == name


def test_joints_named_after_fingers_are_a_hand():
    fingers = ("thumb", "index", "middle", "ring", "pinky")
    names = ["wrist", *(f"{finger}_{part}" for finger in fingers for part in ("base", "tip"))]
    joints = np.random.default_rng(0).normal(size=(9, 11, 3)).astype(np.float32)
    recording = read(dict(zip(names, joints.swapaxes(0, 1), strict=True)))
    assert recording.layout.parents == (0, 0, 1, 0, 3, 0, 5, 0, 7, 0, 9)
    np.testing.assert_array_equal(recording.joints[:, 0], joints)
