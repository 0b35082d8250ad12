import json
import signal
import subprocess
import sys

import pytest

from commands import run_skelrec
from scenes import in_a_row
from writers import write_json_lines

COMMAND = [sys.executable, "-m", "skelrec_cli", "stream", "-", "--layout", "kinect2", "--json"]
PIPES = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)


@pytest.fixture
def saved(tmp_path):
    return write_json_lines(tmp_path / "s.jsonl", in_a_row(1, "squat", 2, "wave")[0])


def labels(out):
    return [json.loads(line)["label"] for line in out.splitlines()]


def test_standard_input_skips_bad_lines_and_agrees_with_the_file(saved, capsys):
    lines = saved.read_bytes().splitlines(keepends=True)
    lines[5:5] = [
        b"{oops\n",
        b"\n",
        b"\xff\xfe\n",
        b'{"time_s": 0.15, "people": [{"joints": [[1, 2]]}]}\n',
    ]
    done = subprocess.run(COMMAND, input=b"".join(lines), capture_output=True)
    assert done.returncode == 1 and labels(done.stdout) == ["squat", "high arm wave"]
    assert [line.split(b":")[1] for line in done.stderr.splitlines()] == [
        b" line 6",
        b" line 8",
        b" line 9",
    ]
    from_file = run_skelrec(capsys, "stream", saved, "--layout", "kinect2", "--json")
    assert from_file == (0, done.stdout.decode(), "")


def test_provisional_labels_come_before_their_event(saved):
    done = subprocess.run(
        [*COMMAND, "--provisional"], input=saved.read_bytes(), capture_output=True
    )
    waves = [json.loads(line) for line in done.stdout.splitlines() if b"high arm wave" in line]
    assert waves[0]["provisional"] and "provisional" not in waves[-1]


@pytest.mark.skipif(sys.platform == "win32", reason="sends SIGINT")
def test_events_are_flushed_at_once_and_ctrl_c_gives_the_open_one(saved):
    with subprocess.Popen(COMMAND, **PIPES) as process:
        process.stdin.write(saved.read_bytes() + b"the end\n")
        process.stdin.flush()
        assert labels(process.stdout.readline()) == ["squat"]
        assert b"line" in process.stderr.readline()
        process.send_signal(signal.SIGINT)
        assert labels(process.stdout.read()) == ["high arm wave"]
        assert (process.wait(), process.stderr.read()) == (130, b"")


def test_a_closed_pipe_ends_quietly(saved):
    with (
        saved.open("rb") as frames,
        subprocess.Popen(COMMAND, **PIPES | {"stdin": frames}) as process,
    ):
        process.stdout.close()
        assert process.stderr.read() == b""
