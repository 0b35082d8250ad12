"""Everyday actions that are no class of their own, but whose differences `fit` should see."""

from functools import partial
from typing import NamedTuple

from recipe.classes import OTHER, UNLABELLED
from recipe.scripts.sports import SPORTS
from skelrec.base.arrays import Times
from skelrec.synthetic import Script, gestures, movements
from skelrec.synthetic.movements import Pose, both_arms
from skelrec.synthetic.puppet import Puppet


class Chore(NamedTuple):
    """`walking` is the chance that its arms are put on a walking body."""

    script: Script
    label: str
    walking: float


def _held(p: Puppet) -> Times:
    return p.point((-0.1, 0.12), (-0.45, -0.1), (0.15, 0.38))


def hold(p: Puppet, both: bool) -> None:
    wrist = _held(p)
    p.rest(**both_arms(wrist) if both else {"right": wrist})
    p.move(2, twist=p.between(-0.1, 0.1))


def let_go(p: Puppet) -> None:
    """Reach down or aside to leave something."""
    start = _held(p) if p.chance(0.6) else p.point((0, 0.1), (-0.54, -0.45), (0.05, 0.2))
    hanging = p.point((0, 0.1), (-0.56, -0.5), (0, 0.1))
    p.rest(right=start)
    p.move(p.between(0.1, 0.8))
    place = p.point((0, 0.35), (-0.52, -0.3), (0.08, 0.35))
    p.move(p.between(0.4, 0.8), right=place, lean=p.between(0, 0.5), tilt=p.between(0, 0.25))
    p.move(p.between(0, 0.4))
    p.relax(p.between(0.4, 0.8), right=hanging)
    p.move(p.between(0.1, 0.8))


def reach_up(p: Puppet, both: bool) -> None:
    shelf, held = p.point((-0.1, 0.15), (0.1, 0.5), (0.2, 0.45)), _held(p)
    for wrist in (shelf, shelf, held):
        p.move(p.between(0.3, 1), **both_arms(wrist) if both else {"right": wrist})


def dress(p: Puppet, off: bool) -> None:
    """A jacket: held up, one sleeve, the other, and the front; or the same backwards."""

    def sleeve() -> Times:
        return p.point((0.1, 0.5), (-0.45, 0.4), (-0.3, 0.25))

    def collar() -> Times:
        return p.point((-0.25, 0.05), (-0.15, 0.2), (0.08, 0.25))

    front = p.point((-0.14, -0.05), (-0.4, -0.1), (0.12, 0.25))
    poses: list[Pose] = [
        both_arms(_held(p)),
        {"right": sleeve(), "left": collar()},
        {"right": collar(), "left": p.point((0, 0.2), (-0.45, -0.1), (-0.3, 0))},
        {"right": collar() if p.chance(0.5) else sleeve(), "left": sleeve()},
        both_arms(collar(), (1, -0.5, 0)),
        both_arms(front),
    ]
    if off:
        poses.reverse()
    else:
        p.rest(**poses[0])
    for pose in poses:
        p.move(p.between(0.4, 1.4), twist=p.between(-0.5, 0.5), tilt=p.between(-0.12, 0.12), **pose)
    if not off and p.chance(0.6):
        p.move(0.7, **both_arms((0.05, -0.54, 0.06)))


def touch(p: Puppet, place: tuple[tuple[float, float], ...], both: bool = False) -> None:
    for _ in range(p.count(2, 5)):
        wrist = p.point(*place)
        p.move(p.between(0.3, 0.8), **both_arms(wrist) if both else {"right": wrist})
    p.relax(p.between(0.5, 0.9))


_CROWN, _LAP = ((-0.15, 0), (0.2, 0.36), (0, 0.15)), ((-0.15, 0), (-0.35, -0.15), (0.2, 0.35))
CHORES = (
    *(Chore(partial(movements.bend, hands=hands), "bend", 0) for hands in (0, 1, 2)),
    *(Chore(partial(hold, both=both), UNLABELLED, 0.8) for both in (False, True)),
    *(Chore(partial(reach_up, both=both), UNLABELLED, 0.1) for both in (False, True)),
    *(Chore(partial(dress, off=off), OTHER, 0.1) for off in (False, True)),
    *(Chore(script, OTHER, 0) for script in SPORTS[1:-2]),
    Chore(movements.stand, UNLABELLED, 0.8),
    Chore(let_go, UNLABELLED, 0.5),
    Chore(gestures.throw, "high throw", 0.2),
    Chore(partial(touch, place=_CROWN), UNLABELLED, 0.1),
    Chore(partial(touch, place=_LAP, both=True), UNLABELLED, 0.2),
)
