"""The decoder, fed by a scorer that knows the truth. Each setting has a scene that needs it."""

from dataclasses import fields, replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from scenes import in_a_row
from skelrec import Recognizer, read
from skelrec.fitting.scenes import MarkedScene, window_targets
from skelrec.layouts import LAYOUTS
from skelrec.model.info import ModelInfo
from skelrec.model.windows import SETTINGS
from skelrec.motion.marks import Mark
from skelrec.streaming.decoder import Decoder, Rules
from skelrec.streaming.intake import TICK_S, ticks_of
from skelrec.streaming.matching import EventScores, match_events
from skelrec.streaming.scene import Scene, score_scenes

DURATIONS_S = {"flick": (0.4, 0.5), "kick": (1, 2), "dance": (8, 25), "walk": (10, 20)}
NAMES = tuple(DURATIONS_S)
INFO = ModelInfo(
    LAYOUTS["common13"],
    frames=16,
    class_names=NAMES,
    class_durations_s=tuple(DURATIONS_S.values()),
    ongoing=("walk",),
)


def decoded(actions, chosen=SETTINGS, threshold=0.5, gain=lambda name, end_s: 1, info=INFO):
    """Return the events of (label, start, end) actions, and the label shown at each tick."""
    labels = np.array([NAMES.index(action[0]) for action in actions])
    spans_s = np.array([action[1:] for action in actions], float)
    scene = MarkedScene(None, spans_s, np.arange(len(actions)))
    rules = Rules(info, threshold, chosen)
    decoder, events, shown = Decoder(0, rules, 0.0), [], []
    for tick in range(round((spans_s.max() + 8) / TICK_S)):
        end_s, due = tick * TICK_S, rules.due(tick)
        length_s, ongoing = rules.plan.lengths_s[due], np.isin(NAMES, INFO.ongoing)
        scores = window_targets(scene, end_s - length_s, length_s, labels, ongoing)[:, :-1]
        rested_s = (end_s - spans_s[spans_s[:, 0] <= end_s, 1].max(initial=0)).clip(0)
        decoder.observe(end_s, due, scores * [gain(name, end_s) for name in NAMES], rested_s)
        events += decoder.events(end_s)
        shown.append(getattr(decoder.current(end_s), "label", None))
    return events, shown


def all_found(actions, *arguments, **keywords):
    marks = [Mark(start_s, end_s, label) for label, start_s, end_s in actions]
    events = decoded(actions, *arguments, **keywords)[0]
    return EventScores.of(match_events(events, marks, 0.5)).f1 == 1


def unsure(name, end_s):
    return 0.95


def steady_through_a_set(chosen):
    shown = decoded([("kick", 2 + 2.2 * n, 3.8 + 2.2 * n) for n in range(12)], chosen, gain=unsure)[
        1
    ]
    return sum(one != other for one, other in pairwise(shown)) == 2


def kick_after_false_start(chosen):
    def gain(name, end_s):
        return 0.6 if name == "flick" else 1

    return decoded([("flick", 2, 2.4), ("kick", 2, 4)], chosen, gain=gain)[0][-1].start_s < 2.2


def walk_through_a_dip(chosen):
    return all_found(
        [("walk", 2, 22)], chosen, gain=lambda name, end_s: 0.4 if 10 < end_s < 14 else 1
    )


def scores_long_windows_seldom(chosen):
    rules = Rules(INFO, 0.5, chosen)
    return sum(len(rules.lengths_s) - 1 in rules.due(tick) for tick in range(100)) < 10


def windows_scored(chosen, joints):
    judged = []
    scene = Scene(Recognizer().model_for(3), on_judged=judged.append, settings=chosen)
    for tick in ticks_of(read(joints, layout="kinect2")):
        scene.observe(tick)
        score_scenes([scene])
    return [one.end_s for one in judged]


def ignores_the_still(chosen):
    return max(windows_scored(chosen, in_a_row(6)[0])) < 2


NEEDS = {
    "shortest_s": (1.0, lambda chosen: all_found([("flick", 2, 2.4)], chosen)),
    "longest_s": (8.0, lambda chosen: all_found([("dance", 2, 26)], chosen)),
    "ratio": (5.0, lambda chosen: all_found([("kick", 2, 3), ("dance", 5, 25)], chosen)),
    "stride_share": (
        3.0,
        lambda chosen: all_found([("flick", 2, 2.4), ("flick", 3, 3.4)], chosen, 0.9),
    ),
    "tracing_s": (
        8.0,
        lambda chosen: decoded([("walk", 2, 22)], chosen)[0][0].given_s < 24.5,
    ),
    "ongoing_s": ((30.0, 30.0), lambda chosen: all_found([("walk", 2, 4.5)], chosen)),
    "wait_s": (
        3.0,
        lambda chosen: decoded([("kick", 2, 3.5)], chosen, gain=unsure)[0][0].given_s < 4.1,
    ),
    "wait_share": (0.0, scores_long_windows_seldom),
    "overlap_share": (
        0.9,
        lambda chosen: all_found([("kick", 2, 5.6)], chosen, 0.3),
    ),
    "overruled_share": (0.0, kick_after_false_start),
    "sustain_share": (1.0, walk_through_a_dip),
    "pause_share": (9.0, lambda chosen: decoded([("walk", 2, 12)], chosen)[0][0].given_s < 13.3),
    "linger_s": (0.0, steady_through_a_set),
    "still": (0.0, ignores_the_still),
    "rest_s": (30.0, ignores_the_still),
}


@pytest.mark.parametrize("name", [field.name for field in fields(SETTINGS)])
def test_each_setting_is_needed(name):
    other, works = NEEDS[name]
    assert works(SETTINGS)
    assert not works(replace(SETTINGS, **{name: other}))


@settings(max_examples=25, deadline=None, derandomize=True)
@given(
    st.lists(st.tuples(st.sampled_from(NAMES[:2]), st.floats(0, 1), st.floats(0, 2)), min_size=1)
)
def test_every_action_is_one_event_whatever_the_pauses(steps):
    actions, now_s = [], 2.0
    for name, share, pause_s in steps:
        actions.append((name, now_s, now_s + np.interp(share, (0, 1), DURATIONS_S[name])))
        # Two flicks in half a second are too quick for a stream to tell apart.
        now_s = max(actions[-1][2] + pause_s, now_s + 0.7)
    marks = [Mark(start_s, end_s, label) for label, start_s, end_s in actions]
    assert EventScores.of(match_events(decoded(actions)[0], marks)).f1 == 1


def test_the_threshold_works_in_both_directions():
    actions = [("kick", 2, 3.5), ("kick", 6, 7.5), ("kick", 10, 11.5)]

    def gain(name, end_s):
        return np.interp(end_s, (5, 6, 9, 10), (0.9, 0.6, 0.6, 0.35))

    found = [decoded(actions, threshold=one, gain=gain)[0] for one in (0.7, 0.5, 0.2)]
    assert list(map(len, found)) == [1, 2, 3]


def test_an_urgent_class_is_reported_once_and_without_the_wait():
    (usual,), (urgent,) = (
        decoded([("kick", 2, 3.5)], gain=unsure, info=replace(INFO, urgent=names))[0]
        for names in ((), ("kick",))
    )
    assert urgent.given_s <= 3.5 < usual.given_s


def test_an_action_that_ends_a_walk_is_an_event_of_its_own():
    assert all_found(
        [("walk", 2, 12), ("kick", 11.6, 13)], gain=lambda name, end_s: 1 - 0.2 * (name == "kick")
    )
