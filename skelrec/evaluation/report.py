"""The page that `evaluate --report` writes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from skelrec.evaluation.tsne import tsne
from skelrec.model.model import Model
from skelrec.motion.clipset import ClipSet
from skelrec.pages.document import guess_of, write_page
from skelrec.pages.motion import figure_of, motion_of

if TYPE_CHECKING:
    from skelrec.evaluation.evaluating import Evaluation, Outcome

MOST_ON_MAP = 1000
_SUREST = 100  # the mistakes that the page lists at first
# The joints drawn for one clip, and for all of them together, which keeps a page under 25 MB.
_POINTS_A_CLIP, _POINTS_A_PAGE, _FEWEST_POINTS_A_CLIP = 8000, 2_000_000, 400


def write_report(path: Path, evaluation: "Evaluation", clips: ClipSet, model: Model) -> None:
    """Write the page; `clips` are those of the evaluation's outcomes."""
    outcomes = evaluation.outcomes
    wrong = _mistakes(outcomes)
    others = np.setdiff1d(np.arange(len(clips)), wrong[:_SUREST])
    mapped = [*wrong[:_SUREST], *np.random.default_rng(0).permutation(others).tolist()]
    mapped = mapped[:MOST_ON_MAP]
    places = tsne(model.embed(*clips.select(mapped).resampled(model.info.frames)))
    ranks = {index: rank for rank, index in enumerate(wrong)}
    points = [
        {"x": round(x, 4), "y": round(y, 4), "mistake": ranks.get(index), **_facts(outcomes[index])}
        for index, (x, y) in zip(mapped, places.tolist(), strict=True)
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
        "figure": figure_of(clips.layout),
        "points": points,
        "mistakes": mistakes,
    }
    write_page(path, "report", ["matrix", "map", "mistakes"], data)


def _mistakes(outcomes: "tuple[Outcome, ...]") -> list[int]:
    """Return the surest wrong answers, then the wrong best classes that were called unknown."""
    wrong = [index for index, one in enumerate(outcomes) if one.scored and not one.right]
    wrong.sort(key=lambda index: (outcomes[index].unknown, -outcomes[index].prediction.score))
    return wrong


def _facts(outcome: "Outcome") -> dict[str, Any]:
    return {
        "file": outcome.prediction.file,
        "truth": outcome.truth,
        "best": outcome.best,
        "unknown": outcome.unknown,
    }
