import base64

import numpy as np
import pytest

from skelrec.layouts import LAYOUTS
from skelrec.pages.motion import figure_of, motion_of
from skelrec.synthetic import synthetic_motion

WAVE = synthetic_motion("wave")[:90, None]
TIME_S = np.arange(90) / 30


def unpacked(motion, key, dtype):
    return np.frombuffer(base64.b64decode(motion[key]), dtype)


@pytest.mark.parametrize("unit", [1e-3, 1, 1e3])
def test_a_wild_joint_costs_the_others_no_detail(unit):
    joints = WAVE * np.float32(unit)
    joints[40, 0, 5] = 5e4 * unit
    points = unpacked(motion_of(joints, TIME_S, 10**6), "points", "<i2").reshape(WAVE.shape)
    drawn, true = (values[:40] - values[:40].mean(axis=(0, 1, 2)) for values in (points, WAVE))
    assert np.abs(drawn * true.std() / drawn.std() - true).max() < 1e-3


def test_frames_are_dropped_evenly_to_fit_and_absent_people_cost_nothing():
    joints = np.concatenate([np.full_like(WAVE, np.nan), WAVE], axis=1)
    motion = motion_of(joints, TIME_S, 30 * 25)
    assert unpacked(motion, "time_s", "<f8") == pytest.approx(TIME_S[::3])
    assert unpacked(motion, "people", "<i4").tolist() == [1] * 30
    assert motion["duration_s"] == pytest.approx(3)


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_is_drawn_with_all_its_joints_a_head_and_a_torso(name):
    figure = figure_of(LAYOUTS[name])
    joined = {joint for bone in figure["bones"] for end in bone for joint in end}
    assert joined == set(range(len(LAYOUTS[name])))
    assert figure["head"] and len(figure["torso"]) == 4
