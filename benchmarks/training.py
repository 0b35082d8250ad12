"""Training speed of both `paper` presets, beside the textbook way, on generated NTU-sized clips.

    python benchmarks/training.py                  # some minutes on two cores
    python benchmarks/training.py --device cuda
    python benchmarks/training.py --device cuda --set compile=true

One clip in five has two people. Both sides use mixed precision where the device has it.
"""

import argparse
import gc
import itertools
import multiprocessing
import os
import resource
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import torch
from torch.utils.data import DataLoader

from skelrec.layouts import LAYOUTS
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.config import CONFIGS, Config, Method
from skelrec_pretrain.encoders.normalise import build_normaliser
from skelrec_pretrain.methods import build_objective
from skelrec_pretrain.overrides import overridden, parse_assignments
from skelrec_pretrain.training.batches import ClipBank
from skelrec_pretrain.training.distributed import choose_device
from skelrec_pretrain.training.loop import HAS_BFLOAT16, Trainer
from textbook_augmentation import AugmentedClips
from textbook_training import TextbookAsymmetric, TextbookTopomask
from timing import hardware, print_table

LAYOUT = LAYOUTS["kinect2"]
NTU60_TRAINING_CLIPS = 40_091
Step = Callable[[], object]


def generated_clips(count: int) -> list[Clip]:
    """Random walks of 50 to 120 frames; speed does not depend on what the bodies do."""
    random, clips = np.random.default_rng(0), []
    for index in range(count):
        steps = random.normal(0, 0.01, (random.integers(50, 121), 2, len(LAYOUT), 3))
        joints = (steps.cumsum(axis=0) + random.normal(0, 0.25, steps.shape[1:])).astype(np.float32)
        if index % 5:
            joints[:, 1] = np.nan
        clips.append(Clip(joints, np.arange(len(joints)) / 30))
    return clips


def skelrec_step(method: Method, config: Config, clips: list[Clip], device: torch.device) -> Step:
    packed = ClipSet.from_clips(clips, LAYOUT, [str(index) for index in range(len(clips))])
    normaliser = build_normaliser(config.normalisation, LAYOUT)
    bank = ClipBank.for_pretraining(packed, normaliser, config, device)
    trainer = Trainer(build_objective(config, LAYOUT, people=2), bank, config, device)
    trainer.epoch = config.epochs  # Paper 1 is then mining, the costlier half of its run
    batches = itertools.cycle(torch.arange(len(bank), device=device).split(config.batch_size))
    return lambda: trainer.step(next(batches))


def textbook_step(method: Method, config: Config, clips: list[Clip], device: torch.device) -> Step:
    dataset = AugmentedClips([np.nan_to_num(clip.joints) for clip in clips], LAYOUT, method)
    workers = min(8, os.cpu_count() or 1) if device.type == "cuda" else 0
    loader = DataLoader(
        dataset,
        config.batch_size,
        sampler=itertools.cycle(range(len(dataset))),
        num_workers=workers,
        pin_memory=device.type == "cuda",
    )
    batches = iter(loader)
    model = (TextbookAsymmetric if method == "asymmetric" else TextbookTopomask)(LAYOUT).to(device)
    optimiser = torch.optim.SGD(model.parameters(), config.learning_rate, 0.9, weight_decay=1e-4)
    on_gpu = device.type == "cuda"
    half = torch.float16 if on_gpu else torch.bfloat16
    mixed = config.mixed_precision and (on_gpu or HAS_BFLOAT16)
    scaler = torch.amp.GradScaler(enabled=mixed and on_gpu)

    def step() -> float:
        with torch.autocast(device.type, half, enabled=mixed):
            loss = model([tensor.to(device, non_blocking=True) for tensor in next(batches)])
        optimiser.zero_grad()
        scaler.scale(loss).backward()
        scaler.step(optimiser)
        scaler.update()
        return loss.item()

    return step


def measure(
    make_step: Callable[[Method, Config, list[Clip], torch.device], Step],
    method: Method,
    config: Config,
    device: torch.device,
    steps: int,
) -> tuple[float, float]:
    """Return clips a second, and the peak memory in GB of the device that trains."""
    on_gpu = device.type == "cuda"
    if on_gpu:
        gc.collect()
        torch.cuda.reset_peak_memory_stats()
    step = make_step(method, config, generated_clips(4 * config.batch_size), device)

    def seconds_for(count: int) -> float:
        start = time.perf_counter()
        for _ in range(count):
            step()
        if on_gpu:
            torch.cuda.synchronize()
        return time.perf_counter() - start

    seconds_for(10 if on_gpu else 1)
    rate = steps * config.batch_size / seconds_for(steps)
    host = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    host *= 1 if sys.platform == "darwin" else 1024
    return rate, (torch.cuda.max_memory_allocated() if on_gpu else host) / 1e9


def in_own_process(job: Callable[[], tuple[float, float]]) -> tuple[float, float]:
    """A process's peak memory never falls, so each figure on the CPU needs a fresh one."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(job).result()


def describe(device: torch.device) -> str:
    if device.type == "cuda":
        return f"{torch.cuda.get_device_name(device)}, {hardware()}"
    return f"{hardware()}, {torch.get_num_threads()} thread(s)"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--method", choices=list(CONFIGS))
    parser.add_argument("--steps", type=int, help="timed steps; default 1, or 50 on a GPU")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE")
    arguments = parser.parse_args()
    device = choose_device(arguments.device)
    steps = arguments.steps or (50 if device.type == "cuda" else 1)
    print(f"{describe(device)}\n", flush=True)
    rows = []
    for method in [arguments.method] if arguments.method else CONFIGS:
        config = overridden(CONFIGS[method](), parse_assignments(arguments.set))
        rates = {}
        for way, make_step in {"textbook": textbook_step, "skelrec": skelrec_step}.items():
            job = partial(measure, make_step, method, config, device, steps)
            rates[way], peak_gb = job() if device.type == "cuda" else in_own_process(job)
            hours = config.epochs * NTU60_TRAINING_CLIPS / rates[way] / 3600
            speed = f"{rates[way]:,.1f}", f"{rates[way] / rates['textbook']:.2f}x"
            rows.append([method, way, *speed, f"{peak_gb:.1f}", f"{hours:,.1f}"])
    print_table(["Method", "Way", "Clips/s", "Speed-up", "Peak GB", "Hours on NTU-60"], rows)


if __name__ == "__main__":
    main()
