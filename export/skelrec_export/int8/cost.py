"""Measuring what INT8 changed: accuracy, size and time, each beside the float32 model."""

import timeit
from dataclasses import dataclass
from functools import partial

import numpy as np

from skelrec.base.arrays import Floats, Ints
from skelrec.base.parallel import Progress
from skelrec.model.info import ModelInfo
from skelrec.model.model import Model
from skelrec.model.session import open_session
from skelrec.motion.clipset import ClipSet
from skelrec_export.examples import in_chunks
from skelrec_export.parity import relative_errors

_BATCH_SIZE = 4
_TIMED_CALLS = 15


@dataclass(frozen=True)
class Figures:
    """One model's accuracy, size, and time on one CPU thread.

    Attributes:
        top1, right_label: percentages, None without classes. The second counts *unknown* as wrong.
    """

    top1: float | None
    right_label: float | None
    bytes: int
    ms_per_clip: float


@dataclass(frozen=True)
class Int8Cost:
    """Both models on the same clips.

    Attributes:
        held_out: the clips are a test side; if not, the model learned from them.
        embedding_error: how far INT8 moves an embedding, as a share of its distance from the mean.
        changed: how many clips have another best class; None without classes.
        float_layers: how many of the first layers stayed in float32, to keep the accuracy.
    """

    float32: Figures
    int8: Figures
    clips: int
    held_out: bool
    embedding_error: float
    changed: int | None
    float_layers: int


@dataclass(frozen=True, eq=False)
class Answers:
    """What a model file's content says of some clips. Without classes it has only embeddings."""

    embeddings: Floats
    best: Ints | None = None
    top1: float | None = None
    right_label: float | None = None

    @classmethod
    def of(cls, content: bytes, info: ModelInfo, clips: ClipSet, progress: Progress) -> "Answers":
        session = open_session(content, "the exported model")
        outputs = ["embedding", "scores", "familiarity"] if info.class_names else ["embedding"]
        batches = [
            session.run(outputs, {"joints": joints, "duration_s": duration_s})
            for joints, duration_s in in_chunks(
                clips, info.frames, progress, "measuring INT8", _BATCH_SIZE
            )
        ]
        embeddings, *judged = map(np.concatenate, zip(*batches, strict=True))
        if not judged:
            return cls(embeddings)
        best, known = judged[0].argmax(axis=1), judged[1] >= info.threshold
        right = best == clips.require_labels()
        return cls(embeddings, best, 100 * float(right.mean()), 100 * float((right & known).mean()))

    def embedding_error(self, exact: "Answers") -> float:
        # What all clips share tells none apart, and would hide a barely trained encoder's error.
        mean = exact.embeddings.mean(axis=0) * (len(exact.embeddings) > 1)
        return float(relative_errors(self.embeddings - mean, exact.embeddings - mean).mean())

    def changed_from(self, exact: "Answers") -> int | None:
        return None if self.best is None else int((self.best != exact.best).sum())

    def figures(self, content: bytes, clips: ClipSet) -> Figures:
        model = Model(content, "the exported model", "cpu", threads=1)
        embed = partial(model.embed, *clips.select([0]).resampled(model.info.frames))
        seconds = min(timeit.repeat(embed, number=1, repeat=_TIMED_CALLS))
        return Figures(self.top1, self.right_label, len(content), 1e3 * seconds)
