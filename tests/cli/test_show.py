import subprocess
import sys

import numpy as np
import pytest

from class_folders import write_classes
from commands import run_skelrec
from skelrec.synthetic import synthetic_motion
from skelrec_models import model_path
from writers import in_layout, write_skeleton


@pytest.fixture
def recording(tmp_path):
    return write_skeleton(tmp_path / "wave.skeleton", synthetic_motion("wave")[:90])


def test_it_writes_a_page_and_says_what_is_on_it(recording, tmp_path, capsys):
    page = tmp_path / "new" / "wave.html"
    printed = run_skelrec(capsys, "show", recording, "-o", page)
    assert printed == (0, f"{page}: 3.0 s, people: 1, events: 1\n", "")
    assert "high arm wave" in page.read_text(encoding="utf-8")


def test_a_model_that_does_not_fit_is_a_note(tmp_path, capsys):
    flat, page = tmp_path / "flat.npy", tmp_path / "flat.html"
    np.save(flat, in_layout(synthetic_motion("wave"), "coco17"))
    options = ("--layout", "coco17", "--model", model_path(3))
    status, _, err = run_skelrec(capsys, "show", flat, "-o", page, *options)
    assert status == 0 and page.is_file()
    assert err == "shown without predictions: its joints are 2D, but 3D ones are needed\n"


def test_a_missing_model_is_an_error(recording, tmp_path, capsys):
    page = tmp_path / "wave.html"
    status, _, err = run_skelrec(capsys, "show", recording, "-o", page, "--model", "lost.onnx")
    assert status == 1 and "lost.onnx" in err and not page.exists()


def test_the_recording_cannot_be_overwritten_by_its_page(recording, capsys):
    before = recording.read_bytes()
    status, _, err = run_skelrec(capsys, "show", recording, "-o", recording)
    assert status == 2 and "must end in .html" in err
    assert recording.read_bytes() == before


def test_both_pages_are_written_without_the_training_extra(recording, tmp_path):
    folder = write_classes(tmp_path / "clips", {"squat": ["squat", "wave"]})
    script = (
        "import sys; sys.modules.update(torch=None, scipy=None, sklearn=None, matplotlib=None)\n"
        "from skelrec_cli.app import main; main()"
    )
    for arguments in (("show", recording, "-o"), ("evaluate", folder, "--report")):
        page = tmp_path / f"{arguments[0]}.html"
        subprocess.run([sys.executable, "-c", script, *arguments, page], check=True)
        assert page.is_file()
