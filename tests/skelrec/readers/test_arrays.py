"""Arrays, NumPy files, and the options that state what they cannot."""

import pickle
import zipfile

import numpy as np
import pytest

from bodies import MOTION, PAIR, assert_shows, in_axes, scored
from skelrec import read
from skelrec.errors import LayoutError, RecordingError, UsageError
from skelrec.layouts import LAYOUTS, Layout, map_joints
from skelrec.readers.options import ReadOptions
from writers import PICTURE, in_layout

PIXELS = in_layout(MOTION, "coco17")


@pytest.mark.parametrize("name", LAYOUTS)
def test_each_layout_is_read_in_its_own_axes(name):
    assert_shows(read(in_layout(MOTION, name), layout=name), dims=LAYOUTS[name].dims)


@pytest.mark.parametrize(
    "name",
    ["kinect2", "kinect1", "azure", "coco17", "halpe26", "body25", "h36m17", "mediapipe_world"],
)
def test_a_layout_that_the_values_settle_needs_no_option(name):
    assert read(scored(in_layout(MOTION, name))).layout.name == name


def test_a_wrong_layout_names_those_that_fit():
    with pytest.raises(LayoutError, match=r"layout kinect2 has 25 in 3D; try --layout coco17"):
        read(PIXELS, layout="kinect2")


def test_a_close_up_with_hidden_joints_stays_coco():
    joints = PIXELS.copy()
    joints[:, [2, 4, 8, 10, 13, 14, 15, 16]] = 0
    assert read(joints).layout.name == "coco17"


def test_coco_order_in_3d_is_not_taken_for_human36m():
    solid = Layout.of("lifted", LAYOUTS["coco17"].joint_names, 3)
    assert_shows(read(scored(map_joints(MOTION, LAYOUTS["kinect2"], solid))), dims=3)


def test_zeros_nan_infinity_and_no_confidence_are_missing():
    joints = scored(MOTION)
    joints[0, 1, :3], joints[0, 2, 0], joints[0, 3, 1], joints[0, 4, 3] = 0, np.nan, np.inf, 0
    untouched = joints.copy()
    lost = np.isnan(read(joints, layout="kinect2").joints[0, 0]).all(axis=-1)
    assert np.flatnonzero(lost).tolist() == [1, 2, 3, 4]
    np.testing.assert_array_equal(joints, untouched)


@pytest.mark.parametrize(
    ("joints", "options"),
    [
        (MOTION[..., [0, 2, 1]] * [1, -1, 1], {"up": "z"}),
        (MOTION * [-1, -1, 1], {"up": "-y"}),
        (MOTION * [-1, 1, 1], {"left_handed": True}),
        (MOTION[:, LAYOUTS["kinect2"].mirror] * [-1, 1, 1], {"mirrored": True}),
    ],
)
def test_stated_axes_are_undone(joints, options):
    assert_shows(read(joints, layout="kinect2", **options), dims=3)


@pytest.mark.parametrize("joints", [PIXELS / PICTURE, PIXELS], ids=["fractions", "pixels"])
def test_aspect_widens_fractions_and_leaves_pixels(joints):
    assert_shows(read(joints, aspect=PICTURE[0] / PICTURE[1], fps=12), dims=2, fps=12)


@pytest.mark.parametrize("options", [{"fps": 0}, {"aspect": np.nan}, {"up": "w"}, {"up": "z"}])
def test_a_wrong_option_is_bad_usage(options):
    with pytest.raises(UsageError):
        read(PIXELS, **options)


@pytest.mark.parametrize(
    ("array", "message"),
    [
        (MOTION[0], "has the shape"),
        (MOTION[:0], "holds no frames"),
        (PAIR.swapaxes(0, 1), "must have frames first"),
        (PAIR.transpose(3, 0, 2, 1), "must have frames first"),
        (MOTION * 0, "nobody is in any frame"),
        (MOTION.astype(str), "needs numbers"),
        ([[[1, 2, 3]], [[1, 2]]], "not a regular array"),
        (np.broadcast_to(0.5, (10**8, 25, 3)), "frames; the limit is"),
    ],
    ids=range(8),
)
def test_a_bad_array_is_refused(array, message):
    with pytest.raises(RecordingError, match=message):
        read(array, layout="kinect2")


