import os
import signal
import subprocess
import sys

import pytest

PARENT = """
import time
from skelrec.base.parallel import map_in_processes

for _ in map_in_processes(time.sleep, [0, 600, 0], processes=2, chunk=1):
    print("working", flush=True)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="cleans up by process group")
def test_workers_end_when_their_parent_is_killed():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        [sys.executable, "-c", PARENT], start_new_session=True, **pipes
    ) as parent:
        assert parent.stdout.readline() == b"working\n"
        parent.kill()
        try:
            parent.communicate(timeout=30)  # The pipe stays open while any worker lives.
        except subprocess.TimeoutExpired:
            os.killpg(parent.pid, signal.SIGKILL)
            pytest.fail("a worker outlived its parent")
