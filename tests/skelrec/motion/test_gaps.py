"""Filling gaps, and resampling by time."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from skelrec.motion.clips import Clip
from skelrec.motion.gaps import MAX_GAP_S, MAX_HOLD_S, fill_gaps

seeds = given(st.integers(0, 2**32 - 1))
quick = settings(max_examples=30, derandomize=True, deadline=None)


def slowly_filled(track, time_s):
    seen, filled = np.flatnonzero(~np.isnan(track)), track.copy()
    for frame in np.flatnonzero(np.isnan(track)) if len(seen) else ():
        before, after = seen[seen < frame], seen[seen > frame]
        nearest = seen[np.abs(time_s[seen] - time_s[frame]).argmin()]
        if len(before) and len(after) and time_s[after[0]] - time_s[before[-1]] <= MAX_GAP_S:
            filled[frame] = np.interp(time_s[frame], time_s[seen], track[seen])
        elif abs(time_s[nearest] - time_s[frame]) <= MAX_HOLD_S:
            filled[frame] = track[nearest]
    return filled


@quick
@seeds
def test_gaps_are_filled_as_the_obvious_loop_does(seed):
    rng = np.random.default_rng(seed)
    time_s = rng.uniform(0.01, 0.4, 30).cumsum()
    joints = rng.normal(size=(30, 5, 2)).astype(np.float32)
    joints[rng.random((30, 5)) < [0, 0.2, 0.5, 0.9, 1]] = np.nan
    untouched = joints.copy()
    expected = np.apply_along_axis(slowly_filled, 0, joints, time_s)
    np.testing.assert_allclose(fill_gaps(joints, time_s), expected, atol=1e-5)
    np.testing.assert_array_equal(joints, untouched)


@quick
@seeds
def test_resampling_follows_time_however_uneven(seed):
    time_s = np.random.default_rng(seed).uniform(0.01, 0.2, 40).cumsum()
    clip = Clip(np.float32(time_s).reshape(-1, 1, 1, 1), time_s)
    steps = np.diff(clip.resampled(8).ravel())
    np.testing.assert_allclose(steps, clip.duration_s / 8, atol=1e-5)


def test_resampling_to_the_same_length_changes_nothing():
    joints = np.random.default_rng(0).normal(size=(9, 1, 2, 3)).astype(np.float32)
    np.testing.assert_allclose(Clip(joints, np.arange(9) / 30).resampled(9), joints, atol=1e-5)


def test_one_frame_is_held():
    clip = Clip(np.ones((1, 1, 2, 3), np.float32), np.zeros(1))
    assert clip.duration_s == 1 / 30
    assert (clip.resampled(4) == 1).all()
