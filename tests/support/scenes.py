"""Long synthetic recordings, and pushing them through a stream."""

import numpy as np

from skelrec.synthetic import synthetic_motion

FPS = 30


def in_a_row(*steps, x=0.0, seed=None):
    """Return (frames, 25, 3) and each action's times; a number among the steps is a pause.

    With a `seed`, every action is another take.
    """
    parts, spans = [synthetic_motion("squat")[:1]], []
    for step in steps:
        start_s = sum(map(len, parts)) / FPS
        if isinstance(step, str):
            usual = 3 if step == "wave" else 0
            step = synthetic_motion(step, usual if seed is None else seed + len(spans))
        if isinstance(step, np.ndarray):
            parts.append(step)
            spans.append((start_s, start_s + len(parts[-1]) / FPS))
        else:
            parts.append(parts[-1][-1:].repeat(round(step * FPS), axis=0))
    joints = np.concatenate(parts) + np.float32([x, 0, 0])
    return np.float32(joints + np.random.default_rng(0).normal(0, 0.003, joints.shape)), spans


def side_by_side(*tracks):
    frames = max(map(len, tracks))
    return np.stack(
        [np.pad(one, [(0, frames - len(one)), (0, 0), (0, 0)], "edge") for one in tracks], 1
    )


def pushed(stream, frames, times_s=None):
    times_s = np.arange(len(frames)) / FPS if times_s is None else times_s
    found = [stream.push(frame, time_s) for frame, time_s in zip(frames, times_s, strict=True)]
    return [event for events in (*found, stream.close()) for event in events]
