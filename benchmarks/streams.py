"""What streams cost: beside sliding windows, with crowds, and in memory over hours.

    python benchmarks/streams.py [--hours 10]

events.py and accuracy.py measure what they find.
"""

import argparse
import gc
import sys
import time
from pathlib import Path

import numpy as np

from skelrec import Recognizer, push_all
from skelrec.base.arrays import Floats
from skelrec.model.windows import WindowPlan
from skelrec.synthetic import synthetic_motion
from timing import duration, hardware, print_table, side_by_side

Row = tuple[str, str]
FPS, STRIDE = 30, 6


def crowd(people: int, seconds: float, moving: bool = True) -> Floats:
    """Return (frames, people, 25, 3): people 2 m apart who never rest, or who all keep still."""
    names, frames = ("wave", "clap", "squat", "throw", "kick", "bend", "draw x"), int(seconds * FPS)
    loop = np.concatenate([synthetic_motion(name, seed) for seed in range(3) for name in names])
    rng, tracks = np.random.default_rng(0), []
    for person in range(people):
        place = np.float32([2 * (person % 10), 0, 2 * (person // 10)])
        chosen = (np.arange(frames) + rng.integers(len(loop))) * moving
        tracks.append(loop.take(chosen, 0, mode="wrap") + place)
    joints = np.stack(tracks, 1)
    return joints + rng.normal(0, 0.005, joints.shape).astype(np.float32)


def beside_sliding_windows(recognizer: Recognizer, title: str, joints: Floats) -> Row:
    """A user without `stream` would classify the latest frames five times a second."""

    def streamed() -> None:
        stream = recognizer.stream(layout="kinect2")
        for frame in joints:
            stream.push(frame)

    def sliding(lengths_s: list[float]) -> None:
        for end in range(STRIDE, len(joints), STRIDE):
            for length_s in lengths_s:
                recognizer.classify(
                    joints[max(0, end - round(length_s * FPS)) : end], layout="kinect2"
                )

    lengths_s = WindowPlan.of(recognizer.model_for(3).info).lengths_s.tolist()
    jobs = {"ours": streamed, "same": lambda: sliding(lengths_s), "one": lambda: sliding([2.5])}
    ours, same, one = (s * FPS / len(joints) for s in side_by_side(jobs, rounds=3).values())
    return f"Compute a second, {title}", (
        f"{duration(ours)}; sliding the same {len(lengths_s)} lengths {duration(same)} "
        f"({same / ours:.1f}x); one length {duration(one)} ({one / ours:.1f}x)"
    )


def hundred(recognizer: Recognizer, cameras: int, with_ids: bool, moving: bool) -> Row:
    joints = crowd(100, 10, moving)
    streams = [recognizer.stream(layout="kinect2") for _ in range(cameras)]
    ids, settled = list(range(100 // cameras)) if with_ids else None, 2 * FPS
    for index, frame in enumerate(joints):
        if index == settled:
            start = time.process_time()
        views = frame.reshape(cameras, -1, *frame.shape[1:])
        push_all((one, view, index / FPS, ids) for one, view in zip(streams, views, strict=True))
    share = (time.process_time() - start) * FPS / (len(joints) - settled)
    title = f"100 {'moving' if moving else 'still'} people, {cameras} stream(s)"
    return f"{title}, {'with' if with_ids else 'no'} ids", f"{share:.0%} of one core"


def memory(recognizer: Recognizer, hours: float) -> Row:
    """Each minute two new people act for 20 s, and then the room is empty."""
    visit, stream = crowd(2, 20), recognizer.stream(layout="kinect2")
    blocks, events = [], 0
    for minute in range(round(hours * 60)):
        for frame in range(60 * FPS):
            joints = visit[frame] if frame < len(visit) else None
            ids = [2 * minute, 2 * minute + 1]
            events += len(stream.push(joints, 60 * minute + frame / FPS, ids))
        if minute + 1 in (10, round(hours * 60)):
            gc.collect()
            resident = int(Path("/proc/self/statm").read_text().split()[1]) * 4096 / 1e6
            blocks.append(f"{resident:.0f} MB, {sys.getallocatedblocks():,} objects")
    return f"Memory after ten minutes / {hours:g} hours, {events:,} events", " / ".join(blocks)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--hours", type=float, default=2)
    arguments = parser.parse_args()
    print(hardware(), end="\n\n", flush=True)
    recognizer = Recognizer(device="cpu", threads=1)
    rows = [
        beside_sliding_windows(recognizer, "one person who never rests", crowd(1, 30)),
        beside_sliding_windows(recognizer, "one who keeps still", crowd(1, 30, moving=False)),
        *(hundred(recognizer, cameras, ids, True) for cameras in (1, 50) for ids in (True, False)),
        hundred(recognizer, 1, True, False),
        memory(recognizer, arguments.hours),
    ]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
