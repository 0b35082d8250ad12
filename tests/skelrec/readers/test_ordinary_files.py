"""Files as spreadsheets, Windows, data frames and motion-capture programs save them."""

import csv
import json
import sys
import warnings
from functools import partial

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import BYSTANDER, MOTION, PAIR, assert_shows
from skelrec import read
from skelrec.base.text import line_blocks, open_spreadsheet_text
from skelrec.errors import RecordingError
from skelrec.layouts import LAYOUTS
from skelrec.readers import find_recordings
from skelrec.readers.marks import read_marks
from writers import in_layout, write_as

NAMES = LAYOUTS["kinect2"].joint_names
HEADER = ["frame", "label", *(f"{name}_{axis}" for name in NAMES for axis in "xyz")]
ROWS = [[n, "Hände" * (n > 19), *pose.ravel().tolist()] for n, pose in enumerate(MOTION)]


def write_csv(path, rows, encoding="utf-8"):
    with path.open("w", newline="", encoding=encoding) as file:
        csv.writer(file).writerows(rows)
    return path


def write_workbook(path, **sheets):
    import openpyxl

    book = openpyxl.Workbook(write_only=True)
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def write_c3d(path, points, labels):
    import c3d

    writer = c3d.Writer(point_rate=30)
    residuals = np.where(np.isnan(points[..., :2]), -1, 0)
    frames = np.concatenate([np.nan_to_num(points, nan=5), residuals], axis=2, dtype=np.float32)
    for frame in frames:
        writer.add_frames([(frame, np.empty((0, 0)))])
    writer.set_point_labels(labels)
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):
        writer.write(file)
    return path


def assert_is_the_table(recording):
    assert_shows(recording, dims=3)
    assert [mark.label for mark in recording.marks] == ["Hände"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_keeps_its_words_in_each_encoding(tmp_path, encoding):
    assert_is_the_table(read(write_csv(tmp_path / "a.csv", [HEADER, *ROWS], encoding)))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.text(st.characters(categories=("Lu", "Ll", "Lo"), max_codepoint=0x9FFF), max_size=8))
def test_utf8_is_never_taken_for_windows_text(tmp_path_factory, word):
    path, text = tmp_path_factory.getbasetemp() / "a.csv", f"start_s,end_s,label\n1,2,{word}\n"
    path.write_text(text, "utf-8")
    with open_spreadsheet_text(path) as file:
        assert file.read() == text


@pytest.mark.parametrize("format", ["skeleton", "azure", "bvh"])
def test_utf16_is_read_as_powershell_saves_it(tmp_path, format):
    path, layout = write_as(format, MOTION, tmp_path)
    path.write_text(path.read_text(), "utf-16")
    assert_shows(read(path, layout=layout), dims=3)


@pytest.mark.parametrize("block", [97, 2**20])
def test_a_quoted_line_break_is_part_of_its_cell(tmp_path, monkeypatch, block):
    monkeypatch.setattr("skelrec.base.text.BLOCK_SIZE", block)
    rows = [[*HEADER, "a\nnote"], *([*row, 'said "go",\n1,2\n\nthen'] for row in ROWS)]
    assert_is_the_table(read(write_csv(tmp_path / "a.csv", rows)))
    rows[3][5] = "tall"
    with pytest.raises(RecordingError, match=r"a\.csv:11: 'tall'"):
        read(write_csv(tmp_path / "a.csv", rows))


def test_a_lone_quote_joins_no_lines(tmp_path):
    (tmp_path / "a.csv").write_text('1,5" tall\n2,6" tall\n')
    with open_spreadsheet_text(tmp_path / "a.csv") as file:
        assert list(line_blocks(file, "a", quoted=True)) == [(1, ['1,5" tall', '2,6" tall'])]


