import pickle

import numpy as np
import pytest

from bodies import MOTION, PAIR
from skelrec.errors import DataError
from skelrec_pretrain.importers import prepare
from writers import in_layout

PIXELS = in_layout(MOTION, "coco17").astype(np.float16)


def prepared(folder, content, protocol=4, **keywords):
    (folder / "data.pkl").write_bytes(pickle.dumps(content, protocol))
    return prepare(folder / "data.pkl", folder / "set.npz", **keywords).clips


@pytest.mark.parametrize("protocol", [2, 4, 5])
def test_3d_ntu_annotations_get_names_and_splits(tmp_path, protocol):
    names = ["S001C001P001R001A001", "S001C001P003R001A060"]
    annotations = [
        {"frame_dir": names[0], "label": np.int64(0), "keypoint": MOTION[None]},
        {"frame_dir": names[1], "label": 59, "keypoint": np.asfortranarray(PAIR.swapaxes(0, 1))},
    ]
    split = {"xsub_train": names[:1], "xsub_val": names[1:]}
    clips = prepared(tmp_path, {"split": split, "annotations": annotations}, protocol)
    assert [clips.class_names[label] for label in clips.labels] == ["drink water", "walking apart"]
    assert (clips.layout.name, clips.people, clips.splits["xsub"].tolist()) == (
        "kinect2",
        2,
        [True, False],
    )
    np.testing.assert_allclose(clips.clip(0).joints[:, 0], MOTION, atol=1e-3)


def test_2d_annotations_use_scores_and_list_bad_clips(tmp_path):
    scores = np.ones((1, 24, 17), np.float16)
    scores[..., 16] = 0
    item = {
        "label": 2,
        "img_shape": (720, 1280),
        "keypoint": PIXELS[None],
        "keypoint_score": scores,
    }
    annotations = [item | {"frame_dir": "good"}, item | {"frame_dir": "bad", "keypoint": PIXELS}]
    errors = []
    clips = prepared(tmp_path, {"annotations": annotations}, on_error=errors.append)
    np.testing.assert_allclose(clips.clip(0).joints[:, 0, :16], PIXELS[:, :16], atol=0.1)
    assert np.isnan(clips.clip(0).joints[:, 0, 16]).all()
    assert ["data.pkl/bad" in str(error) for error in errors] == [True]


def test_a_pickle_runs_no_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    with pytest.raises(DataError, match=r"asks to run _?io\.open"):
        prepared(tmp_path, {"annotations": [Trap()]})
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("content", [[], {"annotations": [{}]}, 7, np.array([None])], ids=range(4))
def test_a_foreign_pickle_is_refused(tmp_path, content):
    with pytest.raises(DataError, match=r"data\.pkl: not a"):
        prepared(tmp_path, content)
