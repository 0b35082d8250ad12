"""The page that `evaluate --report` writes."""

from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from skelrec.evaluation.events import EventEvaluation
from skelrec.evaluation.results import Evaluation, Outcome
from skelrec.evaluation.tsne import tsne
from skelrec.layouts import Layout
from skelrec.model.model import Model
from skelrec.motion.cleaning import trusted_joints
from skelrec.motion.clipset import ClipSet
from skelrec.motion.geometry import are_present
from skelrec.motion.recording import Recording
from skelrec.pages.document import guess_of, write_page
from skelrec.pages.motion import figure_of, motion_of

MOST_ON_MAP = 1000
_SUREST = 100  # the mistakes that the page lists at first
# The joints drawn for one clip, and for all of them together, which keeps a page near 20 MB.
_POINTS_A_CLIP, _POINTS_A_PAGE, _FEWEST_POINTS_A_CLIP = 8000, 2_000_000, 400
_EVENT_ERRORS_PLAYED, _POINTS_AN_EVENT, _EVENT_MARGIN_S = 300, 2000, 0.5


def write_report(
    path: Path, evaluation: Evaluation, clips: ClipSet, streamed: Iterable[Recording], model: Model
) -> None:
    """Write the page, from the clips of the outcomes and the recordings of the events."""
    outcomes, events = evaluation.outcomes, evaluation.events
    wrong = _mistakes(outcomes)
    others = np.setdiff1d(np.arange(len(outcomes)), wrong[:_SUREST])
    mapped = [*wrong[:_SUREST], *np.random.default_rng(0).permutation(others).tolist()]
    mapped = mapped[:MOST_ON_MAP]
    places = []
    if mapped:
        places = tsne(model.embed(*clips.select(mapped).resampled(model.info.frames))).tolist()
    ranks = {index: rank for rank, index in enumerate(wrong)}
    points = [
        {"x": round(x, 4), "y": round(y, 4), "mistake": ranks.get(index), **_facts(outcomes[index])}
        for index, (x, y) in zip(mapped, places, strict=True)
    ]

    # Whatever can be clicked plays: each mistake on the map, and the surest of each cell.
    cells = {(outcomes[index].truth, outcomes[index].best): index for index in reversed(wrong)}
    played = {*cells.values(), *(index for index in mapped if index in ranks)}
    share = _POINTS_A_PAGE // max(len(played), 1)
    most_points = min(max(share, _FEWEST_POINTS_A_CLIP), _POINTS_A_CLIP)
    mistakes = []
    for index in wrong:
        mistake = _facts(outcomes[index]) | {"guess": guess_of(outcomes[index].prediction)}
        if index in played:
            clip = clips.clip(index)
            mistake["motion"] = motion_of(clip.joints, clip.time_s, most_points)
        mistakes.append(mistake)

    data = evaluation.to_dict() | {
        "data": Path(evaluation.data).resolve().name,
        "model_classes": evaluation.model_classes,
        "notes": evaluation.notes,
        "figure": figure_of(clips.layout),
        "points": points,
        "mistakes": mistakes,
        "event_errors": list(_event_errors(events, streamed, clips.layout)) if events else [],
    }
    write_page(path, "report", ["matrix", "map", "mistakes"], data)


def _mistakes(outcomes: tuple[Outcome, ...]) -> list[int]:
    """Return the surest wrong answers, then the wrong best classes that were called unknown."""
    wrong = [index for index, one in enumerate(outcomes) if one.scored and not one.right]
    wrong.sort(key=lambda index: (outcomes[index].unknown, -outcomes[index].prediction.score))
    return wrong


def _facts(outcome: Outcome) -> dict[str, Any]:
    return {
        "file": outcome.prediction.file,
        "truth": outcome.truth,
        "best": outcome.best,
        "unknown": outcome.unknown,
    }


def _event_errors(
    events: EventEvaluation, recordings: Iterable[Recording], layout: Layout
) -> Iterator[dict[str, Any]]:
    """Yield each missed action and false event. The first few of each class and kind can play."""
    most_alike = max(1, _EVENT_ERRORS_PLAYED // (2 * len(events.classes) or 1))
    listed: Counter[tuple[str, bool]] = Counter()
    for result, recording in zip(events.recordings, recordings, strict=True):
        for mark, event in result.matches:
            if (mark and event) or (error := mark or event) is None:
                continue
            listed[error.label, event is None] += 1
            plays = listed[error.label, event is None] <= most_alike
            yield {
                "file": "/".join(Path(result.file).parts[-2:]),
                "label": error.label,
                "start_s": error.start_s,
                "end_s": error.end_s,
                "score": event and event.score,
                "motion": _part(recording, error.start_s, error.end_s, layout) if plays else None,
            }


def _part(whole: Recording, start_s: float, end_s: float, layout: Layout) -> dict[str, Any] | None:
    """Return the motion around a stretch of a recording, if anybody is seen in it."""
    span_s = (start_s - _EVENT_MARGIN_S, end_s + _EVENT_MARGIN_S)
    frames = slice(*np.searchsorted(whole.time_s, span_s))
    confidence = None if whole.confidence is None else whole.confidence[frames]
    joints = trusted_joints(whole.joints[frames], confidence, whole.layout, layout)
    if not are_present(joints).any():
        return None
    return motion_of(joints, whole.time_s[frames], _POINTS_AN_EVENT)
