import json
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenes import FPS, in_a_row, pushed, side_by_side
from skelrec import Recognizer, SkelrecError
from skelrec.counting import find_sets
from skelrec.counting.limbs import RATE
from skelrec.counting.repetitions import turning_points
from skelrec.counting.sets import SetFinder
from skelrec.layouts import LAYOUTS
from skelrec.synthetic import synthetic_motion
from writers import in_layout

RECOGNIZER = Recognizer(device="cpu", threads=1)
KINECT = LAYOUTS["kinect2"]
SQUATS, SPANS = in_a_row(1, *["squat", 0.4] * 5, 1)
SQUAT = synthetic_motion("squat")
STANDING, LOWEST = SQUAT[0], SQUAT[SQUAT[:, 0, 1].argmin()]


def counts(joints, fps=FPS, layout=KINECT):
    return [len(one) for one in find_sets(np.float32(joints), np.arange(len(joints)) / fps, layout)]


def depths(*levels, stroke_s=1.0):
    """Return a body that eases through these depths of a squat, from 0 for standing to 1."""
    ease = (1 - np.cos(np.linspace(0, np.pi, round(stroke_s * FPS), endpoint=False))) / 2
    depth = np.concatenate([a + (b - a) * ease for a, b in pairwise(levels)])
    return STANDING + depth[:, None, None] * (LOWEST - STANDING)


def test_a_set_has_its_label_and_the_times_of_each_repetition():
    [found] = RECOGNIZER.count(SQUATS, layout="kinect2")
    assert (found.label, found.person, found.repetitions) == ("squat", 0, 5)
    np.testing.assert_allclose(found.times_s, SPANS, atol=0.5)
    assert list(json.loads(json.dumps(found.to_dict()))) == [
        *("file", "person", "label", "repetitions", "start_s", "end_s")
    ]


def test_what_the_model_does_not_know_is_counted_without_a_label():
    [found] = Recognizer(threshold=1).count(SQUATS, layout="kinect2")
    assert (found.label, found.repetitions) == (None, 5)


@pytest.mark.parametrize("action", ["raise arms", "bend", "kick", "drink"])
@pytest.mark.parametrize("layout", ["kinect2", "coco17"])
def test_any_movement_is_counted_in_3d_and_in_a_slow_cameras_picture(action, layout):
    joints = in_layout(in_a_row(1, *[action, 0.3] * 4)[0], layout)[::3]
    assert counts(joints, FPS / 3, LAYOUTS[layout]) == [4]


@pytest.mark.parametrize(
    ("levels", "expected"),
    [
        pytest.param([0, 0, 1, 0, 0], [], id="once"),
        pytest.param([0, 0, 1, 0, 1, 0, 0], [2], id="twice"),
        pytest.param([0.47, 0.47, *[1, 0] * 3, 0], [3], id="from a crouch"),
        pytest.param([0, 0, *[1, 0] * 3, 1], [3], id="a last descent"),
        pytest.param([0, 0, *[1, 0] * 3, 0.25, 0, 1, 0, 0], [4], id="a dip"),
        pytest.param([1, 1, *[0, 1] * 4, 1], [4], id="rising from a chair"),
        pytest.param([0, 0, *[1, 0] * 4, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0], [6], id="tiring"),
        pytest.param([0, *[1, 0] * 3, *[0] * 8, *[1, 0] * 4, 0], [3, 4], id="a rest"),
    ],
)
def test_only_whole_repetitions_count_and_a_rest_ends_the_set(levels, expected):
    assert counts(depths(*levels)) == expected


@pytest.mark.parametrize("stroke_s", [0.25, 4])
def test_quick_and_slow_repetitions(stroke_s):
    assert counts(depths(0, 0, *[1, 0] * 5, 0, stroke_s=stroke_s)) == [5]


def test_a_recording_that_starts_on_the_way_up_counts_from_standing():
    assert counts(depths(1, *[0, 1] * 4, 0.9)[8:]) == [3]


def test_another_movement_starts_another_set():
    assert counts(in_a_row(1, *["squat"] * 3, *["raise arms"] * 4, 1)[0]) == [3, 4]


def test_a_steady_rhythm_carries_over_a_repetition_that_the_estimator_garbles():
    joints = depths(0, 0, *[1, 0] * 8, 0, stroke_s=0.5)
    garbled = np.random.default_rng(0).normal(0, 0.3, (10, 25, 3)).repeat(3, axis=0)
    joints[135:165] = STANDING + garbled * [1, 0, 0]
    assert counts(joints) == [8]


