import numpy as np
import onnx
import pytest

from recipe.classes import CLASSES
from recipe.scripts import exercises, floor
from skelrec import Recognizer
from skelrec.layouts import LAYOUTS, map_joints
from skelrec.model.info import POSTURES
from skelrec.model.reference import reference_of
from skelrec.synthetic import ACTIONS, perform, synthetic_motion
from skelrec_models import model_path
from skelrec_pretrain.importers.small_sets import KARD_CLASSES
from writers import in_layout

LABELS = {"clap": "hand clap", "squat": "squat", "fall": "fall", "sit down": "sit down"}
pytestmark = pytest.mark.parametrize("layout", ["kinect2", "coco17"])


def filmed(motion, layout):
    """Return a puppet's motion half turned, three metres before a sensor."""
    turn = np.array([[0.6, 0, 0.8], [0, 1, 0], [-0.8, 0, 0.6]], np.float32)
    joints = map_joints(motion @ turn, LAYOUTS["common13"], LAYOUTS["kinect2"])
    return in_layout(joints + np.array([0, -0.9, 3], np.float32), layout)


def test_they_are_small_hold_no_path_and_carry_a_reference_sample(layout):
    path = model_path(LAYOUTS[layout].dims)
    content = path.read_bytes()
    assert len(content) < 10e6
    assert not any(trace in content for trace in (b"site-packages", b'.py"', b"/tmp/"))
    embeddings, labels = reference_of(onnx.load(path))[:2]
    assert len(embeddings) > 2000
    assert set(labels.tolist()) == set(range(-1, len(CLASSES)))


def test_they_keep_kards_classes_and_know_their_own_kind_of_motion(layout):
    recognizer = Recognizer()
    motions = [
        in_layout(synthetic_motion(name, seed), layout) for name in LABELS for seed in range(5)
    ]
    found = list(recognizer.classify_many(motions, layout=layout))
    assert (
        np.mean(np.array([one.label for one in found]) == np.repeat(list(LABELS.values()), 5))
        >= 0.9
    )
    names = recognizer.model_for(found[0].dims).info.class_names
    assert set(KARD_CLASSES) < set(names) == set(CLASSES)


@pytest.mark.parametrize("label", ["squat", "push up", "sit up", "pull up", "arm curl"])
def test_a_set_of_an_exercise_is_one_event(layout, label):
    once = perform(getattr(exercises, label.replace(" ", "_")), np.random.default_rng(1))
    events = Recognizer().find_events(filmed(np.tile(once, (5, 1, 1)), layout), layout=layout)
    assert [event.label for event in events] == [label]


def test_a_fall_is_reported_once_while_the_person_still_lies_there(layout):
    motion = np.pad(
        perform(floor.fall, np.random.default_rng(0)), [(60, 120), (0, 0), (0, 0)], "edge"
    )
    events = list(Recognizer().find_events(filmed(motion, layout), layout=layout))
    assert [event.label for event in events] == ["fall"]
    assert events[0].given_s < len(motion) / 30 - 3


def test_one_pose_gives_the_posture(layout):
    model = Recognizer().model_for(LAYOUTS[layout].dims)
    scripts = (ACTIONS["stand"], ACTIONS["sit"], floor.lie)
    poses = np.array([filmed(perform(one, np.random.default_rng(0)), layout)[0] for one in scripts])
    poses = map_joints(poses, LAYOUTS[layout], model.info.layout)
    joints = np.repeat(poses[:, None, None], model.info.frames, axis=1).astype(np.float32)
    found = model.posture(joints, np.ones(3, np.float32)).argmax(axis=1)
    assert [POSTURES[index] for index in found] == ["standing", "sitting", "lying"]
