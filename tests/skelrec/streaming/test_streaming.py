import gc
import sys

import numpy as np
import pytest

from scenes import FPS, in_a_row, pushed, side_by_side
from skelrec import Recognizer, SkelrecError, fit, push_all
from skelrec.motion.clips import blend_frames
from skelrec.motion.tracking import Tracker
from skelrec.synthetic import synthetic_motion
from writers import in_layout, write_skeleton

RECOGNIZER = Recognizer(device="cpu", threads=1)
ROUTINE, SPANS = in_a_row(1, "wave", 1.5, "squat", 1.5, "clap", 2)
LABELS = ["high arm wave", "squat", "hand clap"]


def new_stream():
    return RECOGNIZER.stream(layout="kinect2")


def labels(events):
    return [event.label for event in events]


def test_each_action_is_one_event_on_time_and_soon_after_its_end():
    stream, given = new_stream(), []
    for frame, joints in enumerate(ROUTINE):
        given += [(event, frame / FPS) for event in stream.push(joints)]
    assert not stream.close() and labels(event for event, _ in given) == LABELS
    for (event, time_s), span in zip(given, SPANS, strict=True):
        assert (event.start_s, event.end_s) == pytest.approx(span, abs=0.5)
        assert time_s - span[1] < 1


def test_a_file_gives_the_events_of_its_frames():
    both = side_by_side(ROUTINE, in_a_row(2, "bend", 1, "kick", x=2)[0])
    both[100:104, 0] = np.nan
    events = pushed(new_stream(), both)
    assert len(events) == 5 and list(RECOGNIZER.find_events(both, layout="kinect2")) == events


def test_actions_may_follow_each_other_without_a_pause():
    assert labels(pushed(new_stream(), in_a_row(1, "wave", "squat", "clap")[0])) == LABELS


@pytest.mark.parametrize("step", [1, 5])
def test_a_long_wave_is_one_event(step):
    wave = synthetic_motion("wave", 3)
    middle = wave[25:-25]
    joints = np.concatenate([wave[:25], *[middle, middle[::-1]] * 3, wave[24::-1]])
    kept = np.arange(0, len(joints), step)
    kept = kept[(step == 1) | (kept % 45 > 9)]  # A slow camera also drops frames.
    (event,) = pushed(new_stream(), joints[kept], kept / FPS)
    assert event.label == "high arm wave" and event.end_s - event.start_s > 0.7 * len(joints) / FPS


def test_2d_frames_go_to_the_2d_model():
    assert (
        labels(pushed(RECOGNIZER.stream(layout="coco17"), in_layout(ROUTINE, "coco17"))) == LABELS
    )


@pytest.mark.parametrize("fps", [10, 120])
def test_frames_may_come_slowly_fast_and_unevenly(fps):
    steps = np.random.default_rng(0).uniform(0.4, 1.6, 30 * fps) / fps
    times_s = steps.cumsum()[steps.cumsum() < (len(ROUTINE) - 1) / FPS]
    events = pushed(new_stream(), blend_frames(ROUTINE, times_s * FPS), times_s + 1.8e9)
    assert labels(events) == LABELS


@pytest.mark.parametrize("with_ids", [False, True])
def test_people_who_swap_places_in_the_list_keep_their_events(with_ids):
    both = side_by_side(ROUTINE, in_a_row(2, "bend", 2, x=1.5)[0])
    stream, events, random = new_stream(), [], np.random.default_rng(0)
    for frame, joints in enumerate(both):
        order = random.permutation(2) if frame else [0, 1]
        events += stream.push(joints[order], ids=[f"p{n}" for n in order] if with_ids else None)
    first, second = ("p0", "p1") if with_ids else (0, 1)
    assert labels(event for event in events if event.person == first) == LABELS
    assert labels(event for event in events if event.person == second) == ["bend"]


@pytest.mark.parametrize("action", ["stand", "sit"])
def test_idling_raises_nothing(action):
    motion = synthetic_motion(action)
    joints = np.concatenate([motion, motion[::-1]] * 8)
    assert not pushed(new_stream(), joints + np.random.default_rng(0).normal(0, 0.01, joints.shape))


def test_current_shows_what_is_under_way_and_changes_no_event():
    stream, events, seen = new_stream(), [], []
    for joints in ROUTINE:
        events += stream.push(joints)
        seen.append(labels(stream.current))
    assert seen[round((SPANS[0][1] - 0.8) * FPS)] == ["high arm wave"]
    assert seen[10] == seen[-1] == []
    assert events == pushed(new_stream(), ROUTINE)


