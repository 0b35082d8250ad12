"""Where an action begins and ends within a performance of it, by rules on the motion."""

import numpy as np

from recipe.editing import ANKLES, FPS, HEAD, HIPS, SHOULDERS, WRISTS, lengths, middle
from skelrec.base.arrays import Floats, Mask

Span = tuple[int, int]
"""The first frame, and the one after the last."""


def span_of(label: str, motion: Floats) -> Span:
    head, hips = motion[:, HEAD, 1], middle(motion, HIPS)
    if label in ("fall", "lie down"):
        start, end = _change(head + 0.5 * hips[:, 1])
    elif label in ("sit down", "stand up"):
        start, end = _change(hips[:, 1])
        start, end = start - 6, end + 6
    elif label == "bend":
        start, end = _extent(head < head.max() - 0.25 * np.ptp(head), 6)
    elif label.endswith("kick"):
        foot = motion[:, ANKLES, 1].max(axis=1)
        start, end = _extent(foot > foot.min() + 0.3 * np.ptp(foot), 7)
    elif label.endswith(("wave", "clap")):  # without the raising and lowering of the hands
        lift = (motion[:, WRISTS] - motion[:, SHOULDERS])[..., 1].max(axis=1)
        start, end = _extent(lift >= lift.min() + 0.5 * np.ptp(lift), 3)
    elif label in ("walk", "run"):
        speed = lengths(hips[8:, ::2] - hips[:-8, ::2]) * FPS / 8
        start, end = _extent(np.pad(speed > 0.3, 4, "edge"), 0)
    else:
        start, end = active_span(motion)
    return max(0, start), min(len(motion), end)


def active_span(motion: Floats) -> tuple[int, int]:
    """Return the first and the end frame of what lies between the opening and closing poses."""
    started, unfinished = (lengths(motion - motion[end]).max(axis=1) > 0.12 for end in (0, -1))
    if not started.any() or not unfinished.any():
        return 0, len(motion)
    start, end = int(started.argmax()), len(motion) - int(unfinished[::-1].argmax())
    return (start, end) if end - start > FPS // 3 else (0, len(motion))


def _extent(during: Mask, margin: int) -> Span:
    frames = np.flatnonzero(during)
    if len(frames) < 3:
        return 0, len(during)
    return int(frames[0]) - margin, int(frames[-1]) + 1 + margin


def _change(height: Floats) -> Span:
    """Return the span in which a height goes from its first value to its last."""
    progress = (height - height[0]) / (height[-1] - height[0] + 1e-6)
    end = int((progress > 0.9).argmax())
    waiting = np.flatnonzero(progress[:end] < 0.08)
    return (int(waiting[-1]) - 3 if len(waiting) else 0), end + 3
