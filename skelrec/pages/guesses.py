"""A model's best classes along a recording, which explain an event or the lack of one."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from skelrec.base.parallel import batched
from skelrec.model.info import ModelInfo
from skelrec.model.prediction import Prediction
from skelrec.model.sample import Sample
from skelrec.motion.cleaning import Track, clip_of
from skelrec.recognizer import Recognizer

_MOST_WINDOWS = 8000
_STEPS_A_WINDOW = 6
_BATCH = 256


def guess_of(prediction: Prediction) -> dict[str, Any]:
    """Return what a page shows of a prediction."""
    return {
        "top": [(label, round(score, 2)) for label, score in prediction.top],
        "reason": prediction.reason,
    }


def window_s(info: ModelInfo) -> float:
    """Return a length that is typical of the clips that a model learned."""
    return max(1.0, math.sqrt(math.prod(info.duration_range_s)))


def guesses_along(
    tracks: Sequence[Track], recognizer: Recognizer, info: ModelInfo
) -> dict[str, dict[str, list[Any]]]:
    """Return for each person the middles of overlapping windows, and the guess for each."""
    length_s = window_s(info)
    seen_s = sum(float(np.diff(track.time_s).clip(max=length_s).sum()) for track in tracks)
    step_s = max(length_s / _STEPS_A_WINDOW, seen_s / _MOST_WINDOWS)
    windows = (item for track in tracks for item in _windows(track, tracks, info, step_s))
    found: dict[str, dict[str, list[Any]]] = {}
    for batch in batched(windows, _BATCH):
        middles, samples = zip(*batch, strict=True)
        for middle_s, prediction in zip(middles, recognizer.predict(samples), strict=True):
            series = found.setdefault(str(prediction.person), {"time_s": [], "guesses": []})
            series["time_s"].append(round(middle_s, 2))
            series["guesses"].append(guess_of(prediction))
    return found


def _windows(
    track: Track, everyone: Sequence[Track], info: ModelInfo, step_s: float
) -> Iterator[tuple[float, Sample]]:
    half_s = window_s(info) / 2
    _, firsts = np.unique(track.time_s // step_s, return_index=True)
    company = _company(track, everyone) if info.people > 1 else []
    for middle_s in track.time_s[firsts].tolist():
        span = (middle_s - half_s, middle_s + half_s)
        parts = (_during(one, span) for one in (track, *company))
        clip = clip_of([part for part in parts if len(part.time_s)], info.people)
        yield middle_s, Sample(clip.resampled(info.frames), clip.duration_s, "", track.id)


def _company(track: Track, everyone: Sequence[Track]) -> list[Track]:
    """Return the others who are there at some time with this person, the most active first."""
    first_s, last_s = track.time_s[[0, -1]]
    others = (one for one in everyone if one is not track)
    return [one for one in others if one.time_s[0] <= last_s and one.time_s[-1] >= first_s]


def _during(track: Track, span_s: tuple[float, float]) -> Track:
    frames = slice(*np.searchsorted(track.time_s, span_s))
    return Track(track.id, track.joints[frames], track.time_s[frames])
