"""Faults in tables, JSON and stream frames, and the limits on them."""

import json

import numpy as np
import pytest

from bodies import MOTION, assert_shows
from skelrec import SkelrecError, read
from skelrec.errors import RecordingError
from writers import write_as

POSE = MOTION[0].astype(float).round(2).tolist()
HEADER = ",".join(["frame", *(f"j{joint}_{axis}" for joint in range(25) for axis in "xyzc")]) + "\n"


def frame(*poses, **fields):
    return json.dumps({**fields, "people": [{"joints": pose} for pose in poses]}) + "\n"


def headerless(cell):
    rows = ([number, *np.insert(pose, 3, 2, axis=1).ravel()] for number, pose in enumerate(MOTION))
    return "\n".join(",".join(cell(value) for value in row) for row in rows)


FAULTS = {
    "cut.json": ('{"frames": [\n' + frame(POSE) + ",", ":3: cut off"),
    "syntax.jsonl": (frame(POSE) + frame(POSE) + "{oops}", ":3: not valid JSON"),
    "fewer.jsonl": (frame(POSE) + frame(POSE[:20]), ":2: a person has 20 x 3 values"),
    "word.jsonl": (frame(POSE) + frame([[1, "far", 3], *POSE[1:]]), ":2: 'far' is not a number"),
    "untimed.jsonl": (frame(POSE, time_s=0) + frame(POSE), ":2: this frame has no time"),
    "deep.json": ("[" * 100_000, ":1: nested more than 200"),
    "settings.json": ('{"theme": "dark"}', ": nobody is in any frame"),
    "crowd.jsonl": (frame(*[POSE[:4]] * 1001) * 2, ":1: 1,001 people in a frame"),
    "lopsided.jsonl": (frame(*[POSE[:4]] * 900) + frame() * 900, ": one frame has 900 people"),
    "prose.csv": ("name,age\nAnn,31\n", ": has no rows of joint positions"),
    "accounts.csv": (
        headerless(lambda x: f"({-x})" if x < 0 else str(x)),
        ":1: '.*' is not a number",
    ),
    "commas.csv": (HEADER + headerless(str).replace(".", ","), ":2: a row has 201 values, but"),
    "shifted.csv": (HEADER.partition(",")[2] + headerless("{:.3f}".format), ":2: a row has 101"),
    "endless.csv": ("1.5," * 100_000, ": a row is over the limit of 20,000"),
    "digits.txt": ("1" * 100_000 + "x", ": has no rows of joint positions"),
    "video.mp4": ("data", ": a video, .* python examples/video.py"),
    "notes.pdf": ("data", ": not a known kind of recording"),
}


@pytest.mark.parametrize("name", FAULTS)
def test_fault_is_named(tmp_path, name):
    text, message = FAULTS[name]
    (tmp_path / name).write_text(text)
    with pytest.raises(SkelrecError, match=name + message):
        read(tmp_path / name, layout="kinect2")


def test_missing_and_binary_files_are_named(tmp_path):
    with pytest.raises(RecordingError, match=r"a\.csv: No such file"):
        read(tmp_path / "a.csv")
    (tmp_path / "a.csv").write_bytes(bytes(range(256)))
    with pytest.raises(RecordingError, match="not text in UTF-8"):
        read(tmp_path / "a.csv")


def with_cell(folder, format, line, column, change):
    path, _ = write_as(format, MOTION, folder)
    rows = [row.split(",") for row in path.read_text().splitlines()]
    rows[line - 1][column] = change(rows[line - 1][column])
    path.write_text("\n".join(map(",".join, rows)))
    return path


@pytest.mark.parametrize("mark", ["", "NaN", "NA", "#DIV/0!", "-nan(ind)", "None"])
def test_a_mark_for_no_value_loses_one_joint(tmp_path, mark):
    joints = read(with_cell(tmp_path, "wide-table", 5, 5, lambda _: mark)).joints
    assert np.argwhere(np.isnan(joints[:, 0, :, 0])).tolist() == [[3, 1]]


def test_a_word_in_a_table_is_named_with_its_line(tmp_path):
    with pytest.raises(RecordingError, match=r"wide\.csv:5: 'tall' is not a number"):
        read(with_cell(tmp_path, "wide-table", 5, 5, lambda _: "tall"))


def test_a_joint_keeps_its_name_in_another_case(tmp_path):
    recording = read(with_cell(tmp_path, "long-table", 33, 2, str.upper))
    assert_shows(recording, dims=3)
    assert not np.isnan(recording.joints).any()
