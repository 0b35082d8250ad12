import shutil

import numpy as np
import pytest

from class_folders import write_classes
from skelrec import Recognizer, SkelrecError, fit
from skelrec.layouts import LAYOUTS
from skelrec.synthetic import synthetic_motion
from writers import in_layout, write_npz, write_skeleton

CLASSES = {"hello": ["wave"] * 5, "down": ["squat"] * 5, "applause": ["clap"] * 3}


def labels_of(model, motions):
    return [one.label for one in Recognizer(model).classify_many(motions, layout="kinect2")]


def fresh(*actions):
    return [synthetic_motion(action, 100 + seed) for seed, action in enumerate(actions)]


def mirrored(joints):
    return joints[:, LAYOUTS["kinect2"].mirror] * np.float32([-1, 1, 1])


def test_uneven_classes_are_learned_and_others_are_unknown(tmp_path):
    report = fit(write_classes(tmp_path / "clips", CLASSES), tmp_path / "m.onnx")
    assert [one[:2] for one in report.classes] == [("applause", 3), ("down", 5), ("hello", 5)]
    assert report.accuracy == 100 and report.people is None and not report.suspects
    found = labels_of(report.model, fresh("wave", "squat", "clap", "fall", "jog"))
    assert found == ["hello", "down", "applause", None, None]


@pytest.mark.parametrize("clips", [1, 5])
def test_a_single_class_still_tells_itself_from_the_rest(tmp_path, clips):
    report = fit(
        write_classes(tmp_path / "clips", {"down": ["squat"] * clips}), tmp_path / "m.onnx"
    )
    assert report.accuracy is None
    motions = [synthetic_motion("squat", 0) * 1.1, *fresh("wave", "jog")]
    assert labels_of(report.model, motions) == ["down", None, None]


def test_mirror_images_stay_distinct(tmp_path):
    for seed in range(5):
        motion = synthetic_motion("throw", seed)
        for name, joints in (("right", motion), ("left", mirrored(motion))):
            (tmp_path / "clips" / name).mkdir(parents=True, exist_ok=True)
            write_skeleton(tmp_path / "clips" / name / f"{seed}.skeleton", joints)
    model, (throw,) = fit(tmp_path / "clips", tmp_path / "m.onnx").model, fresh("throw")
    assert labels_of(model, [throw, mirrored(throw)]) == ["right", "left"]


def test_a_mislabelled_clip_is_named_even_if_it_was_saved_twice(tmp_path):
    folder = write_classes(
        tmp_path / "clips", {"hello": ["wave"] * 5, "down": ["squat"] * 5 + ["wave"]}
    )
    shutil.copy(folder / "down" / "10.skeleton", folder / "down" / "copy.skeleton")
    report = fit(folder, tmp_path / "m.onnx")
    assert report.duplicates == 1
    assert {("down/10.skeleton", "down", "hello"), ("down/copy.skeleton", "down", "hello")} <= set(
        report.suspects
    )


def test_people_named_by_folders_are_counted(tmp_path):
    classes = {f"{name}/{person}": CLASSES[name][:2] for name in CLASSES for person in "abc"}
    assert fit(write_classes(tmp_path / "clips", classes), tmp_path / "m.onnx").people == 3


def test_a_fitted_model_is_a_base_for_another(tmp_path):
    first = fit(write_classes(tmp_path / "first", CLASSES), tmp_path / "first.onnx").model
    folder = write_classes(tmp_path / "second", {"up": ["jump"] * 4, "over": ["fall"] * 4})
    models = [
        fit(folder, tmp_path / f"{n}.onnx", base).model for n, base in enumerate([first, None])
    ]
    scores = [Recognizer(model).classify(folder / "up" / "0.skeleton") for model in models]
    assert scores[0] == scores[1] and scores[0].label == "up"


def test_2d_clips_get_the_2d_encoder(tmp_path):
    for seed, action in enumerate(["wave", "squat"] * 3):
        (tmp_path / "clips" / action).mkdir(parents=True, exist_ok=True)
        pixels = in_layout(synthetic_motion(action, seed), "coco17")
        write_npz(tmp_path / "clips" / action / f"{seed}.npz", pixels, "coco17")
    report = fit(tmp_path / "clips", tmp_path / "m.onnx")
    assert (report.base, report.accuracy) == ("actions2d.onnx", 100)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"background": ["idle"]}, "no class 'idle'"), ({"output": "m.txt"}, r"end in \.onnx")],
)
def test_a_refused_fit_leaves_the_old_model(tmp_path, options, message):
    model = tmp_path / "m.onnx"
    model.write_bytes(b"old")
    with pytest.raises(SkelrecError, match=message):
        fit(write_classes(tmp_path / "clips", CLASSES), **{"output": model, **options})
    assert model.read_bytes() == b"old"
