import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bodies import MOTION
from skelrec.motion.tracking import DUPLICATE_NOTE, LIST_IDS_NOTE, LOST_AFTER_S, Tracker

FRAMES = 60
TIME_S = np.arange(FRAMES) / 30


def walkers(*paths):
    """Return (frames, people, joints, 3) for people who go from one x to another."""
    x = np.linspace(*np.transpose(paths), FRAMES, dtype=np.float32)
    return MOTION[0] + x[:, :, None, None] * np.float32([1, 0, 0])


def names(joints, ids=None, block=FRAMES, time_s=TIME_S):
    """Return the (frames, people) ids that a tracker gives when fed in blocks."""
    tracker, found = Tracker(), np.full(joints.shape[:2], None)
    for start in range(0, len(joints), block):
        part = slice(start, start + block)
        followed = tracker.follow(joints[part], time_s[part], None if ids is None else ids[part])
        for person, (frames, places) in followed.items():
            found[start + frames, places] = person.id
    return found


@settings(max_examples=20, derandomize=True, deadline=None)
@given(
    seed=st.integers(0, 2**32 - 1), block=st.integers(1, FRAMES), unit=st.sampled_from([1, 1000])
)
def test_people_are_followed_in_any_order_block_and_unit(seed, block, unit):
    rng = np.random.default_rng(seed)
    joints = walkers((0, 1), (1.5, 2), (4, 3)) * unit
    joints[1:][rng.random((FRAMES - 1, 3)) < 0.1] = np.nan
    order = rng.permuted(np.tile([0, 1, 2], (FRAMES, 1)), axis=1)
    order[0] = [0, 1, 2]
    shuffled = np.take_along_axis(joints, order[..., None, None], axis=1)
    expected = np.where(np.isnan(shuffled[..., 0, 0]), None, order)
    assert (names(shuffled, block=block) == expected).all()


@pytest.mark.parametrize("block", [1, FRAMES])
def test_people_who_cross_stay_themselves(block):
    joints = walkers((-1.5, 1.5), (1.4, -1.6))
    left_first = joints[..., 0, 0].argsort(axis=1)
    assert (
        names(np.take_along_axis(joints, left_first[..., None, None], 1), block=block) == left_first
    ).all()


def test_ids_win_over_position():
    ids = np.array([["a", "b"], ["b", "a"]] * (FRAMES // 2), object)
    assert (names(walkers((0, 0), (0.3, 0.3)), ids) == ids).all()


def test_a_changed_id_is_rejoined_only_nearby():
    joints = walkers((0, 0), (2, 2))
    joints[30:, 1, :, 0] += 4
    ids = np.array([["a", "b"]] * 30 + [["c", "d"]] * 30, object)
    assert names(joints, ids)[-1].tolist() == ["a", "d"]


def test_someone_long_gone_is_forgotten():
    time_s = TIME_S + (np.arange(FRAMES) >= 30) * 2 * LOST_AFTER_S
    assert names(walkers((0, 0)), time_s=time_s)[[29, 30], 0].tolist() == [0, 1]


def notes(joints, ids=None):
    tracker = Tracker()
    tracker.follow(joints, TIME_S, ids)
    return tracker.notes


@pytest.mark.parametrize("block", [1, 6, FRAMES])
@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("change", ["swapped", "the first leaves", "a newcomer is listed first"])
def test_ids_that_only_number_the_list_give_way_to_position(block, first, change):
    people = walkers((0, 0.2), (1.5, 1.5), (np.nan, np.nan)).swapaxes(0, 1)
    before, after = {
        "swapped": ([0, 1], [1, 0]),
        "the first leaves": ([0, 1], [1, 2]),
        "a newcomer is listed first": ([0, 2], [1, 0]),
    }[change]
    order = np.array([before] * 20 + [after] * 40)
    joints = people[order, np.arange(FRAMES)[:, None]]
    ids = np.where(order == 2, None, np.arange(2) + first)
    assert (names(joints, ids, block) == np.where(order == 2, None, order + first)).all()
    assert notes(joints, ids) == (LIST_IDS_NOTE,)


def test_true_ids_in_list_order_are_kept_through_a_meeting():
    joints = walkers((-1, 1), (1.1, -0.9))
    joints[30:] = joints[29::-1]  # they meet and turn back, where position would have them cross
    ids = np.array([[0, 1]] * FRAMES, object)
    assert (names(joints, ids) == ids).all() and notes(joints, ids) == ()


@pytest.mark.parametrize("block", [1, 6, FRAMES])
@pytest.mark.parametrize("ids", [None, [0, 1], ["a", "b"]])
@pytest.mark.parametrize("kind", ["always", "now and then", "the upper body"])
def test_someone_detected_twice_is_one_person(block, ids, kind):
    rng = np.random.default_rng(0)
    joints = walkers((0, 1), (0.03, 1.03))
    joints += rng.normal(0, 0.02, joints.shape).astype(np.float32)
    if kind == "now and then":
        joints[rng.random(FRAMES) < 0.5, 1] = np.nan
    elif kind == "the upper body":
        joints[:, 1, 12:20] = np.nan
    ids = ids and np.array([ids] * FRAMES, object)
    for row in names(joints, ids, block).tolist():
        assert set(row) == {0 if ids is None else ids[0, 0], None}
    assert notes(joints, ids) == (DUPLICATE_NOTE,)


@pytest.mark.parametrize("block", [1, 6, FRAMES])
def test_a_second_detection_that_starts_badly_is_soon_dropped(block):
    joints = walkers((0, 0), (0.02, 0.02))
    joints[:3, 1, :, 0] += 0.2
    found = names(joints, np.array([["a", "b"]] * FRAMES, object), block)
    assert found[21:].tolist() == [["a", None]] * (FRAMES - 21)


def test_numpy_ids_become_plain_values():
    ids = np.array([[np.int64(7), np.float32(3), np.str_("a")]] * FRAMES, object)
    found = names(walkers((0, 0), (2, 2), (4, 4)), ids)[0]
    assert [(name, type(name)) for name in found] == [(7, int), (3, int), ("a", str)]
