"""Continuous scenes: one action, with what might come before and after it."""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from recipe.classes import BACKGROUND, CLASSES, LABELS, OTHER, PASSING
from recipe.editing import FPS, centred, heading, postures
from recipe.performer import PSEUDO_CLASSES, Performer
from recipe.recordings import Recorded
from recipe.scripts.chores import CHORES
from recipe.takes import NO_LABEL, Take, joined
from skelrec.base.arrays import Floats, Ints
from skelrec.base.files import atomic_write
from skelrec.motion.geometry import rotations

METRES = 0.001  # the unit of stored joints
STRETCHES = 8  # the most that a scene keeps
_OTHER_SHARE, _ANYTHING_SHARE, _CHORE_SHARE, _IMITATED_SHARE = 0.14, 0.04, 0.11, 0.13
_SHARES = np.array([kind.share for kind in CLASSES.values()])
_CONTEXT_FRAMES = 3 * FPS
_UPRIGHT = ("squat", "lunge", "bend", "jump", "run", "walk", "pull up", "forward kick", "side kick")
_UNSTAGED = ("walk", "run", "fall", "lie down")  # nobody faces a camera for these
_CHUNK = 250


@dataclass(frozen=True, eq=False)
class Scenes:
    """Scenes laid end to end.

    Attributes:
        joints: (all frames, 13, 3), in METRES.
        postures: (all frames,), each a place in POSTURES or NO_LABEL.
        lengths: (scenes,) in frames.
        stretches: (scenes, STRETCHES, 5), the fields of each Stretch, with its label as a place in
            LABELS. The scene's own action comes first, and spare rows have no length.
    """

    joints: NDArray[np.int16]
    postures: NDArray[np.int8]
    lengths: Ints
    stretches: Floats

    def save(self, path: Path) -> None:
        with atomic_write(path) as partial, partial.open("wb") as file:
            np.savez(file, **vars(self))

    @classmethod
    def load(cls, path: Path) -> "Scenes":
        with np.load(path) as arrays:
            return cls(**arrays)

    @classmethod
    def concatenated(cls, parts: list["Scenes"]) -> "Scenes":
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))


def draw_scenes(recorded: Recorded, count: int, seed: int, processes: int = 1) -> Scenes:
    """Return the same scenes for a seed, however many processes draw them."""
    jobs = [((seed, start), min(_CHUNK, count - start)) for start in range(0, count, _CHUNK)]
    if processes == 1:
        _remember(recorded)
        return Scenes.concatenated(list(map(_draw_chunk, jobs)))
    with ProcessPoolExecutor(processes, initializer=_remember, initargs=(recorded,)) as pool:
        return Scenes.concatenated(list(pool.map(_draw_chunk, jobs)))


_recorded: Recorded = {}  # a worker gets the recordings once, and not with every job


def _remember(recorded: Recorded) -> None:
    _recorded.clear()
    _recorded.update(recorded)


def _draw_chunk(job: tuple[tuple[int, int], int]) -> Scenes:
    seed, count = job
    performer = Performer(_recorded, np.random.default_rng(seed))
    return Scenes.concatenated([_packed(*_scene(performer), performer) for _ in range(count)])


def _any_take(performer: Performer) -> Take:
    draw, rng = performer.rng.random(), performer.rng
    if (draw := draw - _OTHER_SHARE) < 0:
        return performer.other()
    if (draw := draw - _ANYTHING_SHARE) < 0:
        return performer.anything()
    if (draw := draw - _CHORE_SHARE) < 0:
        return performer.pseudo_class(int(rng.integers(len(CHORES))))
    if draw < _IMITATED_SHARE:
        return performer.pseudo_class(int(rng.integers(len(CHORES), PSEUDO_CLASSES)))
    return performer.action(LABELS[rng.choice(len(_SHARES), p=_SHARES / _SHARES.sum())])


