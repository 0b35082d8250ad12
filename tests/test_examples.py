import json
import runpy
import subprocess
import sys
from itertools import count
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest

from skelrec import Recognizer
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from writers import in_layout, write_skeleton

EXAMPLES = Path(__file__).parents[1] / "examples"
WAVE = EXAMPLES / "wave.skeleton"


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr(sys, "argv", [name, *map(str, arguments)])
        runpy.run_path(str(EXAMPLES / name), run_name="__main__")
        return capsys.readouterr().out.splitlines()

    return run


def test_the_application_answers_and_refuses(run_example, tmp_path):
    answered, refused, array = run_example("application.py", WAVE, tmp_path / "missing.skeleton")
    assert answered.startswith(f"{WAVE}: high arm wave (")
    assert refused.startswith("refused: ") and "missing.skeleton" in refused
    assert array == "array: squat"


def test_own_classes_are_learned_and_scored(run_example, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_example("make_clips.py", "clips")
    scored, new = run_example("own_classes.py", "clips")
    assert scored.startswith("top-1 100% on 15 other clips")
    assert new == "a new clip: hello"
    assert (tmp_path / "report.html").is_file()


def test_the_webcam_reports_an_action_between_empty_pictures(run_example, monkeypatch):
    poses = in_layout(synthetic_motion("jumping jacks"), "coco17")
    # A simulated picture is the (people, 17, 2) poses in it.
    pictures = iter([poses[:0]] * 30 + list(poses[:, None]) + [poses[:0]] * 60)
    released = []

    def read():
        picture = next(pictures, None)
        return picture is not None, picture

    def pose_model(picture, bboxes):
        assert len(bboxes)
        return picture, np.full(picture.shape[:2], 0.9)

    camera = SimpleNamespace(isOpened=lambda: True, read=read, release=lambda: released.append(1))
    body = SimpleNamespace(det_model=lambda seen: np.zeros((len(seen), 4)), pose_model=pose_model)
    monkeypatch.setitem(sys.modules, "cv2", SimpleNamespace(VideoCapture=lambda number: camera))
    monkeypatch.setitem(sys.modules, "rtmlib", SimpleNamespace(Body=lambda mode: body))
    monkeypatch.setattr("time.monotonic", count(step=1 / 30).__next__)

    lines = run_example("webcam.py")
    assert lines and all(line.endswith("person 0  jumping jacks") for line in lines)
    assert float(lines[0].partition("-")[0]) == pytest.approx(1, abs=0.6)
    assert released


def test_bare_onnxruntime_agrees_with_the_recognizer(tmp_path):
    # Half of each of two actions gets figures short of 1, which any slip in the input would move.
    mixed = (synthetic_motion("wave")[:50] + synthetic_motion("clap")[:50]) / 2
    without_skelrec = (
        "import runpy, sys; sys.modules['skelrec'] = None; "
        f"runpy.run_path({str(EXAMPLES / 'bare_onnxruntime.py')!r})"
    )
    for path in (WAVE, write_skeleton(tmp_path / "mixed.skeleton", mixed)):
        command = [sys.executable, "-c", without_skelrec, model_path(3), path]
        bare = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
        expected = Recognizer(device="cpu").classify(path)
        assert bare["label"] == expected.label
        assert bare["score"] == pytest.approx(expected.score, abs=1e-4)
        assert bare["familiarity"] == pytest.approx(expected.familiarity, abs=1e-4)
