"""Check that training and inference work on this machine's GPU, on generated clips.

    python benchmarks/gpu_check.py    # needs skelrec[train] and pytest; under eight minutes

It runs the CUDA tests. It takes each `paper` preset through a few hundred steps with a falling
loss, an interruption and a resume, a probe, an export, and onnxruntime's CUDA provider. Last comes
the speed table. The exit status is 1 if anything failed, and a check that cannot run here is
listed as NOT CHECKED, with the reason.
"""

import argparse
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch

from skelrec.errors import DeviceError
from skelrec.layouts import LAYOUTS
from skelrec.model.model import Model
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec.synthetic import synthetic_motion
from skelrec_export import export
from skelrec_pretrain.config import CONFIGS
from skelrec_pretrain.overrides import parse_assignments
from skelrec_pretrain.pretraining import pretrain
from skelrec_pretrain.probing import probe
from skelrec_pretrain.runs.run import Run
from skelrec_pretrain.training.distributed import choose_device
from timing import print_table
from training import describe

ROOT = Path(__file__).parents[1]
ACTIONS = ("wave", "clap", "throw", "drink", "squat", "kick", "jump", "fall")
TRAINING_CLIPS, TEST_CLIPS = 1280, 160
EPOCHS, STOP_AFTER = 30, 20  # of ten steps each; Paper 1 mines after the interruption
LEAST_TOP1 = 25  # twice chance; one view of Paper 1's network reaches 34 in 200 steps on a CPU
TIME_LIMIT_S = 200  # for the tests, and for the speed table


class Outcome(NamedTuple):
    check: str
    verdict: str
    detail: str


class CannotCheckError(Exception):
    """This machine lacks what a check needs."""


class Pipeline:
    """One method's way from clips to a model. Each stage returns what it found, or raises."""

    def __init__(self, method: str, folder: Path, device: str, changes: dict[str, str]) -> None:
        self.method, self.device = method, device
        self.data, self.run = folder / "set.npz", folder / method
        self.model = folder / f"{method}.onnx"
        mining = {"mining_after": STOP_AFTER} if method == "asymmetric" else {}
        self.settings = {"epochs": EPOCHS, "keep_every": STOP_AFTER, **mining, **changes}

    def pretrain(self) -> str:
        def interrupt(done: int, total: int, note: str) -> None:
            if done * EPOCHS > total * STOP_AFTER and note.startswith("epoch"):
                raise KeyboardInterrupt

        with suppress(KeyboardInterrupt):
            self._pretrain(preset="paper", settings=self.settings, progress=interrupt)
        self.losses = [result.loss for result in Run.load(self.run).history()]
        assert len(self.losses) == STOP_AFTER, f"{len(self.losses)} epochs were saved"
        return falling(self.losses)

    def resume(self) -> str:
        losses = [result.loss for result in self._pretrain(resume=True).history()]
        assert len(losses) == EPOCHS and losses[:STOP_AFTER] == self.losses, "epochs were lost"
        return falling(losses[STOP_AFTER:])

    def probe(self) -> str:
        result = probe(self.run, settings={"epochs": 30}, name="linear", device=self.device)
        self.predictions = list(result.predictions.values())
        assert result.mean() > LEAST_TOP1, f"top-1 is only {result.mean():.1f}"
        return f"top-1 {result.mean():.1f} on {len(ACTIONS)} classes"

    def export(self) -> str:
        export(self.run, self.model, device="cpu")
        labels = np.array(ACTIONS)[self._scores("cpu").argmax(axis=1)]
        same = np.mean(labels == self.predictions)
        assert same > 0.98, f"only {same:.0%} of its labels are the probe's"
        return f"{same:.0%} of its labels on the CPU are the probe's"

    def onnxruntime_on_cuda(self) -> str:
        try:
            on_cuda = self._scores("cuda")
        except DeviceError as error:
            if has_cuda_provider():
                raise
            raise CannotCheckError(
                "the installed onnxruntime has no CUDA provider; install skelrec[cuda]"
            ) from error
        difference = np.abs(on_cuda - self._scores("cpu")).max()
        assert difference < 0.01, f"scores differ from the CPU's by {difference:.2g}"
        return f"scores are within {difference:.1g} of the CPU's"

    def _pretrain(self, **keywords: object) -> Run:
        return pretrain(self.data, self.method, self.run, device=self.device, **keywords)

    def _scores(self, device: str) -> np.ndarray:
        model, test = Model.load(self.model, device), ClipSet.load(self.data).side(None, "test")
        return model.score(*test.resampled(model.info.frames))[0]


def has_cuda_provider() -> bool:
    import onnxruntime  # after skelrec, which turns its telemetry off

    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()


