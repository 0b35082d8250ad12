import json
import subprocess
import sys
from pathlib import Path

from commands import run_skelrec
from scenes import in_a_row
from writers import write_json_lines, write_skeleton

COMMAND = [sys.executable, "-m", "skelrec_cli"]
SQUATS = in_a_row(1, *["squat", 0.3] * 4, 1)[0]
STILL = in_a_row(3)[0]


def test_files_give_a_line_a_set_and_say_where_there_is_none(tmp_path, capsys):
    write_skeleton(tmp_path / "a.skeleton", SQUATS)
    write_skeleton(tmp_path / "b.skeleton", STILL)
    (tmp_path / "c.skeleton").write_text("3\n1\n")
    status, out, err = run_skelrec(capsys, "count", tmp_path, "--json")
    [line] = map(json.loads, out.splitlines())
    assert (Path(line["file"]).name, line["label"], line["repetitions"]) == (
        "a.skeleton",
        "squat",
        4,
    )
    assert status == 1 and "b.skeleton: no repeated movement" in err and "c.skeleton" in err
    assert err.count("30 a second assumed") == 1
    table = run_skelrec(capsys, "count", tmp_path / "a.skeleton")[1].splitlines()
    assert table[1].split()[2:4] == ["squat", "4"]


def test_live_the_count_is_printed_as_it_rises_and_ends_as_the_files(tmp_path, capsys):
    path, flags = write_json_lines(tmp_path / "a.jsonl", SQUATS), ["--layout", "kinect2", "--json"]
    done = subprocess.run(
        [*COMMAND, "count", "-", *flags], input=path.read_bytes(), capture_output=True
    )
    *rising, last = map(json.loads, done.stdout.splitlines())
    assert [(one["repetitions"], one["provisional"]) for one in rising] == [
        (count, True) for count in (2, 3, 4)
    ]
    assert last == json.loads(run_skelrec(capsys, "count", path, *flags)[1]) | {"file": "-"}


def test_standard_input_does_not_go_with_files(capsys):
    assert run_skelrec(capsys, "count", "-", "a.csv")[0] == 2
