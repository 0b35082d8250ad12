"""The page that `evaluate --report` writes."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from skelrec.evaluation.tsne import tsne
from skelrec.model.model import Model
from skelrec.motion.clipset import ClipSet
from skelrec.pages.document import write_page
from skelrec.pages.guesses import guess_of
from skelrec.pages.motion import figure_of, motion_of

if TYPE_CHECKING:
    from skelrec.evaluation.evaluating import Evaluation, Outcome

MOST_MISTAKES = 100
MOST_ON_MAP = 1000
_POINTS_A_CLIP = 8000


def write_report(path: Path, evaluation: "Evaluation", clips: ClipSet, model: Model) -> None:
    """Write the page; `clips` are those of the evaluation's outcomes."""
    outcomes = evaluation.outcomes
    worst = _worst(outcomes)
    others = np.random.default_rng(0).permutation(np.setdiff1d(np.arange(len(clips)), worst))
    mapped = [*worst, *others.tolist()][:MOST_ON_MAP]
    places = tsne(model.embed(*clips.select(mapped).resampled(model.info.frames)))
    points = [
        {"x": round(x, 4), "y": round(y, 4), **_facts(outcomes[index])}
        for index, (x, y) in zip(mapped, places.tolist(), strict=True)
    ]
    mistakes = []
    for index in worst:
        clip = clips.clip(index)
        motion = motion_of(clip.joints, clip.time_s, _POINTS_A_CLIP)
        mistakes.append({"guess": guess_of(outcomes[index].prediction), "motion": motion})
    data = evaluation.to_dict() | {
        "data": Path(evaluation.data).resolve().name,
        "model_classes": evaluation.model_classes,
        "figure": figure_of(clips.layout),
        "points": points,  # the first of them are the mistakes, in the same order
        "mistakes": mistakes,
    }
    write_page(path, "report", ["matrix", "map"], data)


def _worst(outcomes: "tuple[Outcome, ...]") -> list[int]:
    """Return the surest wrong answers, then the wrong best classes that were called unknown."""
    wrong = [index for index, one in enumerate(outcomes) if one.scored and not one.right]
    wrong.sort(key=lambda index: (outcomes[index].unknown, -outcomes[index].prediction.score))
    return wrong[:MOST_MISTAKES]


def _facts(outcome: "Outcome") -> dict[str, Any]:
    return {
        "file": outcome.prediction.file,
        "truth": outcome.truth,
        "best": outcome.best,
        "unknown": outcome.unknown,
        "scored": outcome.scored,
    }
