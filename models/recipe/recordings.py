"""The recorded motion that the shipped models learn from: KARD, UI-PRMD and CMU."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.random import Generator

from recipe.classes import OTHER
from recipe.cmu import Labelled, labelled_stretches
from recipe.editing import FPS, HIPS, LAYOUT, active_span, middle, motion_of
from skelrec.base.arrays import Floats, load_npz
from skelrec.motion.clipset import ClipSet

Recorded = dict[str, list[list[Floats]]]
"""For each class, a list of motions from each source that has any."""

_EXERCISES = {
    "deep squat": "squat",
    "inline lunge": "lunge",
    "side lunge": "lunge",
    "straight leg raise": "forward kick",
    "shoulder abduction": "arm raise",
    "shoulder scaption": "arm raise",
    "shoulder extension": OTHER,
    "hurdle step": OTHER,
}


def load_recordings(kard: ClipSet, data: Path, rng: Generator) -> Recorded:
    recorded: Recorded = defaultdict(list)
    for source in (_kard(kard), _ui_prmd(data / "ui_prmd.npz"), _cmu(data / "cmu.npz", rng)):
        motions = defaultdict(list)
        for label, motion in source:
            motions[label].append(motion)
        for label, found in motions.items():
            recorded[label].append(found)
    return dict(recorded)


def _motions(clips: ClipSet) -> Iterator[Floats]:
    clips = clips.mapped(LAYOUT)
    return (motion_of(clips.clip(index)) for index in range(len(clips)))


def _kard(clips: ClipSet) -> Iterator[Labelled]:
    for label, motion in zip(clips.require_labels(), _motions(clips), strict=True):
        name = clips.class_names[label]
        if np.isnan(motion).any():
            continue
        yield name, motion
        if (start := active_span(motion)[0]) >= 0.7 * FPS:  # the wait before the action
            yield "sitting still" if name == "stand up" else "standing still", motion[: start - 5]


def _ui_prmd(path: Path) -> Iterator[Labelled]:
    clips = ClipSet.load(path)
    for label, motion in zip(clips.require_labels(), _motions(clips), strict=True):
        name = clips.class_names[label]
        if name == "sit to stand":  # each repetition sits down and then stands up
            lowest = int(middle(motion, HIPS)[:, 1].argmin())
            if FPS // 2 < lowest < len(motion) - FPS // 2:
                yield from (("sit down", motion[:lowest]), ("stand up", motion[lowest:]))
        elif name in _EXERCISES:
            yield _EXERCISES[name], motion


def _cmu(path: Path, rng: Generator) -> Iterator[Labelled]:
    descriptions = load_npz(path)["description"]
    for description, take in zip(descriptions, _motions(ClipSet.load(path)), strict=True):
        if len(take) > FPS // 2 and np.isfinite(take).all():
            yield from labelled_stretches(str(description), take, rng)