@pytest.mark.parametrize("fault", ["none", "jitter", "swapped sides"])
def test_standing_counts_nothing(fault):
    rng = np.random.default_rng(0)
    joints = np.tile(synthetic_motion("stand"), (4, 1, 1))
    if fault == "jitter":
        joints += rng.normal(0, 0.02, joints.shape)
    if fault == "swapped sides":
        swapped = np.arange(len(joints)) % 45 < 15
        joints[swapped] = joints[swapped][:, KINECT.mirror]
    assert counts(joints) == []


def test_steps_count_only_on_the_spot():
    joints = in_a_row(1, "march", 1)[0]
    assert counts(joints) == [3]  # of eight steps, left and right together are one repetition
    assert counts(joints + np.arange(len(joints))[:, None, None] / FPS * [0, 0, 1.2]) == []


def test_each_person_is_counted_alike_live_and_from_the_whole():
    both = side_by_side(SQUATS, in_a_row(2, *["raise arms"] * 3, 8, x=2)[0])
    both[100:104, 1] = np.nan
    whole = RECOGNIZER.count(both, layout="kinect2", fps=FPS)
    assert [(one.person, one.repetitions) for one in whole] == [(0, 5), (1, 3)]
    live = sorted(pushed(RECOGNIZER.counter(layout="kinect2"), both), key=lambda one: one.person)
    assert [(one.label, one.times_s) for one in live] == [(one.label, one.times_s) for one in whole]


def test_the_live_count_rises_within_a_second_and_a_rest_ends_the_set():
    counter, risen, ended = RECOGNIZER.counter(layout="kinect2"), {}, []
    for frame, joints in enumerate([*SQUATS, *[SQUATS[-1]] * 6 * FPS]):
        ended += counter.push(joints)
        for one in counter.current:
            risen.setdefault(one.repetitions, frame / FPS)
    assert list(risen) == [2, 3, 4, 5] and [one.repetitions for one in ended] == [5]
    assert all(abs(risen[count] - SPANS[count - 1][1]) < 1 for count in risen)
    assert counter.current == counter.close() == []


def test_a_cut_in_the_video_and_a_short_absence_keep_the_set():
    joints = in_a_row(1, *["squat"] * 3, 2.5, *["squat"] * 3, 1)[0]
    joints[88:] += [3, 0, 0]
    joints[210:270] = np.nan
    [found] = RECOGNIZER.count(joints, layout="kinect2")
    assert (found.person, found.repetitions) == (0, 6)


def test_legs_out_of_the_picture_do_not_hinder_counting_arms():
    joints = in_a_row(1, *["raise arms"] * 3, 1)[0]
    joints[:, [0, *range(12, 20)]] = np.nan
    assert counts(joints) == [3]


def test_memory_is_flat():
    finder = SetFinder(KINECT)
    for start in range(0, 12 * len(SQUATS), len(SQUATS)):
        finder.add(SQUATS, (start + np.arange(len(SQUATS))) / FPS)
    assert finder._limbs.end - finder._limbs.first < 31 * RATE < finder._limbs.first


def test_a_layout_without_a_torso_is_refused_by_name():
    layout = type(KINECT).of("hand", ["left_wrist", "left_thumb"], 3)
    with pytest.raises(SkelrecError, match=r"hand\) lacks"):
        RECOGNIZER.counter(layout=layout)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.integers(-9, 9), min_size=1, max_size=30), st.integers(1, 9))
def test_turning_points_alternate_and_are_the_extremes_between_their_neighbours(values, least):
    signal = np.float32(values)
    points = turning_points(signal, least)
    strokes = np.diff(signal[points])
    assert bool(points) == (np.ptp(signal) >= least)
    assert (abs(strokes) >= least).all() and (strokes[1:] * strokes[:-1] < 0).all()
    for start, end in pairwise(points):
        assert np.ptp(signal[start : end + 1]) == abs(signal[end] - signal[start])


@settings(max_examples=8, derandomize=True, deadline=None)
@given(seed=st.integers(0, 999), block=st.integers(1, 90), unit=st.sampled_from([1, 1000]))
def test_blocks_units_and_lost_joints_do_not_change_the_count(seed, block, unit):
    rng = np.random.default_rng(seed)
    joints, time_s = SQUATS * np.float32(unit), np.arange(len(SQUATS)) / FPS
    joints[rng.random(joints.shape[:2]) < 0.1] = np.nan
    finder, found = SetFinder(KINECT), []
    for start in range(0, len(joints), block):
        found += finder.add(joints[start : start + block], time_s[start : start + block])
    [whole] = find_sets(joints, time_s, KINECT)
    assert len(whole) == 5 and finder.times_s((found + finder.finish())[-1]) == whole
