import json

import pytest

from class_folders import write_classes
from commands import run_skelrec
from scenes import in_a_row
from writers import write_skeleton


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    classes = {"squat": ["squat", "jumping jacks"], "[red]\x1b[2Jodd": ["wave"]}
    return write_classes(tmp_path_factory.mktemp("clips"), classes)


def test_text_gives_the_figures_and_spells_out_control_characters(folder, capsys):
    status, out, err = run_skelrec(capsys, "evaluate", folder, "--threshold", 0)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0 and "error" not in err
    assert {"top-1 50.0% (1 of 2)", "unknown 0.0%", "trained on 0 of these clips"} <= set(lines)
    assert "squat 2 50.0% 50.0% 100.0% 0.0%" in lines
    assert "right label 50.0% (mean per class; unknown is wrong)" in lines
    assert "squat jumping jacks 1" in lines
    assert lines[-1] == r"[red]\x1b[2Jodd 1 0.0% high arm wave"


def test_json_is_one_line_beside_a_report(folder, tmp_path, capsys):
    report = tmp_path / "report.html"
    status, out, _ = run_skelrec(capsys, "evaluate", folder, "--json", "--report", report)
    [result] = map(json.loads, out.splitlines())
    assert (status, result["clips"], result["scored"], result["top1"]) == (0, 3, 2, 50)
    assert result["confusions"] == [{"label": "squat", "taken_for": "jumping jacks", "clips": 1}]
    assert report.is_file()


def test_data_without_a_shared_class_is_told_the_models_classes(tmp_path, capsys):
    status, out, _ = run_skelrec(capsys, "evaluate", write_classes(tmp_path, {"a": ["wave"]}))
    assert status == 0
    assert "no class of the data is one of the model's" in out and "hand clap" in out


def test_a_broken_file_gives_status_1_after_the_results(tmp_path, capsys):
    write_classes(tmp_path, {"squat": ["squat"]})
    (tmp_path / "squat" / "broken.skeleton").write_text("3\n1\n")
    status, out, err = run_skelrec(capsys, "evaluate", tmp_path)
    assert status == 1 and "100.0% (1 of 1)" in out and "unreadable" in out
    assert err.count("error") == 1 and "broken.skeleton" in err


def test_missing_data_is_one_line(tmp_path, capsys):
    status, out, err = run_skelrec(capsys, "evaluate", tmp_path / "nowhere")
    assert (status, out, err.count("\n")) == (1, "", 1)
    assert "nowhere: No such file" in err


def test_marked_recordings_get_event_figures_as_text_and_json(tmp_path, capsys):
    joints, [(start_s, end_s)] = in_a_row(1, "clap", 4)
    write_skeleton(tmp_path / "a.skeleton", joints)
    marks = f"start_s,end_s,label\n{start_s},{end_s},hand clap\n{end_s + 2},{end_s + 3},squat\n"
    (tmp_path / "a.marks.csv").write_text(marks)
    status, out, _ = run_skelrec(capsys, "evaluate", tmp_path)
    lines = [" ".join(line.split()) for line in out.splitlines()]
    assert status == 0
    assert {"recall 0.50 (1 of 2 actions)", "squat 1 0 0 - 0.00 0.00 -"} < {*lines}
    events = json.loads(run_skelrec(capsys, "evaluate", tmp_path, "--json")[1])["events"]
    assert (events["recall"], events["f1"]) == (0.5, pytest.approx(2 / (3 + events["false"])))
    assert f"event F1 {events['f1']:.2f}" in lines
    assert {one["label"]: one["found"] for one in events["classes"]}["hand clap"] == 1
