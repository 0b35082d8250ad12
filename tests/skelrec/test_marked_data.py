import numpy as np
import pytest

from bodies import BYSTANDER, MOTION, PAIR, holds
from skelrec.datasets import load_clips, marked_recordings
from skelrec.errors import DataError, RecordingError, UsageError
from skelrec.layouts import LAYOUTS
from skelrec.motion.clipset import ClipSet
from skelrec.motion.marks import Mark
from skelrec.readers import find_recordings, read
from skelrec.readers.marks import marks_path, read_marks
from skelrec.readers.options import ReadOptions

KINECT, COMMON = LAYOUTS["kinect2"], LAYOUTS["common13"]
MARKS = (Mark(0.1, 0.3, "wave"), Mark(0.4, 0.75, "sit down"))
PLAIN = "start_s,end_s,label\n0.1,0.3,wave\n0.4,0.75,sit down\n"


def table(path, joints=MOTION, marks=None, labels=None, first_frame=(0, 0)):
    """Write a table of one or two people, with marks beside it or a label column."""
    joints = joints if joints.ndim == 4 else joints[:, None]
    names = [f"{name}_{axis}" for name in KINECT.joint_names for axis in "xyz"]
    rows = [["frame", "person", *names, *(["label"] if labels else [])]]
    for frame, person in np.ndindex(joints.shape[:2]):
        if frame >= first_frame[person]:
            label = [labels[person][frame]] if labels else []
            rows.append([frame, person + 7, *joints[frame, person].ravel(), *label])
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    if marks is not None:
        marks_path(path).write_bytes(marks if isinstance(marks, bytes) else marks.encode())
    return path


def marks_of(path):
    return read_marks(path, read(path))


@pytest.mark.parametrize(
    "text",
    [
        PLAIN,
        PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
        "sep=;\nStart (s);End (s);Label\n0,1;0,3;wave\n;;\n0,4;0,75;sit down\nTotal;;2\n",
        'Take\n\nid,Action,start,end,note\n1, wave ,"0,1",0.3,"a\nb"\n2,sit down,.4,.75,\n',
        "start_ms\tend_ms\tlabel\n400\t750\tsit down\n# first\n100\t300\twave\n300\t400\tidle\n",
        "label,start,end\n,s,s\nwave\0,0.1,0.3\nsit  down,0.4,0.75\n",
        "0:00.1,0:00.3,wave\n00:00:00.4,0.75 s,sit down",
        "start_s,end_s,label,person\n0.1,0.3,wave,Ann\n0.4,0.75,sit down,\n",
    ],
)
def test_a_marks_file_is_read_as_people_save_it(tmp_path, text):
    assert marks_of(table(tmp_path / "a.csv", marks=text)) == MARKS


def test_a_guard_against_formulas_is_taken_off(tmp_path):
    text = "start_s,end_s,label\n0,0.1,'=a\n0.1,0.2,''b\n0.2,0.3,007\n"
    labels = [mark.label for mark in marks_of(table(tmp_path / "a.csv", marks=text))]
    assert labels == ["=a", "'b", "007"]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0.5,0.2,wave", "not after its start"),
        ("-1,0.2,wave", "beyond the recording"),
        ("0.5,30,wave", "beyond the recording"),
        ("soon,0.2,wave", "'soon' is not a time"),
        ("nan,0.2,wave", "'nan' is not a time"),
        ("#N/A,0.2,wave", "'#N/A' is not a time"),
        (",,wave", "'' is not a time"),
        ("0.1,0.2", "no label"),
        ("0,1,0,2,wave", "needs 4 values"),
        ("0.1,0.2,wave,3", "no person '3'; it has 7"),
    ],
)
def test_a_wrong_mark_is_refused_with_its_file_and_line(tmp_path, row, cause):
    path = table(tmp_path / "a.csv", marks=f"start_s,end_s,label,person\n\n0,0.1,wave\n{row}\n")
    with pytest.raises(RecordingError, match=rf"a\.marks\.csv:4: .*{cause}"):
        load_clips(path)


