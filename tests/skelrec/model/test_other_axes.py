"""When a clip's label gives way to the option under which it is better known."""

from dataclasses import replace

import numpy as np
import pytest

from bodies import in_axes
from skelrec import Recognizer, read
from skelrec.layouts.axes import Evidence
from skelrec.model.model import Model
from skelrec.synthetic import synthetic_motion
from writers import in_layout


@pytest.fixture(scope="module")
def recognizer():
    return Recognizer(device="cpu", threads=1)


def picture(action):
    return in_layout(synthetic_motion(action, 0), "coco17").astype(np.float32)


def push_ups():
    """Return two push-ups from the side, as `common13_2d`: a straight body hinged at the feet."""
    angle = np.radians(13 + 9 * np.cos(np.linspace(0, 4 * np.pi, 90)))
    line = np.stack([np.cos(angle), -np.sin(angle)], axis=1)
    shoulder, wrist = 1.4 * line, np.full_like(line, [1.3, 0.05])
    arm = shoulder - wrist
    reach = np.linalg.norm(arm, axis=1, keepdims=True)
    bend = np.sqrt(np.maximum(0.3**2 - reach**2 / 4, 0))
    elbow = (shoulder + wrist) / 2 + bend * arm[:, ::-1] * [1, -1] / reach
    pairs = (shoulder, elbow, wrist, 0.9 * line, 0.45 * line, 0 * line)
    joints = [1.6 * line, *(joint - [0, far] for joint in pairs for far in (0, 0.02))]
    return np.float32(300 + 200 * np.stack(joints, axis=1))


def with_evidence(recording, evidence):
    doubts = [other for other in recording.other_axes if other.evidence]
    return replace(recording, other_axes=tuple(one._replace(evidence=evidence) for one in doubts))


@pytest.mark.parametrize("up", ["x", "-x"])
def test_push_ups_on_their_side_get_the_option_though_they_look_upright(recognizer, up):
    turned = in_axes(push_ups(), up)
    assert f"--up {up} it is push up" in recognizer.classify(turned, layout="common13_2d").reason
    assert recognizer.classify(turned, layout="common13_2d", up=up).label == "push up"


def test_a_stated_up_axis_is_not_doubted(recognizer):
    prediction = recognizer.classify(in_axes(push_ups(), "-x"), layout="common13_2d", up="-y")
    assert prediction.reason == "it resembles no class"


@pytest.mark.parametrize("evidence", [Evidence.POSSIBLE, Evidence.LIKELY])
def test_real_push_ups_keep_their_label(recognizer, evidence):
    recording = with_evidence(read(push_ups(), layout="common13_2d"), evidence)
    assert recording.other_axes and recognizer.classify(recording).label == "push up"


def test_a_label_gives_way_to_a_better_fit_only_if_the_body_is_seldom_upright(recognizer):
    recording = read(in_axes(picture("stand up"), "x"))
    assert recognizer.classify(with_evidence(recording, Evidence.SLIGHT)).label == "lying still"
    assert (
        "it is stand up" in recognizer.classify(with_evidence(recording, Evidence.POSSIBLE)).reason
    )


@pytest.mark.parametrize("action", ["squat", "fall", "bend"])
def test_a_known_upright_clip_costs_no_further_model_call(recognizer, monkeypatch, action):
    calls, run = [], Model._run
    monkeypatch.setattr(Model, "_run", lambda *args: calls.append(args[1]) or run(*args))
    recording = read(picture(action))
    assert recognizer.classify(replace(recording, other_axes=())).label == action
    plain = len(calls)
    assert recording.other_axes and recognizer.classify(recording).label == action
    assert len(calls) == 2 * plain
