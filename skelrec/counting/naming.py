"""Asking the model what a set's movement is called."""

from collections import deque
from collections.abc import Sequence

import numpy as np

from skelrec.base.arrays import Floats, Times
from skelrec.counting.results import Span
from skelrec.model.model import Model
from skelrec.model.prediction import enough_seen
from skelrec.motion.cleaning import Track, clip_of
from skelrec.motion.gaps import fill_gaps

# A model tells a few repetitions in a row from a similar action more surely than a single one.
_TOGETHER, _LONGEST_S = 3, 8.0


class Namer:
    """Keeps one person's recent frames, and the model's mean opinion of their latest set."""

    def __init__(self, model: Model, threshold: float | None) -> None:
        self._model, self._threshold = (
            model,
            model.info.threshold if threshold is None else threshold,
        )
        self._blocks: deque[tuple[Floats, Times]] = deque()
        self.start_set()

    def add(self, joints: Floats, time_s: Times) -> None:
        self._blocks.append((joints, time_s))

    def forget(self, before_s: float) -> None:
        while len(self._blocks) > 1 and self._blocks[1][1][0] < before_s:
            self._blocks.popleft()

    def start_set(self) -> None:
        self._scores = np.zeros(len(self._model.info.class_names))
        self._familiarity, self._windows, self._judged = 0.0, 0, 0

    def name(self, times_s: Sequence[Span]) -> str | None:
        """Judge the repetitions that are new, and return the class of the whole set, if any."""
        info = self._model.info
        if not info.class_names:
            return None
        if new := range(max(self._judged, 1), len(times_s)):
            self._judged = len(times_s)
            self._judge([_window(times_s[max(0, last + 1 - _TOGETHER) : last + 1]) for last in new])
        best = info.class_names[self._scores.argmax()]
        is_known = self._windows and self._familiarity / self._windows >= self._threshold
        has_majority = 2 * self._scores.max() > self._scores.sum()
        return best if is_known and has_majority and best not in info.background else None

    def _judge(self, spans: list[Span]) -> None:
        info, clips = self._model.info, []
        joints, time_s = map(np.concatenate, zip(*self._blocks, strict=True))
        for span in spans:
            part = slice(*np.searchsorted(time_s, span))
            if part.stop - part.start > 1:
                track = Track(0, fill_gaps(joints[part], time_s[part]), time_s[part])
                clips.append(clip_of([track], info.people))
        if clips:
            batch = np.array([clip.resampled(info.frames) for clip in clips])
            durations_s = np.array([clip.duration_s for clip in clips], np.float32)
            scores, familiarity = self._model.score(batch, durations_s)
            familiarity = familiarity * enough_seen(batch)
            self._scores += familiarity @ scores
            self._familiarity += float(familiarity.sum())
            self._windows += len(clips)


def _window(times_s: Sequence[Span]) -> Span:
    """Return the span of as many of the last repetitions as are short enough to judge together."""
    end_s = times_s[-1][1]
    return next(
        (start for start, _ in times_s if end_s - start <= _LONGEST_S), times_s[-1][0]
    ), end_s