def test_a_marks_file_is_never_a_recording_and_a_second_download_is_noticed(tmp_path):
    path = table(tmp_path / "a.csv", marks=PLAIN)
    assert list(find_recordings([tmp_path])) == list(find_recordings(tmp_path.iterdir())) == [path]
    with pytest.raises(RecordingError, match="holds marks"):
        read(marks_path(path))
    (tmp_path / "b.marks.csv").write_text(PLAIN)
    assert any("b.marks.csv is not used" in note for note in load_clips(tmp_path).notes)
    (tmp_path / "a.marks (1).csv").write_text(PLAIN)
    with pytest.raises(RecordingError, match=r"keep one, named a\.marks\.csv"):
        load_clips(tmp_path)


def test_a_label_column_gives_a_mark_for_each_run(tmp_path):
    labels = [""] * 3 + ["wave"] * 3 + ["Wave"] * 3 + ["IDLE"] * 3 + ["clap"] * 12
    marks = marks_of(table(tmp_path / "a.csv", labels=[labels]))
    found = [(round(mark.start_s, 3), round(mark.end_s, 3), mark.label) for mark in marks]
    assert found == [(0.1, 0.3, "wave"), (0.4, 0.8, "clap")]
    assert marks_of(table(tmp_path / "b.csv")) is None


def test_each_person_keeps_the_labels_of_their_own_rows(tmp_path):
    labels = [["wave"] * 12 + ["none"] * 12, ["none"] * 6 + ["clap"] * 18]
    marks = marks_of(table(tmp_path / "a.csv", PAIR, labels=labels))
    assert [(mark.label, mark.person) for mark in marks] == [("wave", 7), ("clap", 8)]


def test_each_marked_person_is_a_clip_on_the_recordings_times(tmp_path):
    text = "start_s,end_s,label,person\n0,0.5,wave,7\n0.4,0.7,clap,8\n"
    path = table(tmp_path / "a.csv", PAIR, text, first_frame=(0, 6))
    clips = load_clips(path, layout=COMMON)
    assert (clips.names, clips.people, clips.labels) == (("a.csv#7", "a.csv#8"), 1, None)
    assert clips.clip(1).time_s[0] == pytest.approx(0.2)
    assert holds(clips.cut().clip(1).joints[:, 0, 1:], BYSTANDER[12:21])
    ((recording, marks),) = marked_recordings(clips)
    assert (recording.joints.shape[1], [mark.person for mark in marks]) == (2, [7, 8])


def test_a_marked_person_who_holds_still_is_no_ghost(tmp_path):
    np.save(tmp_path / "a.npy", np.stack([MOTION, BYSTANDER[[0] * 24]], axis=1))
    (tmp_path / "a.marks.csv").write_text("start_s,end_s,label,person\n0,0.5,pose,1\n")
    clips = load_clips(tmp_path / "a.npy", ReadOptions(layout="kinect2"))
    np.testing.assert_allclose(clips.clip(0).joints[0, 0], BYSTANDER[0])


def test_marked_recordings_mix_with_class_folders_and_survive_saving(tmp_path):
    table(tmp_path / "data/Wave/1.csv")
    table(tmp_path / "data/ann/1.csv", marks=PLAIN)
    table(tmp_path / "data/ann/2.csv", marks="start_s,end_s,label\n")
    table(tmp_path / "data/ann/3.csv")
    table(tmp_path / "data/loose.csv", labels=[["idle"] * 12 + ["clap"] * 12])
    table(tmp_path / "data/unmarked.csv")
    clips = load_clips(tmp_path / "data")
    assert clips.class_names == ("clap", "sit down", "Wave")
    assert clips.labels.tolist() == [-1, -1, -1, -1, 2]
    assert [own and len(own) for own in clips.marks] == [2, (), None, 1, None]
    assert "such as ann/3.csv" in clips.annotated().notes[-1]
    assert clips.annotated().cut().require_labels().tolist() == [2, 1, 0, 2]
    clips.save(tmp_path / "set.npz")
    saved = load_clips(tmp_path / "set.npz")
    assert (saved.marks, saved.notes) == (clips.marks, clips.notes)


