"""What the commands say beside their results."""

import subprocess
import sys
from pathlib import Path

import pytest

from commands import run_skelrec
from scenes import in_a_row, side_by_side
from writers import write_skeleton

COMMAND = [sys.executable, "-m", "skelrec_cli"]
STILL = in_a_row(3)[0]


def test_a_stream_without_events_says_so(tmp_path, capsys):
    status, out, err = run_skelrec(capsys, "stream", write_skeleton(tmp_path / "a.skeleton", STILL))
    assert (status, out) == (0, "") and "no events were found" in err and "--fps" in err


def test_classify_prints_each_guess_once_and_says_that_it_chose(tmp_path, capsys):
    pair = side_by_side(in_a_row("squat")[0], in_a_row("wave", x=2)[0])
    for name in "ab":
        write_skeleton(tmp_path / f"{name}.skeleton", pair)
    err = run_skelrec(capsys, "classify", tmp_path)[2]
    assert (err.count("--fps"), err.count("--per-person")) == (1, 1)
    assert "--per-person" not in run_skelrec(capsys, "classify", tmp_path, "--per-person")[2]


def test_info_counts_the_people(tmp_path, capsys):
    out = run_skelrec(capsys, "info", write_skeleton(tmp_path / "a.skeleton", STILL))[1]
    assert ["people", "1"] in [line.split()[:2] for line in out.splitlines()]


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
@pytest.mark.parametrize(
    ("flag", "cause"), [("--version", "cannot write to standard output: "), ("--help", "")]
)
def test_a_full_disk_on_standard_output_is_one_clear_error(flag, cause):
    with Path("/dev/full").open("wb") as full:
        done = subprocess.run([*COMMAND, flag], stdout=full, stderr=subprocess.PIPE)
    assert done.returncode == 1
    assert done.stderr.decode() == f"error: {cause}No space left on device\n"
