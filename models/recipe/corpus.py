"""Drawing training clips: recorded or synthetic motion, spliced into new combinations."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from recipe import improvised
from recipe.chores import CHORES, Chore
from recipe.classes import BACKGROUND, CLASSES, OTHER, UNLABELLED, Kind
from recipe.editing import (
    FPS,
    HIPS,
    SHOULDERS,
    WRISTS,
    active_span,
    busier_arm,
    centred,
    joined,
    looped,
    middle,
    mirrored,
    standardised,
    stretched,
    with_arms,
)
from recipe.recordings import Recorded
from skelrec.base.arrays import Floats, Ints
from skelrec.synthetic import ACTIONS, Script, perform

FRAMES = 64
NO_LABEL = -1
_OTHER_SHARE, _UNLABELLED_SHARE, _CHORE_SHARE = 0.38, 0.06, 0.17
_LEVEL = np.array([1, 0, 1], np.float32)


@dataclass(frozen=True, eq=False)
class Corpus:
    """`joints` (clips, FRAMES, 1, 13, 3); a label of len(CLASSES) means none of the classes.

    `labels` and `chores` are NO_LABEL where they do not apply.
    """

    joints: Floats
    duration_s: Floats
    labels: Ints
    chores: Ints


def draw_corpus(recorded: Recorded, size: int, rng: Generator) -> Corpus:
    shares = np.array([kind.share for kind in CLASSES.values()])
    chances = [*(shares / shares.sum() * (1 - _OTHER_SHARE)), _OTHER_SHARE]
    labels = rng.choice(len(chances), size, p=chances)
    labels[rng.random(size) < _UNLABELLED_SHARE] = NO_LABEL
    chores = np.where(
        rng.random(size) < _CHORE_SHARE, rng.integers(len(CHORES), size=size), NO_LABEL
    )
    numbers = {name: label for label, name in enumerate([*CLASSES, OTHER])}
    for number, chore in enumerate(CHORES):
        labels[chores == number] = numbers.get(chore.label, NO_LABEL)
    joints = np.empty((size, FRAMES, 1, 13, 3), np.float32)
    duration_s = np.empty(size, np.float32)
    for index, motion in enumerate(_Splicer(recorded, rng).draw(labels, chores)):
        joints[index, :, 0] = centred(stretched(motion, FRAMES))
        duration_s[index] = len(motion) / FPS
    return Corpus(joints, duration_s, labels, chores)


class _Splicer:
    def __init__(self, recorded: Recorded, rng: Generator) -> None:
        self.recorded, self.rng = recorded, rng

    def draw(self, labels: Ints, chores: Ints) -> Iterator[Floats]:
        names = list(CLASSES)
        for label, chore in zip(labels, chores, strict=True):
            if chore != NO_LABEL:
                yield self._chore(CHORES[chore])
            elif label == NO_LABEL:
                yield self._anything()
            else:
                yield self._action(names[label]) if label < len(names) else self._other()

    def _chance(self, share: float) -> bool:
        return self.rng.random() < share

    def _scripted(self, script: Script) -> Floats:
        return standardised(perform(script, self.rng, any_stance=True))

    def _plain(self, name: str) -> Floats:
        """One unspliced motion. A large source counts only a little more than a small one."""
        sources = self.recorded.get(name, [])
        kind = CLASSES.get(name, Kind())
        if kind.scripts and (not sources or self._chance(kind.scripted)):
            motion = self._scripted(ACTIONS[self.rng.choice(kind.scripts)])
        else:
            weights = np.array([len(source) for source in sources]) ** 0.25
            source = sources[self.rng.choice(len(sources), p=weights / weights.sum())]
            motion = source[self.rng.integers(len(source))]
            start, end = active_span(motion)
            keep = self.rng.random(2) ** 2  # of the waits before and after
            first, last = (start - 3) * (1 - keep[0]), end + 3 + (len(motion) - end) * keep[1]
            motion = motion[max(0, int(first)) : int(last)]
        return mirrored(motion) if self._chance(0.5) else motion

    def _host(self, frames: int) -> Floats:
        """A body for other arms: standing, sitting or, now and then, walking."""
        name = self.rng.choice([*BACKGROUND, "walk"], p=[0.58, 0.28, 0.14])
        motion = self._plain(name)
        return stretched(motion, frames) if name == "walk" else looped(motion, frames)

    def _steps(self) -> Floats:
        walk, frames = self._plain("walk"), int(self.rng.uniform(0.6, 1.6) * FPS)
        start = self.rng.integers(max(1, len(walk) - frames))
        walk = walk[start : start + frames]
        return self._with_calm_arms(walk) if self._chance(0.25) else walk

    def _with_calm_arms(self, motion: Floats) -> Floats:
        arms = self._scripted(improvised.calm_arms) if self._chance(0.6) else self._host(FPS)
        return with_arms(motion, stretched(arms, len(motion)))

    def _action(self, name: str) -> Floats:
        kind = CLASSES[name]
        motion = self._plain(name)
        if name in BACKGROUND:
            motion = looped(motion, int(self.rng.uniform(1, 6) * FPS))
        elif kind.carried_by.startswith("arm") and self._chance(0.35):
            motion = self._hands_already_up(motion)
            if kind.ongoing and self._chance(0.4):
                motion = looped(motion, int(len(motion) * self.rng.uniform(1, 3)))
        elif name == "run" and self._chance(0.3):  # on the spot, or on a treadmill
            motion = looped(motion - middle(motion, HIPS)[:, None] * _LEVEL, 2 * len(motion))
        if kind.carried_by.startswith("arm") and self._chance(0.45):
            sides = (busier_arm(motion),) if kind.carried_by == "arm" else (0, 1)
            motion = with_arms(self._host(len(motion)), motion, sides)
        elif kind.carried_by == "body" and self._chance(0.4):
            motion = self._with_calm_arms(motion)
        if name == "walk" and self._chance(0.25):  # a turn, or a change of pace
            motion = joined(motion[-3 * FPS :], self._steps())
        once = motion
        while (
            kind.repeats and len(motion) < 8 * FPS and self._chance(0.1 if motion is once else 0.6)
        ):
            motion = joined(motion, once)
        return self._on_the_move(motion, *kind.on_the_move)

    def _on_the_move(self, motion: Floats, before: float, after: float) -> Floats:
        if self._chance(before):
            motion = joined(self._steps(), motion)
        return joined(motion, self._steps()) if self._chance(after) else motion

    def _hands_already_up(self, motion: Floats) -> Floats:
        """Cut away the raising of the hands, their lowering, or both, as tight labelling does."""
        lift = (motion[:, WRISTS] - motion[:, SHOULDERS])[..., 1].max(axis=1)
        up = np.flatnonzero(lift >= lift.min() + self.rng.uniform(0.3, 0.65) * np.ptp(lift))
        start = up[0] if self._chance(0.85) else 0
        end = up[-1] + 1 if self._chance(0.7) else len(motion)
        return motion[start:end] if end - start >= FPS // 2 else motion

    def _anything(self) -> Floats:
        """Any recorded motion, or some use of the arms while walking or bending."""
        if self._chance(0.55):
            return self._plain(UNLABELLED)
        body = (
            self._on_the_move(self._plain("bend"), 0.5, 0.5)
            if self._chance(0.3)
            else self._plain("walk")
        )
        script = improvised.calm_arms if self._chance(0.4) else improvised.gesture
        arms = self._scripted(script) if self._chance(0.6) else self._plain(UNLABELLED)
        return with_arms(body, stretched(arms, len(body)), (0, 1) if self._chance(0.6) else (1,))

    def _chore(self, chore: Chore) -> Floats:
        motion = self._scripted(chore.script)
        if not self._chance(chore.walking):
            return self._on_the_move(motion, 0.3, 0.3)
        walk = self._plain("walk")[: int(self.rng.uniform(1.5, 4) * FPS)]
        return with_arms(walk, stretched(motion, len(walk)))

    def _other(self) -> Floats:
        draw = self.rng.random()
        if draw < 0.015:  # a file read with the wrong axis up
            upright = self._plain(self.rng.choice([name for name in CLASSES if name != "fall"]))
            return upright * np.array([-1, -1, 1], np.float32)
        if draw < 0.05:
            return self._scripted(improvised.lying)
        if draw < 0.11:  # two gestures at once, so that no sensor's noise marks the known classes
            names = [name for name, kind in CLASSES.items() if kind.carried_by == "arm"]
            body, donor = map(self._plain, self.rng.choice(names, 2, replace=False))
            donor = mirrored(donor) if busier_arm(donor) == busier_arm(body) else donor
            return with_arms(body, stretched(donor, len(body)), (busier_arm(donor),))
        motion = self._plain(OTHER) if draw < 0.45 else self._scripted(improvised.gesture)
        if draw >= 0.45 and self._chance(0.2):
            motion = self._hands_already_up(motion)
        arms_move = np.ptp(motion[:, WRISTS] - motion[:, SHOULDERS], axis=0).max() > 0.3
        if arms_move and self._chance(0.4):
            return with_arms(self._host(len(motion)), motion)
        return self._on_the_move(motion, 0.7, 0.5) if arms_move and self._chance(0.2) else motion
