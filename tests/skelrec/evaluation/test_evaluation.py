import shutil

import numpy as np
import pytest

import skelrec
from class_folders import write_classes
from skelrec.datasets import load_clips
from skelrec.errors import DataError, LayoutError, RecordingError, UsageError
from skelrec.evaluation import evaluate
from skelrec.evaluation.evaluating import match_classes
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from writers import in_layout

# One clip in "Squat" is filed wrongly, and the shipped models have no class "salute".
CLASSES = {
    "Squat": ["squat", "squat", "squat", "jumping jacks"],
    "jumping_jacks": ["jumping jacks"],
    "salute": ["wave", "wave"],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write_classes(tmp_path_factory.mktemp("clips"), CLASSES)


def test_figures_by_class_and_confusions(folder):
    result = evaluate(folder, threshold=0)
    assert (result.top1, result.unknown, result.trained_on) == (80, 0, 0)
    assert result.classes == [("squat", 4, 75, 100, 0, 75), ("jumping jacks", 1, 100, 50, 0, 100)]
    assert (result.right_label, result.events) == (87.5, None)
    assert result.confusions == [("squat", "jumping jacks", 1)]


def test_a_class_that_the_model_lacks_is_reported_and_not_scored(folder):
    result = evaluate(folder, threshold=0)
    assert (len(result.outcomes), len(result.scored)) == (7, 5)
    assert result.lacking == [("salute", 2, 0, "high arm wave")]


def test_unknown_is_counted_apart_from_top1(tmp_path):
    write_classes(tmp_path, {"squat": ["squat", "squat", "jumping jacks"]})
    squat = synthetic_motion("squat")
    np.savez(tmp_path / "squat" / "slow.npz", joints=squat, time_s=np.linspace(0, 90, len(squat)))
    result = evaluate(tmp_path, threshold=0, layout="kinect2")
    assert (result.unknown, result.top1_answered) == (25, pytest.approx(200 / 3))
    assert result.right_label == 50
    assert evaluate(tmp_path, threshold=1, layout="kinect2").top1 == result.top1


def test_answers_are_those_of_classify(folder):
    recognizer = skelrec.Recognizer()
    for outcome in evaluate(folder).outcomes:
        alone = recognizer.classify(folder / outcome.prediction.file)
        assert outcome.prediction.label == alone.label
        assert outcome.prediction.familiarity == pytest.approx(alone.familiarity, abs=1e-4)


def test_a_prepared_set_scores_like_its_folder(folder, tmp_path):
    load_clips(folder).save(tmp_path / "set.npz")
    assert evaluate(tmp_path / "set.npz").to_dict() == evaluate(folder).to_dict() | {
        "data": str(tmp_path / "set.npz")
    }


def test_clips_that_fit_learned_are_counted_wherever_they_lie(tmp_path):
    own = write_classes(tmp_path / "own", {"down": ["squat"] * 4, "hello": ["wave"] * 4})
    skelrec.fit(own, tmp_path / "own.onnx")
    result = evaluate(own, tmp_path / "own.onnx")
    assert (result.trained_on, result.top1, result.top1_unseen) == (8, 100, None)

    other = write_classes(tmp_path / "other", {"down": ["squat", "wave"]}, first_seed=50)
    shutil.copy(own / "down" / "0.skeleton", other / "down" / "renamed.skeleton")
    result = evaluate(other, tmp_path / "own.onnx")
    assert (result.trained_on, result.top1_unseen) == (1, 50)


def test_only_the_test_side_is_scored(tmp_path):
    write_classes(tmp_path, {"train/squat": ["wave", "wave"], "test/squat": ["squat"]})
    result = evaluate(tmp_path)
    assert (result.split, len(result.outcomes), result.top1) == ("folders", 1, 100)
    with pytest.raises(UsageError, match="no split 'xsub'"):
        evaluate(tmp_path, split="xsub")


def test_2d_data_gets_the_2d_model_and_is_refused_by_the_other(tmp_path):
    (tmp_path / "squat").mkdir()
    np.save(tmp_path / "squat" / "a.npy", in_layout(synthetic_motion("squat"), "coco17"))
    result = evaluate(tmp_path, layout="coco17")
    assert (result.model, result.top1) == (model_path(2).name, 100)
    with pytest.raises(LayoutError, match=r"a\.npy: its joints are 2D"):
        evaluate(tmp_path, model_path(3), layout="coco17")


def test_an_unreadable_file_is_counted_and_the_others_are_scored(tmp_path):
    write_classes(tmp_path, {"squat": ["squat"]}, first_seed=1)
    (tmp_path / "squat" / "0.skeleton").write_text("")
    errors = []
    result = evaluate(tmp_path, on_error=errors.append)
    assert (result.unreadable, len(errors), result.top1) == (1, 1, 100)
    with pytest.raises(RecordingError, match=r"0\.skeleton"):
        evaluate(tmp_path)


def test_clips_without_labels_are_refused(folder):
    with pytest.raises(DataError, match="has no labels"):
        evaluate(folder / "salute")


@pytest.mark.parametrize(
    ("name", "known", "match"),
    [
        ("Hand_Clap", ["wave", "hand clap"], "hand clap"),
        ("hand-clap", ["HandClap"], "HandClap"),
        ("cafe\u0301", ["Caf\u00e9"], "Caf\u00e9"),  # macOS stores accents apart from their letters
        ("clap", ["hand clap"], None),
        ("1-11", ["11-1", "1-11"], "1-11"),
        ("WAVE", ["wave", "Wave"], None),
    ],
)
def test_class_names_match_loosely_but_never_by_a_guess(name, known, match):
    assert match_classes([name], known) == [match]
