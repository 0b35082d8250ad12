import numpy as np
import pytest

from bodies import MOTION, PAIR
from skelrec import read
from skelrec.errors import DataError, RecordingError, UsageError
from skelrec.layouts import LAYOUTS, map_joints
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet, is_prepared_set

KINECT = LAYOUTS["kinect2"]
LENGTHS = (5, 24, 9)


@pytest.fixture
def clips():
    return ClipSet.from_clips(
        [Clip(PAIR[:length], 3 + np.arange(length) / 30) for length in LENGTHS],
        KINECT,
        ["a", "b", "c"],
        labels=[1, 0, 1],
        class_names=["wave", "clap"],
        subjects=[4, 5, 6],
        splits={"xsub": np.array([True, False, True]), "xview": np.array([True] * 3)},
    )


def resaved(clips, path, **changes):
    clips.save(path)
    with np.load(path) as file:
        arrays = {**file, **changes}
    np.savez(path, **{key: value for key, value in arrays.items() if value is not None})
    return ClipSet.load(path)


def test_a_selection_survives_saving(tmp_path, clips):
    loaded = resaved(clips.select([2, 0]), tmp_path / "set.npz")
    assert (loaded.names, loaded.class_names, loaded.layout) == (
        ("c", "a"),
        ("wave", "clap"),
        KINECT,
    )
    assert (loaded.labels.tolist(), loaded.subjects.tolist()) == ([1, 1], [6, 4])
    assert loaded.splits["xsub"].all()
    assert loaded.fingerprints() == clips.fingerprints()[::-2]
    np.testing.assert_array_equal(loaded.clip(0).joints, PAIR[:9])
    np.testing.assert_allclose(loaded.clip(0).time_s, np.arange(9) / 30)


def test_a_pack_in_millimetres_has_zeros_for_missing(tmp_path, clips):
    stored = np.rint(clips.stored * 1000).astype(np.int16)
    stored[:, 1] = 0
    changes = {"joints": stored, "unit": 0.001, "layout": None, "format_version": None}
    loaded = resaved(clips, tmp_path / "set.npz", **changes)
    assert loaded.layout == KINECT
    np.testing.assert_allclose(loaded.clip(1).joints[:, 0], MOTION, atol=6e-4)
    assert np.isnan(loaded.clip(1).joints[:, 1]).all()


def test_mapping_changes_layout_and_people(clips):
    joints, duration_s = clips.mapped(LAYOUTS["common13"], 1).resampled(24)
    expected = map_joints(MOTION, KINECT, LAYOUTS["common13"])
    np.testing.assert_allclose(joints[1, :, 0], expected, atol=1e-5)
    np.testing.assert_allclose(duration_s, np.array(LENGTHS) / 30, rtol=1e-6)


def test_sides_of_a_split(clips):
    assert (clips.side("xsub", "train").names, clips.side("xsub", "test").names) == (
        ("a", "c"),
        ("b",),
    )
    with pytest.raises(UsageError, match="pass --split, one of xsub, xview"):
        clips.side(None, "train")
    with pytest.raises(UsageError, match="no split 'xset'"):
        clips.side("xset", "train")
    with pytest.raises(DataError, match="test side of the split xview is empty"):
        clips.side("xview", "test")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 99}, "needs a newer skelrec"),
        ({"offsets": None}, "has no 'offsets'"),
        ({"offsets": [0, 5, 5, 38]}, "offsets must rise"),
        ({"offsets": [0, 5, 9, 99]}, "offsets must rise"),
        ({"label": [0, 1, 2]}, "outside class_names"),
        ({"name": ["a"]}, "one value for each"),
        ({"time_s": [0.0]}, "do not fit"),
        ({"time_s": ["noon"] * 38}, "time_s"),
        ({"unit": 0}, "unit"),
    ],
)
def test_a_damaged_set_is_refused(tmp_path, clips, changes, message):
    with pytest.raises(DataError, match=f"set.npz: .*{message}"):
        resaved(clips, tmp_path / "set.npz", **changes)


def test_only_a_set_of_one_clip_is_a_recording(tmp_path, clips):
    clips.save(tmp_path / "three.npz")
    clips.select([1]).save(tmp_path / "one.npz")
    np.savez(tmp_path / "plain.npz", joints=MOTION)
    kinds = [is_prepared_set(tmp_path / name) for name in ("one.npz", "plain.npz", "absent", "")]
    assert kinds == [True, False, False, False]
    np.testing.assert_array_equal(read(tmp_path / "one.npz").joints, PAIR)
    with pytest.raises(RecordingError, match="a prepared set of 3 clips"):
        read(tmp_path / "three.npz")
