import json
import re
from pathlib import Path

import numpy as np
import pytest

from class_folders import write_classes
from commands import run_skelrec
from skelrec import Recognizer, read
from skelrec_cli.app import COMMANDS

WAVE = Path(__file__).parents[2] / "examples" / "wave.skeleton"


def test_the_table_names_the_model_and_the_label(capsys):
    status, out, err = run_skelrec(capsys, "classify", WAVE)
    assert (status, err) == (0, "note: no frame rate is stated; 30 a second assumed (--fps)\n")
    assert re.search(r"actions3d\.onnx, \d+ classes", out) and "high arm wave" in out


@pytest.mark.parametrize(
    "content", [None, b"", WAVE.read_bytes()[:9000]], ids=["missing", "empty", "cut"]
)
def test_a_bad_file_gets_one_line_and_the_others_are_answered(tmp_path, capsys, content):
    bad = tmp_path / "bad.skeleton"
    if content is not None:
        bad.write_bytes(content)
    status, out, err = run_skelrec(capsys, "classify", bad, WAVE, "--json", "--top", 2)
    assert status == 1 and err.count("error:") == 1 and err.startswith(f"error: {bad}")
    answer = json.loads(out)
    assert (answer["file"], answer["label"], len(answer["top"])) == (str(WAVE), "high arm wave", 2)


@pytest.mark.parametrize("flags", [["--threshold", "2"], ["--device", "tpu"], ["--fps", "0"]])
def test_bad_usage_has_its_own_status(capsys, flags):
    status, out, err = run_skelrec(capsys, "classify", WAVE, WAVE, *flags)
    assert (status, out, err.count("\n")) == (2, "", 1)


def test_fit_prints_class_names_as_text_and_its_model_classifies(tmp_path, capsys):
    name = "[red]\x1b[2Jhello"
    folder = write_classes(tmp_path / "clips", {name: ["wave"] * 4, "down": ["squat"] * 4})
    status, out, _ = run_skelrec(capsys, "fit", folder, "-o", tmp_path / "m.onnx")
    assert status == 0 and r"[red]\x1b[2Jhello" in out and "People are unknown" in out
    _, out, _ = run_skelrec(capsys, "classify", WAVE, "--model", tmp_path / "m.onnx", "--json")
    assert json.loads(out)["label"] == name


def test_embed_writes_what_the_library_gives(tmp_path, capsys):
    assert run_skelrec(capsys, "embed", WAVE, "-o", tmp_path / "e.npz")[0] == 0
    with np.load(tmp_path / "e.npz") as saved:
        assert saved["files"].tolist() == [str(WAVE)]
        np.testing.assert_allclose(saved["embeddings"][0], Recognizer().embed(WAVE), atol=1e-5)


def test_embed_does_not_overwrite_a_recording(tmp_path, capsys):
    copy = tmp_path / "wave.skeleton"
    copy.write_bytes(WAVE.read_bytes())
    assert run_skelrec(capsys, "embed", copy, "-o", copy)[0] == 2
    assert copy.read_bytes() == WAVE.read_bytes()


def test_nor_one_that_is_named_in_another_way(tmp_path, capsys, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.savez("wave.npz", joints=read(WAVE).joints, layout="kinect2")
    assert run_skelrec(capsys, "embed", "wave.npz", "-o", tmp_path / "wave.npz")[0] == 2
    assert Recognizer().classify("wave.npz").label == "high arm wave"


def test_info_describes_a_recording_or_the_installation(capsys):
    facts = json.loads(run_skelrec(capsys, "info", WAVE, "--json")[1])
    assert (facts["layout"], facts["fps"], len(facts["people"])) == ("kinect2", 30, 1)
    out = run_skelrec(capsys, "info")[1]
    assert "actions2d.onnx" in out and "coco17" in out


@pytest.mark.parametrize("command", COMMANDS)
def test_every_help_has_an_example(capsys, command):
    status, out, _ = run_skelrec(capsys, command, "--help")
    assert status == 0 and "Example:" in out and f"skelrec {command} " in out.split("Example:")[1]
