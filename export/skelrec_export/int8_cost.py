"""Measuring what INT8 changed: accuracy, size and time, each beside the float32 model."""

import timeit
from dataclasses import dataclass
from functools import partial

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.parallel import Progress
from skelrec.model.head import Head
from skelrec.model.model import Model
from skelrec.motion.clipset import ClipSet
from skelrec_export.examples import in_chunks
from skelrec_export.parity import relative_errors

_TIMED_CALLS = 15


@dataclass(frozen=True)
class Figures:
    """One model's top-1 percentage (None without classes), size, and time on one CPU thread."""

    top1: float | None
    bytes: int
    ms_per_clip: float


@dataclass(frozen=True)
class Int8Cost:
    """Both models on the same clips.

    Attributes:
        held_out: the clips are a test side; if not, the model learned from them.
        embedding_error: how far INT8 moves an embedding, as a share of its distance from the mean.
        changed: how many clips have another best class; None without classes.
    """

    float32: Figures
    int8: Figures
    clips: int
    held_out: bool
    embedding_error: float
    changed: int | None


def measure_int8(
    exact: bytes,
    small: bytes,
    head: Head | None,
    clips: ClipSet,
    held_out: bool,
    progress: Progress,
) -> Int8Cost:
    """Compare two model files' contents, which share `head`."""
    models = [Model(content, "the exported model", "cpu") for content in (exact, small)]
    frames = models[0].info.frames
    chunks = [
        np.stack([model.embed(*chunk) for model in models])
        for chunk in in_chunks(clips, frames, progress, "measuring INT8")
    ]
    embeddings = np.concatenate(chunks, axis=1)
    top1: list[float | None] = [None, None]
    changed = None
    if head is not None:
        best = head.ranking(embeddings).argmax(axis=2)
        top1 = (100 * (best == clips.require_labels()).mean(axis=1)).tolist()
        changed = int((best[0] != best[1]).sum())
    times = _ms_per_clip((exact, small), *clips.select([0]).resampled(frames))
    float32, int8 = map(Figures, top1, (len(exact), len(small)), times)
    # What all clips share tells none apart, and would hide the error of a barely trained encoder.
    centred = embeddings - embeddings[0].mean(axis=0) * (len(clips) > 1)
    error = float(relative_errors(centred[1], centred[0]).mean())
    return Int8Cost(float32, int8, len(clips), held_out, error, changed)


def _ms_per_clip(contents: tuple[bytes, ...], joints: Floats, duration_s: Floats) -> list[float]:
    times = []
    for content in contents:
        model = Model(content, "the exported model", "cpu", threads=1)
        seconds = timeit.repeat(
            partial(model.embed, joints, duration_s), number=1, repeat=_TIMED_CALLS
        )
        times.append(1e3 * min(seconds))
    return times