def test_a_workbook_is_read_from_its_sheet_of_positions(tmp_path):
    path = write_workbook(
        tmp_path / "a.xlsx", about=[["On 2024-03-04"]], data=[["Take"], HEADER, *ROWS]
    )
    assert_is_the_table(read(path))
    write_workbook(tmp_path / "people.xlsx", people=[["name", "age"], ["Ann", 31]])
    write_workbook(tmp_path / "a.marks.xlsx", marks=[["Start", "End", "Label"], [0, 0.5, "wave"]])
    assert list(find_recordings([tmp_path])) == [path]
    assert [mark.label for mark in read_marks(path, read(path))] == ["wave"]


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_a_full_disk_is_not_blamed_on_the_workbook(tmp_path, monkeypatch):
    path = write_workbook(tmp_path / "a.xlsx", data=[HEADER, *ROWS[:2]])
    monkeypatch.setattr("tempfile.TemporaryFile", partial(open, "/dev/full", "r+b"))
    with pytest.raises(RecordingError, match=r"a\.xlsx: cannot be unpacked into .*No space"):
        read(path)


def test_a_workbook_of_two_recordings_is_refused(tmp_path):
    path = write_workbook(tmp_path / "a.xlsx", one=[HEADER, *ROWS[:2]], two=[HEADER, *ROWS[:2]])
    with pytest.raises(RecordingError, match="has the sheets one, two"):
        read(path)


