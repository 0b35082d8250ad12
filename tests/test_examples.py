import json
import shutil
import signal
import subprocess
import sys
from functools import partial

import numpy as np
import pytest

import cameras
from cameras import EXAMPLES, film
from scenes import in_a_row
from skelrec import Recognizer
from skelrec.readers import read
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from writers import write_skeleton

WAVE = EXAMPLES / "wave.skeleton"
NOBODY = np.full((30, 25, 3), np.nan, np.float32)
VISIT = np.concatenate([NOBODY, in_a_row(1, *["squat"] * 4, 1)[0], NOBODY])
_WITHOUT_SKELREC = (
    "import runpy, sys; sys.modules['skelrec'] = None; "
    f"runpy.run_path({str(EXAMPLES / 'bare_onnxruntime.py')!r})"
)


@pytest.fixture
def run_example(monkeypatch, capsys):
    return partial(cameras.run_example, monkeypatch, capsys)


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


def test_a_camera_gives_events_and_counts_between_empty_pictures(run_example, monkeypatch):
    film(monkeypatch, VISIT)
    lines = run_example("video.py", 0)
    told = [line.partition("  ")[2] for line in lines]
    assert "squat" in told
    assert float(lines[told.index("squat")].partition("-")[0]) == pytest.approx(2, abs=1)
    assert told.index("count: 3") < told.index("a set of 4: squat")


@pytest.mark.parametrize(("source", "video_times"), [(0, False), ("a.mp4", True), ("a.avi", False)])
def test_a_video_is_saved_in_pixels_with_its_times(
    run_example, monkeypatch, tmp_path, source, video_times
):
    ctrl_c = partial(signal.raise_signal, signal.SIGINT)
    pixels = film(monkeypatch, VISIT, video_times, at_end=ctrl_c)
    path = tmp_path / "new" / "take.npz"
    run_example("video.py", source, "--save", path)
    recording = read(path)
    assert recording.notes == () and np.load(path)["picture_size"].tolist() == [1920, 1080]
    np.testing.assert_allclose(recording.joints[:, 0], pixels, atol=1e-2)
    np.testing.assert_allclose(recording.time_s, np.arange(len(pixels)) / 30, atol=1e-6)

    before = path.read_bytes()
    with pytest.raises(SystemExit):
        run_example("video.py", source, "--save", path)
    assert path.read_bytes() == before


@pytest.mark.parametrize("runtime", ["python", "node"])
def test_the_model_file_alone_agrees_with_the_recognizer(tmp_path, runtime):
    command = [sys.executable, "-c", _WITHOUT_SKELREC]
    if runtime == "node":
        if not (shutil.which("node") and (EXAMPLES / "browser" / "node_modules").is_dir()):
            pytest.skip("needs node, and `npm install` in examples/browser")
        command = ["node", EXAMPLES / "browser" / "classify.js"]
    # Half of each of two actions gets figures short of 1, which any slip in the input would move.
    # It has no still ends, which `classify` would leave out.
    mixed = (synthetic_motion("wave")[20:55] + synthetic_motion("clap")[20:55]) / 2
    for path in (WAVE, write_skeleton(tmp_path / "mixed.skeleton", mixed)):
        done = subprocess.run([*command, model_path(3), path], capture_output=True, check=True)
        bare, expected = json.loads(done.stdout), Recognizer(device="cpu").classify(path)
        assert (bare["label"], done.stderr) == (expected.label, b"")
    assert bare["score"] == pytest.approx(expected.score, abs=1e-4)
    assert bare["familiarity"] == pytest.approx(expected.familiarity, abs=1e-4)