def _scene(performer: Performer) -> tuple[Take, int]:
    """Return a scene, and the place of its own action among the stretches."""
    take = _any_take(performer)
    before, after = (_context(performer, take, way) for way in (-1, 1))
    scene = joined([*reversed(before), take, *after])
    return scene, sum(len(part.stretches) for part in before)


def _context(performer: Performer, take: Take, way: int) -> list[Take]:
    """Return what leads up to a take (way -1) or follows it (way 1), the nearest first."""
    label, pose = take.stretches[0].label, take.motion[-1 if way > 0 else 0]
    posture = int(postures(pose[None])[0])
    ends_moving = label in ("walk", "run", "jump", "jumping jacks")
    if posture == 0 and performer.chance(CLASSES[label].on_the_move if label in CLASSES else 0.15):
        return [performer.steps(), performer.steps()]
    if ends_moving or (posture == 0 and performer.chance(0.25)):
        if label in ("walk", "run") and performer.chance(0.4):  # a turn, or a change of pace
            return [performer.action(label)]
        rest = performer.action("standing still").motion[: performer.frames(1, 3)]
        return [Take.whole(rest[:12], PASSING), Take.whole(rest[11:], "standing still")]

    is_restful = posture >= 0 and label not in ("push up", "pull up", OTHER)
    resting = BACKGROUND[posture] if is_restful else PASSING
    neighbour = None
    if posture == 0 and label != "pull up" and performer.chance(0.35):
        neighbour = _any_take(performer)
    elif posture == 1 and label in CLASSES and performer.chance(0.25):
        neighbour = performer.action("stand up" if way > 0 else "sit down")
    if neighbour:
        meets = neighbour.motion[0 if way > 0 else -1]
        heights = [one[0, 1] - one[:, 1].min() for one in (meets, pose)]
        if postures(meets[None])[0] == posture and abs(heights[0] - heights[1]) < 0.2:
            pause = performer.frames(1.2, 2.5) if posture else performer.frames(0, 1.2)
            return [performer.lingering(pose, pause, resting), neighbour]
    return [performer.lingering(pose, performer.frames(1.5, 3), resting)]


def _packed(scene: Take, own: int, performer: Performer) -> Scenes:
    action = scene.stretches[own]
    first, end = max(0, action.start - _CONTEXT_FRAMES), action.end + _CONTEXT_FRAMES
    motion = centred(scene.motion[first:end], action.start - first)
    lies = postures(motion[action.start - first][None])[0] == 2
    if lies or (action.label in _UNSTAGED and performer.chance(0.5)):
        motion = motion @ rotations(performer.rng.random(1, np.float32) * 2 * np.pi, 0, 2)[0]
    elif action.label in ("sit down", "stand up"):  # and they face the chair
        seated = action.end - 1 if action.label == "sit down" else action.start
        motion = motion @ rotations(-heading(motion[seated - first][None]), 0, 2)[0]
    near = sorted(
        scene.stretches, key=lambda one: abs(one.start + one.end - action.start - action.end)
    )
    kept = [one.shifted(-first) for one in near if one.end > first and one.start < end][:STRETCHES]
    posture = postures(motion)
    rows = np.zeros((STRETCHES, 5), np.float32)
    for row, one in zip(rows, kept, strict=False):
        row[:] = one.start, one.end, LABELS.index(one.label), one.cycle, one.pseudo_class
        during = posture[max(0, one.start) : one.end]
        if one.label in _UPRIGHT and len(during) and 0 in (during[0], during[-1]):
            during[:] = 0  # the bottom of a squat is not sitting
    if performer.chance(0.006):  # a file read with the wrong axis up shows no class
        motion, posture[:] = motion * np.array([-1, -1, 1], np.float32), NO_LABEL
        rows[0], rows[1:] = (0, len(motion), LABELS.index(OTHER), FPS, NO_LABEL), 0
    joints = (motion / METRES).round().clip(-32767, 32767).astype(np.int16)
    return Scenes(joints, posture.astype(np.int8), np.array([len(motion)]), rows[None])
