"""Drawing one marked performance: recorded or synthetic motion, spliced into new combinations."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from recipe.classes import BACKGROUND, CLASSES, OTHER, UNLABELLED
from recipe.editing import (
    ANKLES,
    FPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    busier_arm,
    centred,
    closed,
    looped,
    mirrored,
    on_the_spot,
    postures,
    standardised,
    stretched,
    with_arms,
)
from recipe.recordings import IDLING, Recorded
from recipe.scripts import everyday, exercises, floor, improvised
from recipe.scripts.chores import CHORES
from recipe.scripts.sports import SPORTS
from recipe.spans import active_span, span_of
from recipe.takes import Stretch, Take, joined
from skelrec.base.arrays import Floats
from skelrec.synthetic import Script, perform

IMITATED = 600  # random gestures that are performed again and again, each as a class of its own
PSEUDO_CLASSES = len(CHORES) + IMITATED
_IMPROVISED = (
    improvised.gesture,
    improvised.gesture,
    improvised.flick,
    improvised.flick,
    improvised.whole_body,
)
_ON_THE_FLOOR = (floor.stir, floor.plank, floor.get_down, floor.get_down)
_ONE_CYCLE = ("squat", "lunge", "arm raise", "push up")  # a recording of these is one repetition
_LONGEST_SET_S = 12


class Performer:
    def __init__(self, recorded: Recorded, rng: Generator) -> None:
        self.recorded, self.rng = recorded, rng

    def chance(self, share: float) -> bool:
        return self.rng.random() < share

    def pick[T](self, items: Sequence[T]) -> T:
        return items[int(self.rng.integers(len(items)))]

    def frames(self, shortest_s: float, longest_s: float) -> int:
        return max(2, int(self.rng.uniform(shortest_s, longest_s) * FPS))

    def action(self, name: str) -> Take:
        """Return a performance of a class, on either side of the body."""
        if name in BACKGROUND:
            return Take.whole(self._resting(name, self.frames(3, 8)), name)
        kind = CLASSES[name]
        script = self._script_for(name)
        motion = self._scripted(script) if script else self._recording(name)
        if name == "stand up" and script is everyday.sit_down:
            motion = motion[::-1]
        if script in kind.repetitions or (name in _ONE_CYCLE and self.chance(kind.repeats)):
            take = self._set(motion if script else motion[slice(*active_span(motion))], name)
        else:
            take = self._marked(motion, name)
            if not kind.cycle_s and self.chance(kind.repeats):
                take = joined([take] * int(self.rng.integers(2, 4)))
        motion = take.motion
        if name in ("walk", "run") and self.chance(0.15):  # on a treadmill
            motion = on_the_spot(motion)
        if kind.shown_by.startswith("arm") and script is not everyday.pitch and self.chance(0.45):
            sides = (busier_arm(motion),) if kind.shown_by == "arm" else (0, 1)
            motion = with_arms(self._host(len(motion)), motion, sides)
        elif kind.any_arms and self.chance(0.22 if name == "walk" else 0.35):
            motion = self._with_calm_arms(motion)
        return self._either_side(Take(motion, take.stretches))

    def steps(self) -> Take:
        walk, frames = self.action("walk"), self.frames(0.7, 2.5)
        motion = walk.motion[walk.stretches[0].start : walk.stretches[0].end]
        return Take.whole(self._part(motion, frames), "walk", CLASSES["walk"].cycle_s * FPS)

    def lingering(self, pose: Floats, frames: int, label: str) -> Take:
        """Return a pose held as a living person holds it, with a real idler's sway."""
        return Take.whole(self._swaying(np.repeat(pose[None], frames, axis=0), 0.6), label)

    def other(self) -> Take:
        """Return motion that is none of the classes."""
        draw = self.rng.random()
        if draw < 0.42:
            motion = self._recording(OTHER)
        elif draw < 0.62:
            motion = self._scripted(self.pick(SPORTS))
        elif draw < 0.67:
            motion = self._scripted(partial(exercises.press, lying=self.chance(0.6)))
            return self._set(motion, OTHER)
        elif draw < 0.79:
            motion = self._scripted(self.pick(_ON_THE_FLOOR))
            motion = motion[::-1] if self.chance(0.3) else motion
        elif draw < 0.84:  # two gestures at once, so that no sensor's noise marks the classes
            names = [name for name, kind in CLASSES.items() if kind.shown_by == "arm"]
            body, donor = (self.action(self.pick(names)).motion for _ in range(2))
            donor = mirrored(donor) if busier_arm(donor) == busier_arm(body) else donor
            motion = with_arms(body, stretched(donor, len(body)), (busier_arm(donor),))
        else:
            motion = self._scripted(self.pick(_IMPROVISED))
        return self._either_side(self._marked(self._on_any_body(motion, 0.3), OTHER))

    def anything(self) -> Take:
        """Return any recorded motion, or some use of the arms while walking."""
        if self.chance(0.7):
            return self._either_side(Take.whole(self._recording(UNLABELLED), UNLABELLED))
        body, arms = self.action("walk").motion, self._scripted(improvised.gesture)
        return Take.whole(with_arms(body, stretched(arms, len(body))), UNLABELLED)

    def pseudo_class(self, number: int) -> Take:
        """Return one of the classes that are never shipped, but teach what `fit` must see."""
        if number < len(CHORES):
            chore = CHORES[number]
            motion, label = self._scripted(chore.script), chore.label
            take = self._marked(motion, label)
            if self.chance(chore.walking):
                walk = self._part(self.action("walk").motion, self.frames(1.5, 4))
                take = Take.whole(with_arms(walk, stretched(motion, len(walk))), label)
            take = self._either_side(take)
        else:
            puppet = improvised.Imitator(number, self.rng)
            script = _IMPROVISED[number % len(_IMPROVISED)]
            script(puppet)
            motion = self._swaying(standardised(puppet.perform()), 0.3)
            motion = motion if script is improvised.whole_body else self._on_any_body(motion, 0.6)
            take = self._marked(mirrored(motion) if number % 3 == 0 else motion, OTHER)
        return Take(take.motion, (take.stretches[0]._replace(pseudo_class=number),))

    def _script_for(self, name: str) -> Script | None:
        kind = CLASSES[name]
        scripts = kind.scripts + kind.repetitions
        if scripts and (name not in self.recorded or self.chance(kind.scripted)):
            return self.pick(scripts)
        return None

    def _scripted(self, script: Script) -> Floats:
        return self._swaying(standardised(perform(script, self.rng, any_stance=True)), 0.25)

    def _recording(self, name: str) -> Floats:
        """A large source counts only a little more than a small one."""
        sources = self.recorded[name]
        weights = np.array([len(source) for source in sources]) ** 0.35
        return self.pick(sources[self.rng.choice(len(sources), p=weights / weights.sum())])

    def _part(self, motion: Floats, frames: int) -> Floats:
        start = self.rng.integers(max(1, len(motion) - frames))
        return motion[start : start + frames]

    def _idling(self, frames: int) -> Floats:
        return centred(looped(self._part(self._recording(IDLING), frames), frames))

    def _swaying(self, motion: Floats, most: float) -> Floats:
        idler = self._idling(len(motion))
        sway = np.tanh((idler - idler[0]) / 0.12) * np.float32(0.12 * most * self.rng.random())
        return motion + sway

    def _either_side(self, take: Take) -> Take:
        return take.mirrored() if self.chance(0.5) else take

    def _marked(self, motion: Floats, label: str) -> Take:
        start, end = span_of(label, motion)
        cycle_s = CLASSES[label].cycle_s if label in CLASSES else 0
        cycle = end - start if label in _ONE_CYCLE else min(cycle_s * FPS, end - start)
        if label.endswith(("wave", "clap")) and self.chance(0.3):  # it goes on for longer
            more = looped(motion[start:end], 3 * (end - start))
            motion, end = np.concatenate([motion[:start], more, motion[end:]]), start + len(more)
        return Take(motion, (Stretch(start, end, label, cycle),))

    def _set(self, once: Floats, label: str) -> Take:
        """Repeat one repetition, each time at its own pace and depth, perhaps with pauses."""
        once, rng = closed(once), self.rng
        count = 1 if self.chance(0.2) else int(rng.integers(2, 11))
        count = max(count, int(np.ceil(0.9 * FPS / len(once))) if label == "jump" else 1)
        count = min(count, max(2, _LONGEST_SET_S * FPS // len(once)))
        pause_s = rng.random() ** 2 * min(1.2, 0.5 * len(once) / FPS) * self.chance(0.6)
        parts = []
        for index in range(count):
            deeper = once[0] + (once - once[0]) * np.float32(rng.uniform(0.88, 1.03))
            parts.append(stretched(deeper, round(len(once) * rng.uniform(0.88, 1.15))))
            if index < count - 1:
                parts.append(np.repeat(once[:1], int(pause_s * FPS * rng.uniform(0.5, 1.5)), 0))
        motion = self._swaying(np.concatenate(parts), 0.3)
        return Take.whole(motion, label, len(once) + 0.5 * pause_s * FPS * (count > 1))

    def _resting(self, name: str, frames: int) -> Floats:
        """Standing, sitting or lying, often with a real idler's fidgets."""
        if name == "standing still" and self.chance(0.65):
            motion = self._idling(frames)
        else:
            script = self._script_for(name)
            motion = looped(self._scripted(script) if script else self._recording(name), frames)
            if name == "sitting still" and self.chance(0.4):
                motion = with_arms(motion, self._idling(frames))
            elif name != "lying still" and self.chance(0.25):
                motion = self._with_calm_arms(motion)
        return mirrored(motion) if self.chance(0.5) else motion

    def _host(self, frames: int) -> Floats:
        """A body for other arms: standing, sitting or, now and then, walking."""
        draw = self.rng.random()
        if draw < 0.1 and len(walk := self.action("walk").motion) > 0.7 * frames:
            return stretched(walk[:frames], frames)
        body = self._resting(BACKGROUND[draw > 0.7], frames)
        return (
            self._with_calm_arms(body) if np.ptp(body[:, WRISTS, 1], axis=0).max() > 0.2 else body
        )

    def _with_calm_arms(self, motion: Floats) -> Floats:
        arms = self._scripted(improvised.calm_arms)
        if self.chance(0.4):
            arms = self._swaying(np.repeat(self._idling(2), 8, axis=0), 0.3)
        return with_arms(motion, stretched(arms, len(motion)))

    def _on_any_body(self, motion: Floats, chance: float) -> Floats:
        """Move a gesture of someone who stands still to another body."""
        arms = np.ptp(motion[:, WRISTS] - motion[:, SHOULDERS], axis=0).max(axis=1)
        legs = np.ptp(motion[:, KNEES + ANKLES], axis=0).max()
        if (
            arms.max() > 0.15
            and legs < 0.25
            and postures(motion[:1])[0] == 0
            and self.chance(chance)
        ):
            sides = tuple(np.flatnonzero(arms > 0.35 * arms.max()).tolist())
            return with_arms(self._host(len(motion)), motion, sides)
        return motion