def test_parquet_is_read_with_columns_of_numbers_or_of_lists(tmp_path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    path = tmp_path / "a.parquet"
    parquet.write_table(arrow.table(list(map(list, zip(*ROWS, strict=True))), HEADER), path)
    assert_is_the_table(read(path))
    parquet.write_table(arrow.table({"frame": range(24), "joints": MOTION.tolist()}), path)
    assert_shows(read(path, layout="kinect2"), dims=3)


def test_parquet_names_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    (tmp_path / "a.parquet").write_bytes(b"PAR1")
    with pytest.raises(RecordingError, match=r"a\.parquet: .*skelrec\[parquet\]"):
        read(tmp_path / "a.parquet")


@pytest.mark.parametrize("name", ["a.xlsx", "a.c3d"])
def test_a_damaged_binary_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(bytes(range(256)) * 4)
    with pytest.raises(RecordingError, match=f"{name}: not a whole"):
        read(tmp_path / name)


def test_c3d_gives_its_people_and_hides_lost_markers(tmp_path):
    points = np.concatenate([PAIR.reshape(24, -1, 3), MOTION[:, :1]], axis=1)
    points[5, 3] = np.nan
    labels = [*(f"{who}:{name}" for who in ("Ann", "Ben") for name in NAMES), "Ball:centre"]
    recording = read(path := write_c3d(tmp_path / "a.c3d", points * 1000, labels))
    assert_shows(recording, MOTION, BYSTANDER, dims=3)
    assert recording.ids[0].tolist() == ["Ann", "Ben"]
    assert np.argwhere(np.isnan(recording.joints[..., 0])).tolist() == [[5, 0, 3]]
    path.write_bytes(path.read_bytes()[:-5000])
    with pytest.raises(RecordingError, match="cut off after"):
        read(path)


@pytest.mark.parametrize("shape", [(51,), (17, 3), (1, 17, 3)])
def test_a_folder_with_an_array_per_frame_is_one_recording(tmp_path, shape):
    poses = np.insert(in_layout(MOTION, "coco17"), 2, 0.9, axis=2)
    for number, pose in enumerate(poses):
        np.save(tmp_path / f"{number}.npy", pose.reshape(shape))
    assert list(find_recordings([tmp_path])) == [tmp_path]
    assert_shows(read(tmp_path, layout="coco17"), dims=2)
    np.save(tmp_path / "7.npy", poses[7, :16].reshape(*shape[:-2], -1, *shape[1:][-1:]))
    with pytest.raises(RecordingError, match=r"7\.npy: needs numbers of the others' shape"):
        read(tmp_path)


@pytest.mark.parametrize("clip", [MOTION, MOTION.reshape(24, -1), PAIR])
def test_numbered_arrays_of_clips_stay_apart(tmp_path, clip):
    for number in range(20):
        np.save(tmp_path / f"{number}.npy", clip)
    assert len(list(find_recordings([tmp_path]))) == 20


def test_an_array_past_the_limit_is_refused_unread(tmp_path, monkeypatch):
    np.save(tmp_path / "a.npy", np.zeros((2, 2000, 3), np.float32))
    monkeypatch.delattr(np, "empty")
    with pytest.raises(RecordingError, match="2,000 joints a person; the limit"):
        read(tmp_path / "a.npy")


def test_zed_gives_its_3d_keypoints_and_their_percentages(tmp_path):
    frames = {}
    for number, pose in enumerate(in_layout(MOTION, "zed18").tolist()):
        body = {"id": 0, "unique_object_id": "e9", "position": pose[1], "keypoint": pose}
        body |= {"keypoint_2d": [[9, 9]] * 18, "keypoint_confidence": [5] + [90] * 17}
        time_ns = 1_763_738_340_000_000_000 + number * 10**9 // 30
        frames[str(time_ns // 10**6)] = {"timestamp": time_ns, "body_list": [body]}
    (tmp_path / "a.json").write_text(json.dumps(frames))
    recording = read(tmp_path / "a.json")
    assert_shows(recording, dims=3)
    assert recording.confidence[0, 0, :2] == pytest.approx([0.05, 0.9])


@pytest.mark.parametrize(("gap", "mark"), [("\t\t\t", "\t"), ("\t", "\t"), ("  ", " ")])
def test_trc_names_need_not_line_up_with_their_columns(tmp_path, gap, mark):
    lines = [
        "PathFileType\t4\t(X/Y/Z)\ta.trc",
        "DataRate\tCameraRate\tNumFrames\tNumMarkers\tUnits",
        "30\t30\t24\t25\tm",
        f"Frame#{mark}Time{mark}{gap.join(NAMES)}",
        mark.join(["", "", *(f"{axis}{joint + 1}" for joint in range(25) for axis in "XYZ")]),
        *(mark.join(map(str, [row[0] + 1, row[0] / 30, *row[2:]])) for row in ROWS),
    ]
    (tmp_path / "a.trc").write_text("\n".join(lines))
    assert_shows(read(tmp_path / "a.trc"), dims=3)


@pytest.mark.parametrize("title", [[["# fps: 25"]], [["Trajectories", ""], [25, ""]]])
def test_a_rate_above_the_header_is_used(tmp_path, title):
    assert_shows(read(write_csv(tmp_path / "a.csv", [*title, HEADER, *ROWS])), dims=3, fps=25)


def test_a_label_column_is_the_one_in_words_unless_they_name_joints(tmp_path):
    rows = [["label", "frame", "activity", *HEADER[2:]], *([1, *row] for row in ROWS)]
    assert_is_the_table(read(write_csv(tmp_path / "a.csv", rows)))
    rows = [[n, NAMES[joint], *MOTION[n, joint]] for n, joint in np.ndindex(24, 25)]
    recording = read(write_csv(tmp_path / "a.csv", [["frame", "label", *"xyz"], *rows]))
    assert (recording.layout.name, recording.marks) == ("kinect2", None)


def test_times_may_have_marks_between_thousands(tmp_path):
    rows = [[f"{600 + row[0] * 40:,}", *row[2:]] for row in ROWS]
    path = write_csv(tmp_path / "a.csv", [["time_ms", *HEADER[2:]], *rows])
    assert_shows(read(path), dims=3, fps=25)


def test_seconds_and_nanoseconds_in_two_columns_are_one_time(tmp_path):
    rows = [[*divmod(10**18 + 9 * 10**8 + row[0] * 10**9 // 25, 10**9), *row[2:]] for row in ROWS]
    path = write_csv(tmp_path / "a.csv", [["sec", "nsec", *HEADER[2:]], *rows])
    assert_shows(read(path), dims=3, fps=25)
