"""Finding recordings in folders, and folders that are one recording."""

import json
import os

import pytest

from bodies import BYSTANDER, MOTION, PAIR, assert_shows
from skelrec import read
from skelrec.errors import RecordingError
from skelrec.readers import find_recordings
from writers import in_layout, write_alphapose, write_as, write_mmpose, write_openpose

STRAYS = {
    ".DS_Store": "\0\1",
    "._a.skeleton": "\0\1",
    "README.md": "# Takes",
    "README.txt": "Recorded on 3 4 2024",
    "about.txt": "Two people, filmed in the hall.",
    "labels.csv": "file,label\na.skeleton,wave\n",
    "config.json": '{"camera": "left", "size": [640, 480]}',
    "video.mp4": "\0",
}


def found_in(folder):
    return [path.relative_to(folder).as_posix() for path in find_recordings([folder])]


def add_strays(folder):
    for name, text in STRAYS.items():
        (folder / name).write_text(text)


def test_recordings_come_in_natural_order_without_strays(tmp_path):
    for number, format in (
        (10, "skeleton"),
        (2, "openpose"),
        (1, "wide-table"),
        (3, "ultralytics-txt"),
    ):
        write_as(format, MOTION[:3], tmp_path / f"take{number}")
    for folder in (tmp_path, tmp_path / "take1", tmp_path / "take2" / "openpose"):
        add_strays(folder)
    expected = ["take1/wide.csv", "take2/openpose", "take3/labels", "take10/a.skeleton"]
    assert found_in(tmp_path) == expected
    assert len(read(tmp_path / "take2" / "openpose").time_s) == 3


def test_a_damaged_recording_is_no_stray(tmp_path):
    (tmp_path / "cut.json").write_text('[{"image_id": "0.jpg", "keyp')
    (tmp_path / "empty.csv").touch()
    assert found_in(tmp_path) == ["cut.json", "empty.csv"]


@pytest.mark.parametrize("write", [write_alphapose, write_mmpose])
def test_numbered_clips_are_not_frames(tmp_path, write):
    for number in (1, 2):
        write(tmp_path / f"clip_{number}.json", in_layout(MOTION[:5], "coco17"))
    assert found_in(tmp_path) == ["clip_1.json", "clip_2.json"]
    with pytest.raises(RecordingError, match="holds 2 recordings, not the frames of one"):
        read(tmp_path)


def test_two_videos_in_one_openpose_folder_stay_apart(tmp_path):
    write_openpose(tmp_path, in_layout(BYSTANDER, "body25"))
    for path in list(tmp_path.iterdir()):
        path.rename(tmp_path / path.name.replace("take2", "take1"))
    write_openpose(tmp_path, in_layout(MOTION, "body25"))
    first, second = find_recordings([tmp_path])
    assert_shows(read(first), BYSTANDER, dims=2)
    assert_shows(read(second), MOTION, dims=2)


def test_mmpose_run_on_pictures_is_one_recording(tmp_path):
    for number, pair in enumerate(in_layout(PAIR, "coco17").tolist()):
        people = [{"keypoints": pose, "keypoint_scores": [0.9] * 17} for pose in pair]
        (tmp_path / f"frame{number}.json").write_text(json.dumps(people))
    assert found_in(tmp_path) == ["."]
    assert_shows(read(tmp_path), MOTION, BYSTANDER, dims=2)


def test_a_folder_without_recordings_says_so(tmp_path):
    add_strays(tmp_path)
    with pytest.raises(RecordingError, match="holds no recordings"):
        read(*find_recordings([tmp_path]))


@pytest.mark.skipif(os.name != "posix", reason="needs links and pipes")
def test_links_and_pipes_do_not_hang(tmp_path):
    (tmp_path / "loop").symlink_to(tmp_path)
    os.mkfifo(tmp_path / "pipe.csv")
    with pytest.raises(RecordingError, match="not a regular file"):
        read(*find_recordings([tmp_path]))
