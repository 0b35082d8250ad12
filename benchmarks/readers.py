"""Time every reader at a usual and at ten times that size, and read an hour of two people.

`.skeleton` files are also timed beside the line-by-line reader that the research code uses.
"""

import argparse
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from research_reader import research_reader
from skelrec.base.arrays import Floats
from skelrec.readers import read
from skelrec.synthetic import synthetic_motion
from timing import duration, hardware, print_table, run_child, side_by_side

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
import writers

HOUR = 108_000
_READ_AND_CLEAN = """
import sys
from skelrec import read
from skelrec.motion.cleaning import clean
clean(read(sys.argv[1], layout=sys.argv[2]))
"""


def two_people(frames: int) -> Floats:
    people = [synthetic_motion("wave"), synthetic_motion("squat") + np.float32([1.5, 0, 0])]
    looped = [np.resize(np.concatenate([one, one[::-1]]), (frames, 25, 3)) for one in people]
    return np.stack(looped, axis=1)


def peak_mb(job: Callable[[], object]) -> float:
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def growth(formats: list[str], frames: int, folder: Path, time_jobs: Callable[..., dict]) -> None:
    rows = []
    for format in formats:
        jobs = {}
        for size, count in (("usual", frames), ("long", 10 * frames)):
            path, layout = writers.write_as(format, two_people(count), folder / size)
            jobs[size] = partial(read, path, layout=layout)
        usual_s, long_s = time_jobs(jobs, rounds=3).values()
        usual_mb, long_mb = map(peak_mb, jobs.values())
        times = duration(usual_s), duration(long_s), f"{long_s / usual_s:.1f}x"
        rows.append(
            [format, *times, f"{usual_mb:.1f}", f"{long_mb:.1f}", f"{long_mb / usual_mb:.1f}x"]
        )
    sizes = f"{frames:,} frames", f"{10 * frames:,} frames"
    print_table(["format", *sizes, "growth", "peak MB", "peak MB at 10x", "growth"], rows)


def against_research(folder: Path, time_jobs: Callable[..., dict]) -> None:
    rows = []
    for frames, people in ((100, 1), (100, 2), (1000, 2)):
        path = writers.write_skeleton(folder / "b.skeleton", two_people(frames)[:, :people])
        np.testing.assert_allclose(read(path).joints, research_reader(path)[:, :people], 1e-6)
        jobs = {"ours": partial(read, path), "research": partial(research_reader, path)}
        ours, theirs = time_jobs(jobs).values()
        size = f"{frames:,} frames of {people}"
        rows.append([size, duration(ours), duration(theirs), f"{theirs / ours:.1f}x"])
    print_table([".skeleton", "skelrec", "research reader", "ratio"], rows)


def an_hour(formats: list[str]) -> None:
    rows = []
    for format in formats:
        with tempfile.TemporaryDirectory() as folder:
            path, layout = writers.write_as(format, two_people(HOUR), Path(folder))
            size = sum(file.stat().st_size for file in (path, *path.glob("*")) if file.is_file())
            used = run_child([sys.executable, "-c", _READ_AND_CLEAN, path, layout])
        times = duration(used.seconds), duration(used.cpu_seconds)
        rows.append([format, f"{size / 1e6:.0f}", *times, f"{used.peak_mb:.0f}"])
    print_table(["an hour of two people", "file MB", "read and clean", "CPU", "peak MB"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--frames", type=int, default=300, help="the usual size")
    formats = {"nargs": "*", "choices": writers.FORMATS, "metavar": "FORMAT"}
    parser.add_argument(
        "--formats", default=list(writers.FORMATS), help=", ".join(writers.FORMATS), **formats
    )
    parser.add_argument(
        "--hour", default=["skeleton"], help="formats to read an hour of", **formats
    )
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    arguments = parser.parse_args()
    clock = time.process_time if arguments.cpu_time else time.perf_counter
    time_jobs = partial(side_by_side, clock=clock)
    print(hardware(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        growth(arguments.formats, arguments.frames, Path(folder), time_jobs)
        print()
        against_research(Path(folder), time_jobs)
    print()
    an_hour(arguments.hour)


if __name__ == "__main__":
    main()
