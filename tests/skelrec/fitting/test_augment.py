import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skelrec.fitting.augment import retimed, varied, viewed
from skelrec.layouts import LAYOUTS
from skelrec.synthetic import ACTIONS, perform, synthetic_motion
from writers import in_layout

CLIPS = np.stack([synthetic_motion(name)[:40, None] for name in ("wave", "squat")])
DURATIONS_S = np.float32([2, 3])
quick = settings(max_examples=10, deadline=None, derandomize=True)


def copies(joints, layout, seed):
    return varied(joints, DURATIONS_S, LAYOUTS[layout], np.random.default_rng(seed))[0]


@quick
@given(st.integers(0, 999), st.sampled_from(["kinect2", "coco17", "azure"]))
def test_copies_differ_scale_with_the_units_and_lose_only_what_was_lost(seed, layout):
    joints = np.float32(in_layout(CLIPS, layout))
    joints[..., 7, :] = np.nan
    copy, size = copies(joints, layout, seed), np.nanstd(joints)
    np.testing.assert_array_equal(np.isnan(copy), np.isnan(joints))
    assert np.nanmax(np.abs(copy - joints)) > 0.01 * size
    np.testing.assert_allclose(copies(joints * 8, layout, seed) / 8, copy, atol=1e-3 * size)


@quick
@given(st.integers(0, 999))
def test_a_moved_3d_sensor_keeps_lengths_and_handedness(seed):
    def volumes(joints):
        return np.linalg.det(joints[..., [4, 8, 6], :] - joints[..., :1, :])

    moved = viewed(CLIPS, 30, np.random.default_rng(seed))
    np.testing.assert_allclose(volumes(moved), volumes(CLIPS), atol=1e-5)


@quick
@given(st.integers(0, 999), st.floats(-0.3, 1))
def test_retiming_never_runs_backwards_or_into_another_clip(seed, margin):
    ramps = np.arange(80, dtype=np.float32).reshape(2, 40, 1, 1, 1)
    found = retimed(ramps, np.full((2, 2), margin), 0.5, 30, np.random.default_rng(seed))
    assert (np.diff(found.ravel()) >= 0).all() and found[0].max() <= 39 < 40 <= found[1].min()


@pytest.mark.parametrize("action", ACTIONS)
def test_a_synthetic_body_keeps_its_arms_and_stays_above_the_floor(action):
    joints = perform(ACTIONS[action], np.random.default_rng(0), any_stance=True)
    arms = np.linalg.norm(joints[:, 3:7] - joints[:, 1:5], axis=-1)
    assert np.ptp(arms, axis=0).max() < 1e-3 and joints[..., 1].min() > -1e-3