@pytest.mark.parametrize("time_s", [10_000.0, -50.0])
def test_an_empty_frame_much_later_or_earlier_ends_the_open_event(time_s):
    stream = new_stream()
    assert not [event for joints in synthetic_motion("wave", 3) for event in stream.push(joints)]
    assert labels(stream.push([], time_s)) == ["high arm wave"]
    assert labels(pushed(stream, ROUTINE, time_s + np.arange(len(ROUTINE)) / FPS)) == LABELS


@pytest.mark.parametrize(
    "bad", [{"joints": np.ones((17, 2))}, {"joints": "x"}, {"time_s": np.nan}, {"ids": [1, 2]}]
)
def test_a_bad_frame_is_refused_and_the_stream_goes_on(bad):
    stream, events = new_stream(), []
    for frame, joints in enumerate(ROUTINE):
        events += stream.push(joints, frame / FPS)
        if frame == 60:
            with pytest.raises(SkelrecError):
                stream.push(**{"joints": joints, "time_s": frame / FPS, **bad})
    assert events == pushed(new_stream(), ROUTINE)


def test_several_cameras_in_one_batch_give_what_each_gives_alone():
    views = side_by_side(ROUTINE, in_a_row(1, "squat", 1, "bend", 2)[0]).swapaxes(0, 1)
    streams, found = [new_stream(), new_stream()], [[], []]
    for frame in range(views.shape[1]):
        pushes = [
            (stream, view[frame], frame / FPS) for stream, view in zip(streams, views, strict=True)
        ]
        for own, events in zip(found, push_all(pushes), strict=True):
            own += labels(events)
    assert found == [LABELS, ["squat", "bend"]]


def test_memory_stays_flat_as_people_come_and_go():
    stream, wave, blocks = new_stream(), synthetic_motion("wave", 3)[::3], []
    for visit in range(150):
        for frame, joints in enumerate(wave):
            stream.push(joints, 10 * visit + frame / 10, [visit])
        if visit in (49, 149):
            gc.collect()
            blocks.append(sys.getallocatedblocks())
    assert blocks[1] - blocks[0] < 100


def test_a_fitted_pose_is_one_event_for_as_long_as_it_is_held(tmp_path):
    def hand_up(seed, seconds):
        wave = synthetic_motion("wave", 3)
        held = wave[len(wave) // 2 + seed][None].repeat(round(seconds * FPS), axis=0)
        return held + np.random.default_rng(seed).normal(0, 0.004, held.shape)

    for seed in range(5):
        for name, joints in (
            ("hand up", hand_up(seed, 2)),
            ("squat", synthetic_motion("squat", seed)),
        ):
            (tmp_path / "clips" / name).mkdir(parents=True, exist_ok=True)
            write_skeleton(tmp_path / "clips" / name / f"{seed}.skeleton", joints)
    report = fit(tmp_path / "clips", tmp_path / "m.onnx")
    assert report.held == ("hand up",)
    rest = in_a_row(3)[0]
    stream = Recognizer(report.model).stream(layout="kinect2")
    (event,) = pushed(stream, np.concatenate([rest, hand_up(2, 12), rest]))
    assert event.label == "hand up"
    assert (event.start_s, event.end_s) == pytest.approx((3, 15), abs=1)


@pytest.mark.parametrize("with_ids", [False, True])
def test_the_trackers_quick_path_changes_no_event(monkeypatch, with_ids):
    both = side_by_side(ROUTINE, in_a_row(2, "bend", 1, "kick", x=1.5)[0])
    both[200:330] = both[200:330, ::-1].copy()
    both[100:110, 1] = np.nan
    ids = [["b", "a"] if 200 <= frame < 330 else ["a", "b"] for frame in range(len(both))]

    def events():
        stream = new_stream()
        found = [
            stream.push(one, ids=own if with_ids else None)
            for one, own in zip(both, ids, strict=True)
        ]
        return [event for some in (*found, stream.close()) for event in some]

    taken, quick = [], Tracker._keep_their_places
    monkeypatch.setattr(
        Tracker, "_keep_their_places", lambda *a: taken.append(quick(*a)) or taken[-1]
    )
    with_quick_path = events()
    monkeypatch.setattr(Tracker, "_keep_their_places", lambda *_: False)
    assert 0.5 < np.mean(taken) < 1 and len(with_quick_path) == 5 and with_quick_path == events()
