"""Teaching a head what each action is, where it starts and ends, and what is none of them."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask
from skelrec.base.parallel import Progress, silent
from skelrec.fitting.augment import flattened, improvised, varied
from skelrec.fitting.folds import assign_folds, duplicate_pairs
from skelrec.fitting.kinds import held_classes, ongoing_classes
from skelrec.fitting.scenes import (
    MarkedScene,
    draw_windows,
    marked_scenes,
    spliced,
    window_targets,
)
from skelrec.fitting.solver import HeldOut, Linear, Ridge, ranking_of, whitening_of
from skelrec.model.head import Affine, Head, Whitening
from skelrec.model.info import DEFAULT_THRESHOLD, ModelInfo
from skelrec.model.model import Model
from skelrec.model.reference import Reference
from skelrec.model.sample import windows_of
from skelrec.model.windows import WindowPlan
from skelrec.motion.clipset import ClipSet

_BATCH = 256
_VERSIONS_IN_ALL, _MOST_VERSIONS = 2400, 32
_WINDOWS_AN_ACTION, _WINDOWS_A_CLASS, _WINDOWS = 150, 60, (1500, 8000)
_SPLICED_ACTIONS = (60, 1200)
_IMPROVISED, _EXAMPLES_A_CLASS = 500, 16
# The strongest versions stand for strangers, so that a model of one person's clips accepts others.
_STRENGTHS = (0.9, 2.4)
# People show an action more slowly than they use it. Unless its clips already differ in length by
# the factor, it may be quicker than all of them by the first time, down to the second.
_TEMPO_RANGE, _BRISKER_S, _BRISK_S = 2.6, 0.5, 0.55
# A window seldom fits a brief action exactly, so those score less: a gain by duration in seconds.
_GAINS = (1.5, 4.0), (1.25, 1.0)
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
    effort: float = 1,
    progress: Progress = silent,
) -> Learned:
    """Learn the classes of labelled or marked clips on the base's layout.

    Args:
        actions: those of `clips.cut()` to learn from; by default all.
        ranking: a probe's logits, whose order of the classes is kept.
        references: the base's samples of other motion.
        kept: the base's classes that the new ones must not take over.
        effort: the share of the usual number of examples to make, for an encoder that is slow.
    """
    actions = clips.cut() if actions is None else actions
    labels, names = actions.require_labels(), actions.class_names
    joints, duration_s = actions.resampled(base.info.frames)
    lesson = _Lesson(base, actions, np.random.default_rng(0), effort, progress)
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
    likeness = _held_out(clip_ridge, features, labels, folds, held_out.tested)[0]
    # However hard the classes are to tell apart, nine in ten held-out clips are accepted.
    low, typical = np.quantile(likeness, (0.1, 0.5)).tolist()
    limit = max(min(typical / _TYPICAL_LIKENESS, low), 0.02)
    scores, fold_windows = _held_out(
        window_ridge, whole[0], labels[whole[1]], folds[whole[1]], held_out.tested[whole[1]]
    )
    gain = float(np.clip(_TYPICAL_SCORE / max(float(np.median(scores)), 0.01), 1, 3))
    usual_s = [np.mean(span_s) for span_s in info.class_durations_s]
    gains = gain * np.append(np.interp(usual_s, *_GAINS), 1)
    some = lesson.rng.permutation(len(rows))[: _EXAMPLES_A_CLASS * len(names)]
    head = Head(
        logits,
        whitening,
        clip_ridge.solved().scaled(1 / limit),
        window_ridge.solved().scaled(gains),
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


@dataclass(frozen=True)
class _Lesson:
    """Makes the examples that a head learns from, and embeds them."""

    base: Model
    actions: ClipSet
    rng: np.random.Generator
    effort: float
    progress: Progress

    def versions(self, joints: Floats, duration_s: Floats) -> Floats:
        """Return (clips, versions, embedding): each clip as it is, then as others might do it."""
        clips, parts = len(joints), []
        versions = min(_MOST_VERSIONS, max(1, int(self.effort * _VERSIONS_IN_ALL) // clips))
        for version, strength in enumerate(np.linspace(*_STRENGTHS, versions).tolist()):
            for rows in map(list, batched(range(clips), _BATCH)):
                inputs = joints[rows], duration_s[rows]
                if version:
                    inputs = varied(*inputs, self.base.info.layout, self.rng, strength)
                parts.append(self.base.embed(*inputs))
                self.progress(version * clips + rows[-1] + 1, clips * versions, "embedding")
        return np.concatenate(parts).reshape(versions, clips, -1).swapaxes(0, 1)

    def improvised(self, joints: Floats, duration_s: Floats) -> Floats:
        rows, layout = self.rng.integers(len(joints), size=_IMPROVISED), self.base.info.layout
        gestures = improvised(joints[rows], layout, self.rng)
        return self.base.embed(*varied(gestures, duration_s[rows], layout, self.rng))

    def flattened(self, joints: Floats, duration_s: Floats) -> Floats:
        rows, layout = self.rng.integers(len(joints), size=_IMPROVISED), self.base.info.layout
        motions, differ = flattened(joints[rows], layout, self.rng)
        return self.base.embed(*varied(motions, duration_s[rows], layout, self.rng))[differ]

    def spliced(self, folds: Ints, held: Mask) -> list[MarkedScene]:
        """Return a scene for each fold. Few actions appear repeatedly, and of many only a part."""
        count, labels = len(folds), self.actions.require_labels()
        fewest, most = _SPLICED_ACTIONS
        chosen = np.tile(np.arange(count), -(-fewest // count))
        if count > most:
            weights = 1 / np.bincount(labels)[labels]
            chosen = self.rng.choice(count, most, replace=False, p=weights / weights.sum())
        return [
            spliced(self.actions, self.rng.permutation(own), held, self.rng)
            for own in (chosen[folds[chosen] == fold] for fold in np.unique(folds[chosen]))
        ]

    def teach_windows(
        self,
        ridge: Ridge,
        whitening: Whitening,
        real: list[MarkedScene],
        joined: list[MarkedScene],
        lengths_s: np.ndarray,
        folds: Ints,
        ongoing: Mask,
    ) -> tuple[Floats, Ints]:
        """Add windows to the regression. Return the features and actions of the whole ones."""
        labels, info, rng = self.actions.require_labels(), self.base.info, self.rng
        usual = int(self.effort * np.clip(_WINDOWS_AN_ACTION * len(labels), *_WINDOWS))
        total = max(usual, _WINDOWS_A_CLASS * len(ongoing))
        drawn = []
        for scenes in filter(None, (real, joined)):
            sizes = np.array([len(one.actions) + one.clip.duration_s / 10 for one in scenes])
            counts = rng.multinomial(total // (1 + bool(real)), sizes / sizes.sum())
            for scene, count in zip(scenes, counts.tolist(), strict=True):
                start_s, length_s = draw_windows(scene, count, lengths_s, ongoing[labels], rng)
                drawn.append(
                    (
                        windows_of(scene.clip, start_s, length_s, info.frames),
                        length_s.astype(np.float32),
                        window_targets(scene, start_s, length_s, labels, ongoing),
                        scene.nearest(start_s + length_s / 2),
                    )
                )
        joints, duration_s, targets, nearest = map(np.concatenate, zip(*drawn, strict=True))
        order, parts = rng.permutation(len(joints)), []
        batches = np.array_split(order, -(-len(order) // _BATCH))
        for rows, strength in zip(batches, np.linspace(*_STRENGTHS, len(batches)), strict=True):
            inputs = varied(
                joints[rows], duration_s[rows], info.layout, rng, float(strength), False
            )
            parts.append(whitening.features(self.base.embed(*inputs)))
            self.progress(len(parts), len(batches), "learning where actions start and end")
        features, targets, nearest = np.concatenate(parts), targets[order], nearest[order]
        ridge.add(features, targets, np.where(nearest < 0, -1, folds[nearest]))
        own = targets[np.arange(len(targets)), labels[nearest]]
        whole = own >= min(1, own.max())
        return features[whole], nearest[whole]


def _held_out(
    ridge: Ridge, features: Floats, labels: Ints, folds: Ints, tested: Mask
) -> tuple[Floats, dict[int, Affine]]:
    """Return each row's output for its own class, if possible without its fold; and those maps."""
    by_fold = dict(ridge.by_fold())
    outputs = ridge.solved()(features)
    for fold, linear in by_fold.items():
        rows = tested & (folds == fold)
        outputs[rows] = linear(features[rows])
    return outputs[np.arange(len(labels)), labels], by_fold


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
        class_durations_s=tuple(
            (float(np.clip(max(_BRISK_S, high / _TEMPO_RANGE), low - _BRISKER_S, low)), float(high))
            for low, high in spans_s
        ),
        ongoing=tuple(names[label] for label in np.flatnonzero(ongoing & events)),
        held=tuple(names[label] for label in np.flatnonzero(held & events)),
        loose_from_s=0.0,
        trained_on=tuple(actions.fingerprints()),
    )
