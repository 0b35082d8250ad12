"""The examples that a head learns from: altered clips, near misses, and windows of scenes."""

from dataclasses import dataclass
from itertools import batched

import numpy as np

from skelrec.base.arrays import Floats, Ints, Mask, Times
from skelrec.base.parallel import Progress
from skelrec.fitting.augment import flattened, improvised, varied
from skelrec.fitting.scenes import (
    MarkedScene,
    draw_windows,
    spliced,
    window_targets,
)
from skelrec.fitting.solver import Ridge
from skelrec.model.head import Whitening
from skelrec.model.model import Model
from skelrec.model.sample import windows_of
from skelrec.motion.clipset import ClipSet

_BATCH = 256
_VERSIONS_IN_ALL, _MOST_VERSIONS = 2400, 32
_WINDOWS = (10, 24, 340), (1500, 3600, 7000)  # by the number of actions
_WINDOWS_A_CLASS = 60
_SPLICED_ACTIONS = (60, 1200)
_IMPROVISED = 500
# The strongest versions stand for strangers, so that a model of one person's clips accepts others.
_STRENGTHS = (0.9, 2.4)


@dataclass(frozen=True)
class Lesson:
    """Makes the examples that a head learns from, and embeds them."""

    base: Model
    actions: ClipSet
    rng: np.random.Generator
    progress: Progress

    @property
    def effort(self) -> float:
        """The share of the usual number of examples. The papers' networks are far slower."""
        training = self.base.info.training
        while "fitted_clips" in training:
            training = training.get("base", {})
        return 1 / 3 if training.get("preset") == "paper" else 1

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
        chosen, rounds = np.arange(count), -(-fewest // count)
        if count > most:
            weights = 1 / np.bincount(labels)[labels]
            chosen = self.rng.choice(count, most, replace=False, p=weights / weights.sum())
        return [
            spliced(self.actions, self.rng.permuted([own] * rounds, axis=1).ravel(), held, self.rng)
            for own in (chosen[folds[chosen] == fold] for fold in np.unique(folds[chosen]))
        ]

    def teach_windows(
        self,
        ridge: Ridge,
        whitening: Whitening,
        real: list[MarkedScene],
        joined: list[MarkedScene],
        lengths_s: Times,
        folds: Ints,
        ongoing: Mask,
    ) -> tuple[Floats, Ints]:
        """Add windows to the regression. Return the features and actions of the whole ones."""
        labels, info, rng = self.actions.require_labels(), self.base.info, self.rng
        usual = int(self.effort * np.interp(len(labels), *_WINDOWS))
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
