import pytest

from bodies import LIMBS, MOTION, PAIR, holds
from skelrec.datasets import load_clips
from skelrec.errors import DataError, LayoutError, RecordingError
from writers import write_as


def tree(root, places, joints=MOTION):
    """Write a clip in each folder, in the format given for it."""
    for folder, format in places.items():
        write_as(format, joints, root / folder)
    return root


def test_folders_give_classes_and_people(tmp_path):
    places = ["step 10/ann", "step 2/ann", "step 2/ben"]
    write_as("skeleton", MOTION, tree(tmp_path, dict.fromkeys(places, "skeleton")))
    clips = load_clips(tmp_path)
    assert clips.class_names == ("step 2", "step 10")
    assert (clips.labels.tolist(), clips.subjects.tolist()) == ([0, 0, 1], ["ann", "ben", "ann"])
    assert (clips.layout.name, clips.people, clips.splits) == ("kinect2", 1, {})


def test_train_and_test_folders_are_a_split(tmp_path):
    places = ["Train/wave", "Train/clap", "test/wave"]
    clips = load_clips(tree(tmp_path, dict.fromkeys(places, "skeleton")))
    assert clips.class_names == ("clap", "wave")
    assert clips.side(None, "test").names == ("test/wave/a.skeleton",)


def test_a_flat_folder_has_no_labels_and_keeps_pairs(tmp_path):
    clips = load_clips(tree(tmp_path, {".": "skeleton"}, PAIR))
    assert clips.people == 2
    with pytest.raises(DataError, match="one sub-folder per class"):
        clips.require_labels()


@pytest.mark.parametrize(
    ("formats", "layout"),
    [(["skeleton", "azure", "bvh"], "common13"), (["openpose", "mmpose"], "common13_2d")],
)
def test_mixed_formats_share_the_common_joints(tmp_path, formats, layout):
    clips = load_clips(tree(tmp_path, dict(zip(formats, formats, strict=True))))
    assert (clips.layout.name, clips.layout.joint_names[1:]) == (layout, LIMBS)
    assert sorted(clips.class_names) == sorted(formats)
    assert all(holds(clips.clip(index).joints[:, 0, 1:], MOTION) for index in range(len(formats)))


def test_2d_and_3d_cannot_mix(tmp_path):
    with pytest.raises(LayoutError, match=r"mmpose\.json is 2D but .*a\.skeleton is 3D"):
        load_clips(tree(tmp_path, {"a": "skeleton", "b": "mmpose"}))


def test_an_unreadable_clip_is_reported_and_the_rest_load(tmp_path):
    (tree(tmp_path, {"wave": "skeleton"}) / "wave" / "cut.skeleton").write_text("5\n1\n")
    errors = []
    assert load_clips(tmp_path, on_error=errors.append).names == ("wave/a.skeleton",)
    assert ["cut.skeleton" in str(error) for error in errors] == [True]
    with pytest.raises(RecordingError, match="cut off"):
        load_clips(tmp_path)


def test_an_empty_folder_is_refused(tmp_path):
    with pytest.raises(DataError, match="holds no recordings"):
        load_clips(tmp_path)
