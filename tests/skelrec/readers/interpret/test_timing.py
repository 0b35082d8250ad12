"""Frames and their times, from whatever a file numbers or stamps its rows with."""

import numpy as np
import pytest

from bodies import PAIR
from skelrec.errors import RecordingError
from skelrec.readers.interpret.timing import timeline
from skelrec.readers.options import ReadOptions

STEPS = np.array([0, 1, 2, 4, 5, 6, 7, 8])  # a frame was dropped


def times_of(fps=None, **marks):
    line = timeline(len(STEPS), ReadOptions(fps=fps), "a.csv", **marks)
    return (line.time_s - line.time_s[0])[line.frame_of]


@pytest.mark.parametrize(
    ("key", "stamp"),
    [
        ("times", lambda s: s),
        ("timestamp", lambda s: 1.7e9 + s),
        ("timestamp", lambda s: round(1.7e12 + s * 1e3)),
        ("timestampusec", lambda s: round(s * 1e6)),
        ("", lambda s: round(8.9e10 + s * 1e7)),
        ("time", lambda s: round(s * 1e9)),
        ("time", lambda s: f"{s:.2f}".replace(".", ",")),
        ("time", lambda s: f"2024-03-01T10:15:{s:06.3f}Z"),
        ("time", lambda s: f"23:59:{59.9 + s:.2f}" if s < 0.1 else f"00:00:{s - 0.1:05.2f}"),
    ],
)
def test_timestamps_in_any_unit(key, stamp):
    stamps = [str(stamp(seconds)) for seconds in STEPS * 0.04]
    np.testing.assert_allclose(times_of(times=stamps, time_key=key), STEPS * 0.04, atol=1e-5)


@pytest.mark.parametrize("pattern", ["{}", "{}.0", "{}.jpg", "take3_frame_{:04d}_v2.png"])
def test_frame_numbers_keep_gaps_and_order(pattern):
    steps = STEPS[::-1]
    np.testing.assert_allclose(
        times_of(10, labels=[pattern.format(n + 7) for n in steps]), steps / 10
    )


def test_pictures_named_by_the_clock():
    labels = [f"2018-07-04T12_04_{17 + step * 0.05:09.6f}.png" for step in STEPS]
    np.testing.assert_allclose(times_of(labels=labels), STEPS * 0.05, atol=1e-6)


def test_a_clock_of_whole_seconds_is_spread_over_its_frames():
    stamps = [f"10:00:{(frame + 7) // 20:02d}" for frame in range(70)]
    line = timeline(70, ReadOptions(), "a.csv", times=stamps, time_key="time")
    np.testing.assert_allclose(line.time_s - line.time_s[0], np.arange(70) / 20)


def test_appended_recordings_are_refused():
    with pytest.raises(RecordingError, match="starts again, at '0' after '3'"):
        times_of(labels=list("01230123"))


def test_a_word_for_a_time_is_refused():
    with pytest.raises(RecordingError, match="'soon' is not a time"):
        times_of(times=[*"0123456", "soon"], time_key="times")


@pytest.mark.parametrize("people", [1, 2])
def test_rows_that_share_a_rounded_time_are_told_from_people(people):
    poses = PAIR[:, :people].reshape(-1, 25, 3)
    stamps = [f"15:00.{frame // 3}" for frame in range(len(PAIR)) for _ in range(people)]
    line = timeline(len(poses), ReadOptions(), "a.csv", None, stamps, "time", None, poses)
    assert line.frame_of.tolist() == np.arange(len(PAIR)).repeat(people).tolist()
    np.testing.assert_allclose(np.diff(line.time_s), 1 / 30)
