"""What `fit` learns from, and gives for, recordings that nobody has cut."""

import numpy as np
import onnx
import pytest

from class_folders import write_classes
from scenes import FPS, in_a_row, pushed
from skelrec import Recognizer, fit
from skelrec.datasets import load_clips
from skelrec.fitting.learning import learn_head
from skelrec.model.model import Model
from skelrec.model.writer import assemble_model
from skelrec.synthetic import synthetic_motion
from writers import write_npz

ACTIONS = {"down": "bend", "boot": "kick", "hello": "wave"}


def scene(*steps, seed):
    """Return actions with pauses between them, and their times; each seed is another take."""
    return in_a_row(1, *(part for step in steps for part in (step, 1.2)), seed=seed)


def streamed(model, joints):
    return pushed(Recognizer(model).stream(layout="kinect2"), joints)


def labels(events):
    return [event.label for event in events]


@pytest.fixture(scope="module")
def from_clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    classes = {name: [action] * 5 for name, action in ACTIONS.items()}
    return fit(write_classes(folder / "clips", classes), folder / "m.onnx")


def test_a_stream_finds_what_cut_clips_taught_and_nothing_else(from_clips):
    joints, spans = scene("kick", "throw", "bend", "wave", seed=50)
    events = streamed(from_clips.model, joints)
    assert labels(events) == ["boot", "down", "hello"]
    assert [event.end_s for event in events] == pytest.approx(
        [spans[n][1] for n in (0, 2, 3)], abs=0.8
    )
    assert from_clips.events.spliced and from_clips.events.f1 > 0.9 and not from_clips.cuts


def test_a_long_wave_is_one_event(from_clips):
    assert from_clips.ongoing == ("hello",)
    wave = synthetic_motion("wave", 3)
    joints = np.concatenate([wave[:25], *[wave[25:-25], wave[-26:24:-1]] * 4, wave[24::-1]])
    (event,) = streamed(from_clips.model, joints)
    assert event.end_s - event.start_s > 0.8 * len(joints) / FPS


@pytest.mark.parametrize("sway", [0, 0.25])
def test_a_loosely_cut_clip_is_judged_by_its_action(from_clips, sway):
    for name, action in ACTIONS.items():
        joints = in_a_row(4, action, 4, seed=60)[0]
        joints[..., 0] += sway * np.sin(np.arange(len(joints)) / 40)[:, None]
        assert Recognizer(from_clips.model).classify(joints, layout="kinect2").label == name


def test_a_long_recording_of_several_actions_is_no_clip(from_clips):
    joints = scene(*["kick", "bend", "wave"] * 3, seed=70)[0]
    prediction = Recognizer(from_clips.model).classify(joints, layout="kinect2")
    assert prediction.label is None and "stream" in prediction.reason


def test_uncut_files_are_cut_into_their_repetitions(tmp_path):
    for name, action in ACTIONS.items():
        (tmp_path / "clips" / name).mkdir(parents=True)
        write_npz(tmp_path / "clips" / name / "1.npz", scene(*[action] * 6, seed=0)[0], "kinect2")
    report = fit(tmp_path / "clips", tmp_path / "m.onnx")
    assert [(cut.kind, len(cut.spans_s)) for cut in report.cuts] == [("repetitions", 6)] * 3
    assert not report.events.spliced and report.events.f1 > 0.9
    joints = scene("wave", "kick", "bend", "bend", seed=50)[0]
    assert labels(streamed(report.model, joints)) == ["hello", "boot", "down", "down"]


def test_marks_teach_their_actions_and_that_the_rest_is_none(tmp_path):
    steps = ["kick", "side kick", "bend"] * 4
    joints, spans = scene(*steps, seed=0)
    write_npz(tmp_path / "take.npz", joints, "kinect2")
    rows = [f"{a},{b},{step}" for step, (a, b) in zip(steps, spans, strict=True) if " " not in step]
    (tmp_path / "take.marks.csv").write_text("\n".join(["start_s,end_s,label", *rows]))
    report = fit(tmp_path / "take.npz", tmp_path / "m.onnx")
    assert [one[:2] for one in report.classes] == [("bend", 4), ("kick", 4)]
    joints = scene("bend", "side kick", "kick", seed=50)[0]
    assert labels(streamed(report.model, joints)) == ["bend", "kick"]


def test_the_report_shows_a_model_that_cannot_tell_its_actions_apart(tmp_path):
    report = fit(
        write_classes(tmp_path / "clips", {"a": ["kick"] * 6, "b": ["kick"] * 6}),
        tmp_path / "m.onnx",
    )
    assert report.events.actions >= 12 and report.events.f1 < 0.8


def test_added_classes_join_those_of_the_base(tmp_path):
    def backwards(seed):
        return synthetic_motion("throw", seed)[::-1]

    (tmp_path / "clips" / "reel in").mkdir(parents=True)
    for seed in range(5):
        write_npz(tmp_path / "clips" / "reel in" / f"{seed}.npz", backwards(seed), "kinect2")
    write_classes(tmp_path / "clips", {"squat": ["squat"] * 3})
    report = fit(tmp_path / "clips", tmp_path / "m.onnx", add=True)
    recognizer, shipped = Recognizer(report.model), Recognizer().model_for(3).info.class_names
    assert recognizer.model_for(3).info.class_names == (*shipped, "reel in")
    motions = [backwards(50), *(synthetic_motion(name, 50) for name in ("fall", "squat", "clap"))]
    predictions = list(recognizer.classify_many(motions, top=99, layout="kinect2"))
    assert labels(predictions) == ["reel in", "fall", "squat", "hand clap"]
    assert sum(score for _, score in predictions[0].top) == pytest.approx(1, abs=1e-3)
    joints = in_a_row(1, backwards(50), 1.5, "fall", 2)[0]
    assert labels(streamed(report.model, joints)) == ["reel in", "fall"]


def test_the_graph_gives_the_window_scores_of_the_heads_formula(tmp_path):
    base = Recognizer().model_for(3)
    folder = write_classes(tmp_path / "clips", {"boot": ["kick"] * 2, "hello": ["wave"] * 2})
    clips = load_clips(folder, layout=base.info.layout)
    learned = learn_head(base, clips)
    graph = assemble_model(onnx.load_from_string(base.content), learned.info, learned.head)
    joints, duration_s = clips.resampled(base.info.frames)
    duration_s *= np.float32([1, 0.5, 1, 0.5])
    plain = learned.head.window_scores(base.embed(joints, duration_s), duration_s)
    found = Model(graph.SerializeToString(), "fitted").window_scores(joints, duration_s)
    assert plain.max(axis=1).min() > 0.3
    np.testing.assert_allclose(found, plain, atol=1e-3)
