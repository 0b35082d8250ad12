"""Every command, and the Python call behind it, on a small and a large generated input.

inference.py and training.py compare the networks with their peers.
"""

import argparse
import os
import shutil
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

import skelrec
from skelrec.descriptions import describe
from skelrec.evaluation import evaluate
from skelrec.pages import show
from skelrec.synthetic import ACTIONS, synthetic_motion
from skelrec_export import export
from skelrec_pretrain.importers import prepare
from skelrec_pretrain.plots import plot
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from streams import crowd
from timing import SKELREC, duration, hardware, print_table, run_child, side_by_side

sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))
from writers import write_skeleton


@dataclass(frozen=True)
class Job:
    arguments: tuple[str | Path, ...]
    call: Callable[[], object]


def class_folders(folder: Path, count: int) -> Path:
    """Write clips of the synthetic actions; beyond 20 a class, they repeat as links."""
    for index in range(count):
        take, action = divmod(index, len(ACTIONS))
        name = list(ACTIONS)[action]
        path = folder / name / f"{take}.skeleton"
        path.parent.mkdir(parents=True, exist_ok=True)
        if take < 20:
            write_skeleton(path, synthetic_motion(name, take))
        else:
            os.link(path.with_stem(str(take % 20)), path)
    return folder


def recording_jobs(path: Path, out: Path, recognizer: skelrec.Recognizer) -> Iterator[Job]:
    yield Job(("classify", path), lambda: recognizer.classify(path))
    yield Job(("stream", path), lambda: list(recognizer.find_events(path)))
    yield Job(("count", path), lambda: recognizer.count(path))
    yield Job(("show", path, "-o", out / "s.html"), lambda: show(path, out / "s.html"))
    yield Job(("info", path), lambda: describe(path))


def folder_jobs(data: Path, out: Path, recognizer: skelrec.Recognizer) -> Iterator[Job]:
    model, report, packed, run = (out / name for name in ("m.onnx", "r.html", "set.npz", "run"))
    yield Job(("classify", data), lambda: list(recognizer.classify_many(data)))
    yield Job(("embed", data, "-o", out / "e.npz"), lambda: list(recognizer.embed_many(data)))
    yield Job(("fit", data, "-o", model), lambda: skelrec.fit(data, model))
    yield Job(
        ("evaluate", data, "-m", model, "--report", report),
        lambda: evaluate(data, model, report=report),
    )
    yield Job(("prepare", data, "-o", packed), lambda: prepare(data, packed))
    yield Job(
        ("pretrain", packed, "--method", "asymmetric", "--epochs", "1", "-o", run),
        lambda: pretrain(packed, "asymmetric", out / "again", settings={"epochs": 1}),
    )
    yield Job(("probe", run), lambda: probe(run))
    yield Job(("export", run, "-o", model), lambda: export(run, model))
    yield Job(("plot", run), lambda: plot(run))


def timed(job: Job, size: str) -> list[str]:
    used, start = run_child([SKELREC, *job.arguments]), time.perf_counter()
    job.call()
    row = [job.arguments[0], size, duration(time.perf_counter() - start), duration(used.seconds)]
    return [*row, f"{used.peak_mb:.0f}"]


def start_up(path: Path) -> None:
    commands = [SKELREC, "classify", path], [sys.executable, "-c", "import torch"]
    ours, torch = np.median([[run_child(one).seconds for one in commands] for _ in range(9)], 0)
    print(f"classify FILE {duration(ours)}, import torch {duration(torch)}: {torch / ours:.1f}x")


def scaling(scratch: Path, files: int) -> None:
    command = [SKELREC, "classify", "--json"]
    few, many = (class_folders(scratch / f"{count}", count) for count in (files // 10, files))
    pinned = [shutil.which("taskset") or sys.exit("needs taskset"), "-c"]
    jobs = {
        cores: lambda cores=cores: run_child([*pinned, cores, *command, many])
        for cores in ("0", "0,1")
    }
    one, two = side_by_side(jobs, rounds=5, warm_up=False).values()
    peaks = " and ".join(f"{run_child([*command, data]).peak_mb:.0f}" for data in (few, many))
    times = f"one core {duration(one)}, two {duration(two)}"
    print(f"classify, {files:,} files: {times}: {one / two:.2f}x")
    print(f"its peak on {files // 10:,} and {files:,} files: {peaks} MB")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=10_000, help="for the test of two cores")
    files = parser.parse_args().files
    print(hardware(), end="\n\n", flush=True)
    recognizer, rows = skelrec.Recognizer(device="cpu", threads=1), []
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for size, seconds in (("3 s", 3), ("20 minutes", 1200)):
            path = write_skeleton(scratch / f"{seconds}.skeleton", crowd(1, seconds))
            rows += [timed(job, size) for job in recording_jobs(path, scratch, recognizer)]
        for count in (135, 2700):
            data, out = class_folders(scratch / f"clips{count}", count), scratch / f"out{count}"
            rows += [timed(job, f"{count:,} clips") for job in folder_jobs(data, out, recognizer)]
        header = ["Job", "Input", "Python call", "Command", "Peak MB"]
        print_table(header, rows)
        print()
        start_up(scratch / "3.skeleton")
        scaling(scratch, files)


if __name__ == "__main__":
    main()
