"""Teaching a head what each action is, where it starts and ends, and what is none of them."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.base.parallel import Progress, silent
from skelrec.fitting.folds import assign_folds, duplicate_pairs
from skelrec.fitting.kinds import held_classes, ongoing_classes
from skelrec.fitting.lesson import Lesson
from skelrec.fitting.scenes import (
    MarkedScene,
    marked_scenes,
)
from skelrec.fitting.solver import HeldOut, Linear, Ridge, ranking_of, whitening_of
from skelrec.model.head import Affine, Head
from skelrec.model.info import DEFAULT_THRESHOLD, ModelInfo
from skelrec.model.model import Model
from skelrec.model.reference import Reference
from skelrec.model.windows import WindowPlan
from skelrec.motion.clipset import ClipSet

_EXAMPLES_A_CLASS = 16
# People show an action more slowly than they use it, so windows may be shorter than any clip: by
# half a second for brief actions and less for others, but not below `_BRISK_S`, nor so far that
# the class's lengths would span more than `_TEMPO_RANGE`.
_QUICKER_S = (1.6, 2.0), (0.5, 0.25)
_BRISK_S, _TEMPO_RANGE = 0.55, 2.6
# A window seldom fits a brief action exactly, so those need more gain. It goes by their seconds.
_GAINS = (1.5, 4.0), (1.35, 1.08)
_USUAL_SHARE = 0.75  # of a class's longest clips; a shorter window is more likely a part of it
_CLIP_PENALTY, _WINDOW_PENALTY = 3.0, 3.0
# The reference sample is of other sensors, so at full weight it would teach the sensor.
_CLIP_REFERENCE_WEIGHT, _WINDOW_REFERENCE_WEIGHT = 0.05, 0.5
# A typical held-out clip is this many times as like its class as the limit of unknown asks, and a
# typical held-out window of a whole action gets this score.
_TYPICAL_LIKENESS, _TYPICAL_SCORE = 1.86, 0.5


class Learned(NamedTuple):
    """A head, and what is needed to say how good it is.

    Attributes:
        folds: each action's fold.
        familiar: whether each action was known when it was held out.
        scenes: marked recordings if every class has some, and otherwise spliced clips.
        fold_heads: for each fold, the head as it was learned without that fold.
    """

    info: ModelInfo
    head: Head
    held_out: HeldOut
    folds: Ints
    familiar: Mask
    duplicates: int
    scenes: list[MarkedScene]
    scenes_are_real: bool
    fold_heads: dict[int, Head]


def learn_head(
    base: Model,
    clips: ClipSet,
    *,
    actions: ClipSet | None = None,
    ranking: Linear | None = None,
    background: Collection[str] = (),
    references: Sequence[Reference] = (),
    kept: Collection[int] = (),
    progress: Progress = silent,
) -> Learned:
    """Learn the classes of labelled or marked clips on the base's layout.

    Args:
        actions: those of `clips.cut()` to learn from; by default all.
        ranking: a probe's logits, whose order of the classes is kept.
        references: the base's samples of other motion.
        kept: the base's classes that the new ones must not take over.
    """
    actions = clips.cut() if actions is None else actions
    labels, names = actions.require_labels(), actions.class_names
    joints, duration_s = actions.resampled(base.info.frames)
    lesson = Lesson(base, actions, np.random.default_rng(0), progress)
    versions = lesson.versions(joints, duration_s)
    folds = assign_folds(versions[:, 0], labels, actions.subjects)
    logits, held_out, fold_logits = ranking_of(versions, labels, folds, len(names), ranking)

    others = lesson.improvised(joints, duration_s)
    rows = versions.reshape(-1, versions.shape[2])
    carried = max((sample[0] for sample in references), key=len, default=others)
    whitening = whitening_of(
        carried if len(carried) > 2 * len(others) else np.vstack([rows, others])
    )
    clip_ridge, window_ridge = Ridge(_CLIP_PENALTY), Ridge(_WINDOW_PENALTY)
    targets = np.eye(len(names), dtype=np.float32)[labels].repeat(versions.shape[1], axis=0)
    clip_ridge.add(whitening.features(rows), targets, folds.repeat(versions.shape[1]))
    negatives = [(others, 1.0, 1.0), (lesson.flattened(joints, duration_s), 0.0, 1.0)]
    for embeddings, classes in references:
        stays = np.isin(classes, list(kept))
        negatives += [
            (embeddings[stays], 1.0, 1.0),
            (embeddings[~stays], _CLIP_REFERENCE_WEIGHT, _WINDOW_REFERENCE_WEIGHT),
        ]
    for embeddings, clip_weight, window_weight in negatives:
        features = whitening.features(embeddings)
        zeros = np.zeros((len(features), len(names) + 1), np.float32)
        clip_ridge.add(features, zeros[:, 1:], weight=clip_weight)
        window_ridge.add(features, zeros, weight=window_weight)

    held = held_classes(joints, labels, len(names))
    ongoing = held | np.isin(names, list(background))
    ongoing |= ongoing_classes(base, whitening, joints, duration_s, labels, len(names))
    info = _described(base.info, actions, duration_s, background, held, ongoing)
    real = marked_scenes(clips, actions)
    joined = lesson.spliced(folds, held[labels])
    lengths_s = WindowPlan.of(replace(info, background=())).lengths_s
    whole = lesson.teach_windows(window_ridge, whitening, real, joined, lengths_s, folds, ongoing)

    features = whitening.features(versions[:, 0])
    likeness, clip_head, _ = _held_out(clip_ridge, features, labels, folds, held_out.tested)
    # However hard the classes are to tell apart, nine in ten held-out clips are accepted.
    low, typical = np.quantile(likeness, (0.1, 0.5)).tolist()
    limit = max(min(typical / _TYPICAL_LIKENESS, low), 0.02)
    scores, window_head, fold_windows = _held_out(
        window_ridge, whole[0], labels[whole[1]], folds[whole[1]], held_out.tested[whole[1]]
    )
    gain = float(np.clip(_TYPICAL_SCORE / max(float(np.median(scores)), 0.01), 1, 3))
    usual_s = [np.mean(span_s) for span_s in info.class_durations_s]
    gains = gain * np.append(np.interp(usual_s, *_GAINS), 1)
    some = lesson.rng.permutation(len(rows))[: _EXAMPLES_A_CLASS * len(names)]
    head = Head(
        logits,
        whitening,
        clip_head.scaled(1 / limit),
        window_head.scaled(gains),
        _USUAL_SHARE * np.array(info.class_durations_s, np.float32)[:, 1] * ~ongoing,
        (rows[some], labels[some // versions.shape[1]]),
    )
    covered = {label for scene in real for label in labels[scene.actions]} == set(labels)
    return Learned(
        info,
        head,
        held_out,
        folds,
        likeness >= limit,
        len({max(pair) for pair in duplicate_pairs(versions[:, 0])}),
        real if covered else joined,
        covered,
        {
            fold: replace(
                head, ranking=fold_logits.get(fold, logits), windows=windows.scaled(gains)
            )
            for fold, windows in fold_windows.items()
        },
    )


def _held_out(
    ridge: Ridge, features: Floats, labels: Ints, folds: Ints, tested: Mask
) -> tuple[Floats, Affine, dict[int, Affine]]:
    """Return each row's output for its own class, if possible without its fold.

    The solutions follow it: that of all the rows, and that without each fold.
    """
    solution, by_fold = ridge.solved(), dict(ridge.by_fold())
    outputs = solution(features)
    for fold, linear in by_fold.items():
        rows = tested & (folds == fold)
        outputs[rows] = linear(features[rows])
    return outputs[np.arange(len(labels)), labels], solution, by_fold


def _briskest_s(low_s: float, high_s: float) -> float:
    wanted_s = max(_BRISK_S, high_s / _TEMPO_RANGE)
    return float(np.clip(wanted_s, low_s - np.interp(high_s, *_QUICKER_S), low_s))


def _described(
    base: ModelInfo,
    actions: ClipSet,
    duration_s: Floats,
    background: Collection[str],
    held: Mask,
    ongoing: Mask,
) -> ModelInfo:
    labels, names = actions.require_labels(), actions.class_names
    durations_s = [duration_s[labels == label] for label in range(len(names))]
    # One clip that was cut far too long must not make a stream score long windows for ever.
    spans_s = [np.quantile(own if len(own) else duration_s, (0.05, 0.95)) for own in durations_s]
    events = ~np.isin(names, list(background))
    return replace(
        base,
        class_names=names,
        background=tuple(name for name in names if name in background),
        threshold=DEFAULT_THRESHOLD,
        duration_range_s=(float(duration_s.min()), float(duration_s.max())),
        class_durations_s=tuple((_briskest_s(low, high), float(high)) for low, high in spans_s),
        ongoing=tuple(names[label] for label in np.flatnonzero(ongoing & events)),
        held=tuple(names[label] for label in np.flatnonzero(held & events)),
        urgent=(),
        loose_from_s=0.0,
        trained_on=tuple(actions.fingerprints()),
    )