@pytest.mark.parametrize(
    ("joints", "options"),
    [
        (in_axes(MOTION, "-y"), {"up": "-y", "fps": 12}),
        (in_axes(MOTION, "x", left_handed=True), {"up": "x", "left_handed": True}),
        (scored(MOTION), {"mirrored": True}),
        (PIXELS / PICTURE, {"aspect": 1.5, "mirrored": True}),
        (PIXELS[..., ::-1], {"layout": "movenet"}),
    ],
    ids=range(5),
)
def test_options_on_a_recording_act_as_on_its_source(joints, options):
    expected, once = read(joints, **options), read(read(joints), **options)
    for found in (once, read(once, **options)):
        np.testing.assert_allclose(found.joints, expected.joints, atol=1e-3)
        np.testing.assert_allclose(found.time_s, expected.time_s)
        assert found.layout == expected.layout and set(found.notes) == set(expected.notes)


@pytest.mark.parametrize("names", [True, False])
def test_a_models_own_layout_needs_no_torso(tmp_path, names):
    hand = Layout.of("hand", ["wrist", "palm", *(f"finger_{n}" for n in range(20))], 3)
    joints = np.random.default_rng(0).random((9, 22, 3), np.float32)
    if names:
        spelled = [name.upper() for name in hand.joint_names[::-1]]
        np.savez(tmp_path / "a.npz", joints=joints[:, ::-1], joint_names=spelled)
    recording = read(tmp_path / "a.npz" if names else joints, ReadOptions(model_layout=hand))
    assert recording.layout == hand
    np.testing.assert_array_equal(recording.joints[:, 0], joints)


def test_a_users_2d_layout_drops_a_depth_that_is_no_confidence():
    hand = Layout.of("hand", [f"point_{n}" for n in range(21)], 2)
    joints = np.random.default_rng(0).uniform(-1, 1, (9, 21, 3)).astype(np.float32)
    np.testing.assert_array_equal(read(joints, layout=hand).joints[:, 0], joints[..., :2])


def test_npz_gives_scores_times_and_layout(tmp_path):
    scores, times_ms = np.full((24, 25), 0.5), 5000 + np.arange(24) * 50
    np.savez(
        tmp_path / "a.npz", keypoints=MOTION, scores=scores, time_ms=times_ms, layout="kinect2"
    )
    recording = read(tmp_path / "a.npz")
    assert_shows(recording, dims=3, fps=20)
    assert (recording.confidence == 0.5).all()


class _Trap:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


@pytest.mark.parametrize("name", ["a.npy", "a.npz", "a.pkl", "pickle.npy"])
def test_a_pickle_runs_no_code(tmp_path, name):
    trap = np.array([_Trap(tmp_path / "ran")], object)
    save = {"a.npy": np.save, "a.npz": np.savez}.get(name)
    save(tmp_path / name, trap) if save else (tmp_path / name).write_bytes(pickle.dumps(trap))
    with pytest.raises(RecordingError, match=name):
        read(tmp_path / name)
    assert not (tmp_path / "ran").exists()


def test_a_header_that_claims_terabytes_is_refused(tmp_path):
    with (tmp_path / "a.npy").open("wb") as file:
        header = {"descr": "<f4", "fortran_order": False, "shape": (10**10, 25, 3)}
        np.lib.format.write_array_header_1_0(file, header)
    with zipfile.ZipFile(tmp_path / "a.npz", "w") as archive:
        archive.write(tmp_path / "a.npy", "joints.npy")
    for name in ("a.npy", "a.npz"):
        with pytest.raises(RecordingError, match="too small for its stated shape"):
            read(tmp_path / name)
