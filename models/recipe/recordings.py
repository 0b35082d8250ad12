"""The recorded motion that the shipped models learn from, sorted by class."""

import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from recipe.classes import OTHER, UNLABELLED
from recipe.editing import FPS, HIPS, LAYOUT, middle, motion_of
from recipe.mocap import Labelled, labelled_stretches
from recipe.spans import active_span
from skelrec.base.arrays import Floats, load_npz
from skelrec.motion.clipset import ClipSet

Recorded = dict[str, list[list[Floats]]]
"""For each class, a list of motions from each source that has any."""

IDLING = "idling"  # long takes of people who stand and wait
HELD_OUT_IDLERS = (4, 10, 14)  # the people on whom the accuracy benchmark counts false events

_UI_PRMD = {
    "deep squat": "squat",
    "inline lunge": "lunge",
    "side lunge": "lunge",
    "straight leg raise": "forward kick",
    "shoulder abduction": "arm raise",
    "shoulder scaption": "arm raise",
    "shoulder extension": OTHER,
    "shoulder rotation": OTHER,
    "hurdle step": OTHER,
}
_CMU_EXERCISES = {"JumpJack": "jumping jacks", "Jog": "run", "Box": "punch"} | dict.fromkeys(
    ("KneeRaise", "ArmCircle", "Twist", "SideReach", "SideBend"), OTHER
)
_ANIMATIONS = {
    "death01": "fall",
    "punch (cross|jab)|fighting .* jab": "punch",
    "pushup": "push up",
    "sitting enter": "sit down",
    "sitting exit": "stand up",
    "sitting idle|driving|meditate": "sitting still",
    "sleeping": "lying still",
    "bow": "bend",
    "greeting": "high arm wave",
    "throw object": "high throw",
    "crawl|dance|swim|sword attack|fixing|backflip|reject|victory|crouch|roll|talking": OTHER,
}


def load_recordings(kard: ClipSet, data: Path, rng: Generator) -> Recorded:
    recorded: Recorded = defaultdict(list)
    for source in (
        _kard(kard),
        _ui_prmd(data / "ui_prmd.npz"),
        _described(data / "cmu.npz", rng),
        _described(data / "accad.npz", rng),
        _cmu_exercises(data / "cmu_exercises.npz"),
        _animations(data / "animations.npz"),
        _idlers(data / "reactidle.npz"),
    ):
        motions = defaultdict(list)
        for label, motion in source:
            if len(motion) > FPS // 2:
                motions[label].append(motion)
        for label, found in motions.items():
            recorded[label].append(found)
    return dict(recorded)


def _motions(clips: ClipSet) -> Iterator[tuple[int, Floats]]:
    """Yield each clip's index and motion, but for those with a joint missing."""
    clips = clips.mapped(LAYOUT)
    for index in range(len(clips)):
        clip = clips.clip(index)
        if len(clip.time_s) > 3 and np.isfinite(clip.joints).all():
            yield index, motion_of(clip)


def _named(clips: ClipSet) -> Iterator[Labelled]:
    labels = clips.require_labels()
    return ((clips.class_names[labels[index]], motion) for index, motion in _motions(clips))


def _kard(clips: ClipSet) -> Iterator[Labelled]:
    for name, motion in _named(clips):
        yield name, motion
        if (start := active_span(motion)[0]) >= 0.7 * FPS:  # the wait before the action
            yield "sitting still" if name == "stand up" else "standing still", motion[: start - 5]


def _ui_prmd(path: Path) -> Iterator[Labelled]:
    for name, motion in _named(ClipSet.load(path)):
        if name == "sit to stand":  # each repetition sits down and then stands up
            lowest = int(middle(motion, HIPS)[:, 1].argmin())
            if FPS // 2 < lowest < len(motion) - FPS // 2:
                yield from (("sit down", motion[:lowest]), ("stand up", motion[lowest:]))
        else:
            yield _UI_PRMD[name], motion


def _described(path: Path, rng: Generator) -> Iterator[Labelled]:
    descriptions = load_npz(path)["description"]
    for index, take in _motions(ClipSet.load(path)):
        if len(take) > FPS // 2:
            yield from labelled_stretches(str(descriptions[index]), take, rng)


def _cmu_exercises(path: Path) -> Iterator[Labelled]:
    for name, motion in _named(ClipSet.load(path).cut()):
        yield _CMU_EXERCISES.get(name, UNLABELLED), motion[: 6 * FPS]


def _animations(path: Path) -> Iterator[Labelled]:
    descriptions = load_npz(path)["description"]
    for index, motion in _motions(ClipSet.load(path)):
        for pattern, label in _ANIMATIONS.items():
            if re.search(pattern, str(descriptions[index])):
                yield label, motion


def _idlers(path: Path) -> Iterator[Labelled]:
    clips = ClipSet.load(path)
    assert clips.subjects is not None
    learned = clips.select(np.flatnonzero(~np.isin(clips.subjects, HELD_OUT_IDLERS)))
    return ((IDLING, motion) for _, motion in _motions(learned))