def test_one_label_throughout_is_a_clips_class_unless_its_folder_is(tmp_path):
    for folder, label in [("ann", "wave"), ("ann", "clap"), ("ben", "wave"), ("ben", "clap")]:
        table(tmp_path / "people" / folder / f"{label}.csv", labels=[[label] * 24])
    clips = load_clips(tmp_path / "people")
    assert (clips.class_names, clips.subjects.tolist()[::2]) == (("clap", "wave"), ["ann", "ben"])
    for folder, label in [("fall", "forward"), ("fall", "backward"), ("idle", "idle")]:
        table(tmp_path / "classes" / folder / f"{label}.csv", labels=[[label] * 24])
    table(tmp_path / "classes/fall/flagged.csv", labels=[[0] * 12 + [1] * 12])
    clips = load_clips(tmp_path / "classes")
    assert (clips.class_names, clips.is_marked) == (("fall", "idle"), False)


def test_class_folders_under_train_go_with_a_flat_test_folder(tmp_path):
    for place in ("train/wave/1.csv", "train/clap/1.csv", "test/1.csv"):
        table(tmp_path / place)
    clips = load_clips(tmp_path)
    assert clips.class_names == ("clap", "wave")
    assert clips.side(None, "train").require_labels().tolist() == [0, 1]
    with pytest.raises(DataError, match=r"no labels for test/1\.csv"):
        clips.side(None, "test").require_labels()


def foreign_set(path, **extra):
    np.savez(
        path,
        joints=MOTION[:, None],
        unit=1.0,
        offsets=[0, 24],
        time_s=np.arange(24) / 10,
        joint_names=KINECT.joint_names,
        name=["a"],
        class_names=["wave"],
        **extra,
    )
    return ClipSet.load(path)


def test_prepare_keeps_the_marks_of_one_recording(tmp_path):
    from skelrec_pretrain.importers import prepare

    prepare(table(tmp_path / "a.csv", marks=PLAIN), tmp_path / "set.npz")
    assert load_clips(tmp_path / "set.npz").marks == (MARKS,)
    with pytest.raises(UsageError, match="would replace its source"):
        prepare(tmp_path / "set.npz", tmp_path / "set.npz")


def test_segments_count_frames_and_exclude_their_end(tmp_path):
    clips = foreign_set(tmp_path / "a.npz", segments=[[0, 5, 24, 0]])
    assert (clips.marks[0][0].start_s, clips.marks[0][0].end_s) == pytest.approx((0.5, 2.4))
    assert np.array_equal(clips.cut().clip(0).joints[:, 0], MOTION[5:])
    assert marks_of(tmp_path / "a.npz") == clips.marks[0]


@pytest.mark.parametrize("row", [[0, 5, 5, 0], [0, 5, 25, 0], [1, 0, 5, 0], [0, 0, 5, 1]])
def test_a_wrong_segment_is_refused_with_its_row(tmp_path, row):
    with pytest.raises(DataError, match=r"a\.npz: .*row 2 of segments"):
        foreign_set(tmp_path / "a.npz", segments=[[0, 0, 3, 0], row])


def test_a_sets_confidence_hides_joints_and_leaves_its_fingerprints(tmp_path):
    confidence = np.ones((24, 1, 25), np.float16)
    confidence[:, :, 3] = 0.1
    clips = foreign_set(tmp_path / "a.npz", confidence=confidence)
    assert np.isnan(clips.clip(0).joints[:, 0, :, 0]).all(axis=0).nonzero()[0].tolist() == [3]
    assert clips.fingerprints() == foreign_set(tmp_path / "b.npz").fingerprints()
