"""Streams: event F1, delay, idling, cost beside a sliding window, crowds and memory.

    python benchmarks/streams.py DATA    # public_sets.py says what DATA holds

Settings were chosen on the odd subjects of UTKinect and UTD-MHAD; the even ones are scored here.
"""

import argparse
import gc
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

import public_sets
import stream_scenes as scenes
from skelrec import Recognizer, fit, push_all
from stream_scenes import FPS, Scene, Score, scored, streamed
from timing import duration, hardware, print_table, side_by_side

Row = tuple[str, str]
WINDOW_FRAMES = 75


def described(score: Score) -> str:
    counts = f"{len(score.delays_s)} of {score.actions} actions found, {score.events} events"
    return f"{score.f1:.3f} ({counts}); median delay {np.median(score.delays_s):.2f} s"


def utkinect(data: Path) -> Iterator[Row]:
    segments, recordings = scenes.utkinect(data)
    training = public_sets.load(data, "UTKinect").splits["people"]
    tested = [scene for scene, trains in zip(recordings, training, strict=True) if not trains]
    with tempfile.TemporaryDirectory() as scratch:
        segments.select(segments.subjects % 2 == 1).save(Path(scratch, "set.npz"))
        recognizer = Recognizer(fit(Path(scratch, "set.npz"), Path(scratch, "m.onnx")).model)
    yield "Event F1, UTKinect, fitted", described(scored(recognizer, tested))
    # The set labels one walk and one carry a recording, and people walk between all the actions.
    yield "  without walk and carry", described(scored(recognizer, tested, ("walk", "carry")))


def idling(recognizer: Recognizer, data: Path) -> Row:
    clips = public_sets.load(data, "UTD-MHAD").side(None, "test")
    counts = []
    for name in ("wave", "sit to stand"):  # their first frames: standing, and sitting
        pose = clips.clip(clips.labels.tolist().index(clips.class_names.index(name))).joints[0, 0]
        counts.append(len(list(streamed(recognizer, scenes.idling(pose, "kinect1", 600)))))
    return "Events in ten idle minutes, standing / sitting", " / ".join(map(str, counts))


def cost(recognizer: Recognizer, title: str, scene: Scene) -> Row:
    def sliding() -> None:
        for end in range(1, len(scene.joints) + 1):
            for person in scene.joints[max(0, end - WINDOW_FRAMES) : end].swapaxes(0, 1):
                recognizer.classify(person, layout=scene.layout)

    jobs = {"stream": lambda: list(streamed(recognizer, scene)), "sliding": sliding}
    ours, theirs = (s / scene.time_s[-1] for s in side_by_side(jobs, rounds=3).values())
    figures = f"{duration(ours)}; a sliding window {duration(theirs)}; {theirs / ours:.1f}x"
    return f"Compute a second, {title}", figures


def crowd(recognizer: Recognizer, cameras: int, with_ids: bool, seconds: float = 20) -> Row:
    scene = scenes.crowd(100, seconds)
    streams = [recognizer.stream(layout=scene.layout) for _ in range(cameras)]
    ids = list(range(100 // cameras)) if with_ids else None
    start = time.process_time()
    for frame, time_s in zip(scene.joints, scene.time_s.tolist(), strict=True):
        views = frame.reshape(cameras, -1, *frame.shape[1:])
        push_all((stream, view, time_s, ids) for stream, view in zip(streams, views, strict=True))
    title = f"100 moving people, {cameras} stream(s), {'with' if with_ids else 'no'} ids"
    return title, f"{(time.process_time() - start) / seconds:.0%} of one core"


def memory(recognizer: Recognizer, hours: float) -> Row:
    """Each minute two new people act for 20 s, and then the room is empty."""
    visit, stream = scenes.crowd(2, 20), recognizer.stream(layout="kinect2")
    blocks, events = [], 0
    for minute in range(round(hours * 60)):
        for frame in range(60 * FPS):
            joints = visit.joints[frame] if frame < len(visit.joints) else None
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
    parser.add_argument("data", type=Path)
    parser.add_argument("--hours", type=float, default=10)
    arguments = parser.parse_args()
    print(hardware(), end="\n\n", flush=True)
    recognizer = Recognizer(device="cpu", threads=1)
    joined = scenes.joined_utd(public_sets.load(arguments.data, "UTD-MHAD").side(None, "test"))
    rows = [
        *utkinect(arguments.data),
        ("Event F1, joined UTD-MHAD, two people", described(scored(recognizer, joined))),
        idling(recognizer, arguments.data),
        cost(recognizer, "joined UTD-MHAD", joined[0]),
        cost(recognizer, "one person who never rests", scenes.crowd(1, 40)),
        *(crowd(recognizer, cameras, ids) for cameras in (1, 50) for ids in (True, False)),
        memory(recognizer, arguments.hours),
    ]
    print_table(["Measure", "Result"], rows)


if __name__ == "__main__":
    main()
