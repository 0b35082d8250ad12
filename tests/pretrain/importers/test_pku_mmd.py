import numpy as np
import pytest

from bodies import MOTION
from skelrec.errors import DataError
from skelrec_pretrain.importers import prepare


def write_videos(root, videos, labels, joints=MOTION):
    rows = np.pad(joints.reshape(len(joints), 75), [(0, 0), (0, 75)])
    lines = "".join(" ".join(f"{value:.4f}" for value in row) + " \n" for row in rows)
    for kind, text in (("Skeleton", lines), ("Label", labels)):
        (root / kind).mkdir(parents=True, exist_ok=True)
        for video in videos:
            (root / kind / f"{video}.txt").write_text(text)


def write_split(path, videos, training):
    sides = [
        ", ".join(video for video in videos if (video in training) == side)
        for side in (True, False)
    ]
    path.write_text("Training videos: \n{}, \nValidataion videos: \n{}, \n".format(*sides))


def test_intervals_count_from_one_and_include_both_ends(tmp_path):
    write_videos(tmp_path, ["0017-M"], "51,3,10,2\r\n7,12,11,1\r\n\r\n1,20,24,2\r\n")
    prepared = prepare(tmp_path, tmp_path / "set.npz")
    clips = prepared.clips
    assert prepared.title == "PKU-MMD I"
    assert [clips.class_names[label] for label in clips.labels] == ["writing", "bow"]
    np.testing.assert_allclose(clips.clip(0).joints[:, 0], MOTION[2:10], atol=4e-4)
    assert np.isnan(clips.clip(0).joints[:, 1]).all()


def test_phase_two_is_split_by_its_lists(tmp_path):
    videos = [
        f"A{a:02}N{n:02}-{view}" for a in range(1, 27) for n in range(1, 14) for view in "LMR"
    ][:1009]
    write_videos(tmp_path, videos, "3,1,2,2\n", MOTION[:2])
    write_split(tmp_path / "cross_subject_v2.txt", videos, set(videos[:775]))
    write_split(tmp_path / "cross_view_v2.txt", videos, set(videos[338:]))
    clips = prepare(tmp_path, tmp_path / "set.npz", processes=1).clips
    sizes = [
        len(clips.side(split, side)) for split in ("xsub", "xview") for side in ("train", "test")
    ]
    assert sizes == [775, 234, 671, 338]


def test_bad_lines_and_files_are_listed(tmp_path):
    write_videos(tmp_path, ["0001-L", "0002-L", "0003-L", "0004-L"], "1,1,5,2\n")
    (tmp_path / "Label" / "0001-L.txt").write_text("1,1,5,2\n52,6,9,2\n")
    (tmp_path / "Skeleton" / "0002-L.txt").write_text("")
    (tmp_path / "Skeleton" / "0003-L.txt").write_text("1 2 3\n")
    (tmp_path / "Label" / "0004-L.txt").unlink()
    errors = []
    assert len(prepare(tmp_path, tmp_path / "set.npz", on_error=errors.append).clips) == 1
    causes = [
        "1-L.txt:2: needs a class",
        "2-L.txt: the file is empty",
        "needs 150",
        "no label file",
    ]
    assert all(cause in str(error) for cause, error in zip(causes, errors, strict=True))


def test_the_two_phases_are_not_mixed(tmp_path):
    write_videos(tmp_path, ["0001-L", "A01N01-L"], "1,1,5,2\n")
    with pytest.raises(DataError, match="PKU-MMD I and II"):
        prepare(tmp_path, tmp_path / "set.npz")
