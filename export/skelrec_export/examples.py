"""Choosing which of a run's clips an export checks, calibrates and measures on."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.base.parallel import Progress
from skelrec.motion.clips import Clip
from skelrec.motion.clipset import ClipSet


def durations_s(clips: ClipSet) -> Times:
    spans = (slice(*span) for span in clips.spans)
    raw = (Clip(clips.stored[span], clips.time_s[span].astype(np.float64)) for span in spans)
    return np.array([clip.duration_s for clip in raw])


def in_windows(clips: ClipSet, longest_s: float, window_s: float) -> ClipSet:
    """Cut each recording that is longer than `longest_s` into windows, as pretraining saw it."""
    whole_s = durations_s(clips)
    counts = np.where(whole_s > longest_s, whole_s / window_s, 1).round().astype(np.int64)
    counts = np.minimum(counts, clips.spans[:, 1] - clips.spans[:, 0])
    spans = []
    for (start, end), count in zip(clips.spans, counts, strict=True):
        edges = start + np.arange(count + 1) * (end - start) // count
        spans.append(np.stack([edges[:-1], edges[1:]], axis=1))
    return replace(clips.select(np.repeat(np.arange(len(clips)), counts)), spans=np.vstack(spans))


def at_most(clips: ClipSet, count: int) -> ClipSet:
    """Return a random sample, the same every time."""
    return clips.select(np.sort(np.random.default_rng(0).permutation(len(clips))[:count]))


def varied(joints: Floats, duration_s: Floats, count: int) -> tuple[Floats, Floats]:
    """Return clips that range from the fullest to the one with the most joints or people absent."""
    order = np.isnan(joints).reshape(len(joints), -1).sum(axis=1).argsort(kind="stable")
    chosen = order[np.linspace(0, len(order) - 1, min(count, len(order))).astype(np.int64)]
    return joints[chosen], duration_s[chosen]


def in_chunks(
    clips: ClipSet, frames: int, progress: Progress, note: str, size: int = 256
) -> Iterator[tuple[Floats, Floats]]:
    """Yield the resampled clips and their durations, a bounded number at a time."""
    for start in range(0, len(clips), size):
        progress(start, len(clips), note)
        yield clips.select(np.arange(start, min(start + size, len(clips)))).resampled(frames)