def falling(losses: list[float]) -> str:
    """A contrastive loss first rises, while real keys replace the queue's random ones."""
    peak = int(np.argmax(losses))
    found = f"the loss went from its peak of {losses[peak]:.2f} to {losses[-1]:.2f}"
    assert peak < len(losses) - 3, f"the loss was still rising, to {losses[peak]:.2f}"
    return found


def generated_set() -> ClipSet:
    """Synthetic actions on NTU's skeleton, with an onlooker in one clip of five."""
    clips, labels = [], np.arange(TRAINING_CLIPS + TEST_CLIPS) % len(ACTIONS)
    onlooker = synthetic_motion("stand")[0] + np.float32([1, 0, 0])
    for index, label in enumerate(labels):
        joints = synthetic_motion(ACTIONS[label], index)[:, None].repeat(2, axis=1)
        joints[:, 1] = np.nan if index % 5 else onlooker
        clips.append(Clip(joints, np.arange(len(joints)) / 30))
    names, splits = list(map(str, range(len(clips)))), {"own": np.arange(len(clips)) >= TEST_CLIPS}
    return ClipSet.from_clips(clips, LAYOUTS["kinect2"], names, labels, ACTIONS, splits=splits)


def attempt(check: str, stage: Callable[[], str]) -> Outcome:
    start = time.perf_counter()
    try:
        verdict, detail = "ok", stage()
    except CannotCheckError as reason:
        verdict, detail = "NOT CHECKED", str(reason)
    except Exception as error:
        traceback.print_exc()
        verdict, detail = "FAILED", (str(error) or repr(error)).splitlines()[0]
    print(f"{check}: {verdict} ({time.perf_counter() - start:.0f} s)", file=sys.stderr, flush=True)
    return Outcome(check, verdict, detail)


def check_method(pipeline: Pipeline) -> list[Outcome]:
    outcomes: list[Outcome] = []
    for stage in ("pretrain", "resume", "probe", "export", "onnxruntime_on_cuda"):
        check = f"{pipeline.method}: {stage.replace('_on_cuda', ' on CUDA')}"
        if any(outcome.verdict == "FAILED" for outcome in outcomes):
            outcomes.append(Outcome(check, "NOT CHECKED", "an earlier stage failed"))
        else:
            outcomes.append(attempt(check, getattr(pipeline, stage)))
    return outcomes


def python(*arguments: str | Path) -> str:
    """Run Python in the repository and return what it prints, which is shown if it fails."""
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=TIME_LIMIT_S)
    if done.returncode:
        print(done.stdout, done.stderr, file=sys.stderr)
        raise RuntimeError((done.stdout + done.stderr).strip().splitlines()[-1])
    return done.stdout.strip()


def cuda_tests() -> str:
    files = [path for path in ROOT.glob("tests/**/test_*.py") if "cuda" in path.read_text("utf-8")]
    return python("-m", "pytest", "-q", "-k", "cuda", *files).splitlines()[-1]


def speed_table(device: str, assignments: list[str]) -> str:
    flags = [f"--set={assignment}" for assignment in assignments]
    table = python("benchmarks/training.py", "--device", device, *flags)
    print(table.partition("\n\n")[2], end="\n\n")
    return "see above"


def run_checks(device: str, assignments: list[str]) -> Iterator[Outcome]:
    """The tests and the two methods run side by side, and the timing alone."""
    spawn = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(3, spawn) as pool:
        tests = pool.submit(attempt, "CUDA tests", cuda_tests)
        generated_set().save(Path(scratch, "set.npz"))
        changes = parse_assignments(assignments)
        pipelines = [Pipeline(method, Path(scratch), device, changes) for method in CONFIGS]
        for outcomes in pool.map(check_method, pipelines):
            yield from outcomes
        yield tests.result()
    yield attempt("speed table", partial(speed_table, device, assignments))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--device", default="cuda", help="cpu tries the check itself, with --set")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments, start = parser.parse_args(), time.perf_counter()
    try:
        device = choose_device(arguments.device)
    except DeviceError as error:
        sys.exit(f"error: {error}")
    print(f"{describe(device)}, CUDA {torch.version.cuda}\n", flush=True)
    os.environ.setdefault("OMP_NUM_THREADS", "2")  # the three processes share the cores
    outcomes = list(run_checks(device.type, arguments.set))
    print_table(["Check", "Verdict", "Found"], outcomes)
    verdicts = [outcome.verdict for outcome in outcomes]
    counts = ", ".join(f"{verdicts.count(one)} {one}" for one in ("ok", "FAILED", "NOT CHECKED"))
    print(f"\n{counts}, in {time.perf_counter() - start:.0f} s")
    sys.exit("FAILED" in verdicts)


if __name__ == "__main__":
    main()
