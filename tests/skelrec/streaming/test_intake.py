"""A file, an array, standard input and `push` must give the same joints, times and notes."""

import io
import json

import numpy as np
import pytest

from bodies import PAIR, in_axes, scored
from skelrec import read
from skelrec.errors import LayoutError, RecordingError, raise_error
from skelrec.readers.options import ReadOptions
from skelrec.streaming.intake import Intake, ticks_of
from skelrec.streaming.lines import parse_frame, push_lines
from skelrec.synthetic import synthetic_motion
from writers import PICTURE, in_layout

CLAP = np.tile(synthetic_motion("clap", 0).round(4), (3, 1, 1))[:120]
PIXELS = in_layout(CLAP, "coco17").round(2)
TIMES = np.arange(len(CLAP)) / 30


def marked(joints, mark):
    joints = joints.copy()
    joints[::3, 3] = joints[40:50, 9] = mark
    return joints


def lines_of(joints, times=TIMES, key="time_s"):
    frames = zip(np.asarray(times).tolist(), joints.tolist(), strict=True)
    return "".join(
        json.dumps({key: at, "people": [{"joints": pose}]}) + "\n" for at, pose in frames
    )


def joined(ticks):
    """Return the joints and times of the ticks since the stream last started afresh."""
    ends = [at for at, tick in enumerate(ticks[:-1]) if tick.now_s == np.inf]
    parts = [tick.recording for tick in ticks[max(ends, default=-1) + 1 :] if tick.recording]
    return [
        np.concatenate([getattr(part, name) for part in parts]) for name in ("joints", "time_s")
    ]


def pushed(joints, times=TIMES, **options):
    intake = Intake(ReadOptions(**options))
    ticks = [tick for frame in zip(joints, times, strict=True) for tick in intake.push(*frame)]
    return *joined(ticks + intake.close()), intake.notes


def piped(text, **options):
    intake = Intake(ReadOptions(**options))
    lines = push_lines(intake, io.BytesIO(text.encode()).readline, raise_error)
    return *joined([tick for ticks in lines for tick in ticks] + intake.close()), intake.notes


def saved(folder, text, **options):
    (folder / "a.jsonl").write_text(text)
    recording = read(folder / "a.jsonl", **options)
    return *joined(list(ticks_of(recording))), recording.notes


@pytest.mark.parametrize(
    ("joints", "options", "expected", "note"),
    [
        (marked(PIXELS, -1), {}, marked(PIXELS, np.nan), "-1, -1"),
        (scored(PIXELS, 0), {"layout": "coco17"}, PIXELS, "confidence is 0"),
        (in_axes(CLAP, "-y"), {}, CLAP, "--up"),
        (in_axes(PIXELS, "y"), {}, PIXELS, "--up"),
        (PIXELS / PICTURE, {}, PIXELS / PICTURE, "--aspect"),
        (PIXELS / PICTURE, {"aspect": 16 / 9}, PIXELS / PICTURE[1], "coco17"),
    ],
    ids=["minus one", "no confidence", "y down", "y up", "fractions", "aspect"],
)
def test_every_way_in_gives_the_same(tmp_path, joints, options, expected, note):
    array, text = read(joints, fps=30, **options), lines_of(joints)
    assert any(note in one for one in array.notes)
    for found, time_s, notes in (
        (array.joints, array.time_s, array.notes),
        saved(tmp_path, text, **options),
        piped(text, **options),
        pushed(joints, **options),
    ):
        np.testing.assert_allclose(found[:, 0], expected, rtol=1e-5)
        np.testing.assert_allclose(time_s, TIMES)
        assert notes == array.notes


@pytest.mark.parametrize(
    ("key", "stamps", "note"),
    [
        ("timestamp", 1.7e12 + (TIMES * 1e3).round(), "milliseconds"),
        ("time_s", (TIMES * 1e3).round(), "milliseconds"),
        ("time_s", np.arange(120) // 30, "spread"),
        ("timestamp", 1.7e12 + np.arange(120) // 30 * 1e3, "spread"),
        ("time", np.arange(120) // 3 / 10, "spread"),
        ("time", [f"10:00:{frame // 3 / 10:04.1f}" for frame in range(120)], "spread"),
        ("time", np.arange(120), "--fps"),
        ("time_s", np.zeros(120), "--fps"),
    ],
    ids=range(8),
)
def test_stamps_mean_the_same_in_a_file_and_live(tmp_path, key, stamps, note):
    text = lines_of(PIXELS, stamps, key)
    for joints, time_s, notes in (saved(tmp_path, text), piped(text)):
        np.testing.assert_allclose(time_s, TIMES, atol=1e-3)
        assert joints.shape[1] == 1 and any(note in one for one in notes)


def test_pushed_times_rounded_to_a_tenth_are_spread():
    np.testing.assert_allclose(pushed(PIXELS, np.arange(120) // 3 / 10)[1], TIMES)


@pytest.mark.parametrize(
    ("times", "message"),
    [
        (1.7e12 + TIMES * 1e3, "cannot be seconds"),
        (TIMES * 1e3, "cannot be seconds"),
        (np.arange(120), "cannot be seconds"),
        (TIMES * 0, "does not advance"),
    ],
    ids=range(4),
)
def test_push_soon_says_that_times_are_wrong(times, message):
    with pytest.raises(RecordingError, match=message):
        pushed(PIXELS[:10], times[:10])


def test_zeros_for_nobody_decide_nothing():
    joints = np.concatenate([CLAP * 0, in_axes(CLAP, "-y")])
    found, _, notes = pushed(joints, np.arange(240) / 30)
    np.testing.assert_allclose(found[:, 0], CLAP, rtol=1e-5)
    assert not any("confidence" in note for note in notes)


def test_frames_are_given_out_again_when_later_ones_show_the_axes():
    smpl = in_layout(CLAP - CLAP[0, 0], "smpl22") + 9
    still_at_first = np.concatenate([smpl[:1].repeat(30, axis=0), smpl[:90]])
    found = pushed(in_axes(still_at_first, "z"))[0]
    np.testing.assert_allclose(found[:, 0], still_at_first, rtol=1e-5)


def test_frames_that_make_no_body_are_refused_within_two_seconds():
    with pytest.raises(LayoutError, match="no human body"):
        pushed(np.random.default_rng(0).random((65, 25, 3)), TIMES[:65])


def test_a_line_gives_time_joints_and_ids():
    people = [
        {"id": id, "joints": pose} for id, pose in zip((7, "b"), PAIR[0].tolist(), strict=True)
    ]
    found, stamp = parse_frame(json.dumps({"time_s": 1.5, "people": people}).encode(), "-:1")
    assert (stamp, found.ids) == (1.5, [7, "b"])
    np.testing.assert_array_equal(found.values, PAIR[0])
    assert parse_frame('{"people": []}', "-:1") == (None, None)


@pytest.mark.parametrize(
    "line",
    [
        *("", "[1]", "{}", b"\xff", '{"time_s": "noon", "people": []}'),
        json.dumps({"people": [{"joints": PAIR[0, 0, :count].tolist()} for count in (9, 25)]}),
        '{"people": [{"joints": [[1], [1, 2]]}]}',
    ],
    ids=range(7),
)
def test_a_bad_line_is_named(line):
    with pytest.raises(RecordingError, match=r"^-:4: "):
        parse_frame(line, "-:4")
