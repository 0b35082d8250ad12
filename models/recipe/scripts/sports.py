"""Movements that lie near a class and are none: what the models must learn to decline."""

import numpy as np

from recipe.scripts.exercises import both_feet
from skelrec.synthetic.movements import Pose, both_arms
from skelrec.synthetic.puppet import Puppet


def _gripping(across: float, up: float, forward: float) -> Pose:
    """Both hands at one point, which is given from between the shoulders."""
    return {"right": (across - 0.16, up, forward), "left": (-across - 0.16, up, forward)}


def two_handed_swing(p: Puppet) -> None:
    """A bat's, which is level, or a club's, which passes the ground."""
    low, turn = p.between(0, 1), p.between(0.3, 1.2)
    back = _gripping(p.between(0.15, 0.35), p.between(-0.1, 0.25), p.between(0.1, 0.25))
    through = _gripping(0, -0.2 - 0.3 * low, 0.45 - 0.25 * low)
    p.rest(**both_feet((p.between(0.03, 0.25), 0, 0)), pelvis=(0, -p.between(0.01, 0.1), 0))
    if p.chance(0.6):
        p.rest(**through if low > 0.5 else back, lean=0.6 * low)
    p.move(p.between(0.5, 1), **back, twist=turn * 0.7, lean=0.4 * low)
    p.move(p.between(0.15, 0.4), **through, twist=-0.2 * turn, lean=0.5 * low)
    finish = _gripping(-p.between(0.15, 0.35), p.between(-0.15, 0.25), p.between(0.1, 0.25))
    p.move(p.between(0.2, 0.45), **finish, twist=-turn, lean=0, spin=-0.5 * turn)
    if p.chance(0.5):
        p.relax(p.between(0.6, 1))


def forehand(p: Puppet) -> None:
    turn, height = p.between(0.1, 1.2), p.between(-0.45, -0.1)
    p.rest(**both_feet((p.between(0, 0.25), 0, 0)), pelvis=(0, -p.between(0, 0.12), 0))
    back = {"right": (0.45, height, -0.15), "left": p.point((-0.2, 0.2), (-0.5, -0.1), (0.1, 0.4))}
    p.move(p.between(0.4, 0.9), **back, twist=turn)
    p.move(p.between(0.15, 0.35), right=(0.3, height, 0.4), twist=0)
    p.move(
        p.between(0.15, 0.4), right=p.point((-0.4, -0.2), (-0.15, 0.45), (0.15, 0.35)), twist=-turn
    )
    p.relax(p.between(0.5, 0.9))


def serve(p: Puppet) -> None:
    """Unlike a throw, the other hand goes up first, and the stroke reaches straight up."""
    p.rest(**_gripping(0, -0.4, 0.3), spin=p.between(0, 1.3), left_foot=(0.1, 0, 0.1))
    p.move(p.between(0.3, 0.6), left=(0, 0, 0.54), right=(0.3, -0.42, -0.1))
    tossed = {"left": (0, 0.52, 0.15), "right": (0.3, 0.15, -0.1), "right_elbow": (1, -0.4, 0)}
    p.move(p.between(0.4, 0.8), **tossed, pelvis=(0, -p.between(0, 0.2), 0), lean=-0.15, tilt=0.2)
    struck = {"right": (0.05, 0.54, 0.12), "left": (-0.05, -0.25, 0.2), "pelvis": (0, 0, 0)}
    p.move(p.between(0.25, 0.45), **struck, spin=0, tilt=-0.25, travel=(0, p.between(0, 0.2), 0.15))
    through = {"right": (-0.2, -0.42, 0.25), "right_foot": (0, p.between(0, 0.4), -0.35)}
    p.move(p.between(0.25, 0.45), **through, lean=p.between(0.1, 0.8), tilt=0, travel=(0, 0, 0.4))


def bowl(p: Puppet) -> None:
    low, run_up = p.between(0.1, 0.35), p.between(0, 1.5) * p.chance(0.5)
    p.rest(**_gripping(0.05, -0.3, 0.25) if p.chance(0.6) else {})
    feet: Pose = {"right_foot": (0, 0, 0.2), "left_foot": (0, 0.05, -0.2)}
    p.move(
        p.between(0.4, 0.7), right=(0.05, -0.54, 0.1), lean=0.3, **feet, travel=(0, 0, run_up / 3)
    )
    back = {"right": (0.05, p.between(-0.35, 0.2), -0.48), "left": (0.35, -0.3, 0.2)}
    p.move(
        p.between(0.3, 0.6),
        **back,
        lean=p.between(0.4, 1),
        **both_feet((0, 0, 0)),
        travel=(0, 0, run_up * 0.7),
    )
    feet = {"left_foot": (0, 0, 0.3), "right_foot": (-p.between(0, 0.4), 0.05, -0.5)}
    p.move(
        p.between(0.3, 0.5),
        right=(0, -0.54, 0.1),
        **feet,
        pelvis=(0, -low, 0),
        travel=(0, 0, run_up + 0.2),
    )
    p.move(p.between(0.25, 0.5), right=p.point((-0.1, 0.1), (-0.2, 0.4), (0.35, 0.5)), lean=0.35)
    if p.chance(0.6):
        p.relax(p.between(0.6, 1), travel=(0, 0, run_up))


def shoot(p: Puppet) -> None:
    """A basketball, with both hands up."""
    dip = (0, -p.between(0, 0.18), 0)
    p.move(p.between(0.4, 0.8), **_gripping(0.03, p.between(-0.25, 0), 0.25), pelvis=dip)
    p.move(p.between(0.25, 0.6), **both_arms((-0.08, p.between(0.1, 0.3), 0.2), (0.4, -0.6, 1)))
    guide = p.point((-0.08, 0.05), (0.15, 0.45), (0.2, 0.3))
    p.move(p.between(0.2, 0.35), right=(-0.05, 0.45, 0.3), left=guide, pelvis=(0, 0, 0))
    p.relax(p.between(0.6, 1))


def shove(p: Puppet) -> None:
    """Both hands push away from the chest, or pull towards it."""
    near = p.point((-0.05, 0.1), (-0.2, 0.05), (0.12, 0.25))
    for wrist in (near, near * (1, 1, 0) + (0, 0, 0.53), near)[p.count(0, 1) : p.count(2, 3)]:
        p.move(p.between(0.3, 0.8), **both_arms(wrist))
    p.relax(p.between(0.5, 0.9))


def cross_arms(p: Puppet) -> None:
    wrist = p.point((-0.36, -0.19), (-0.28, 0.08), (0.12, 0.28))
    p.move(p.between(0.5, 1), **both_arms(wrist, (0.4, -1, 0.4)))
    p.move(p.between(0.2, 1.5))
    p.relax(p.between(0.5, 1))


def strum(p: Puppet) -> None:
    hand, stroke = p.point((-0.15, 0), (-0.4, -0.28), (0.15, 0.25)), p.between(0.02, 0.08)
    p.rest(
        right=hand, right_elbow=(1, -0.2, 0), left=p.point((0.1, 0.3), (-0.3, -0.05), (0.2, 0.3))
    )
    beat = p.between(0.12, 0.3)
    for index in range(p.count(6, 14)):
        p.move(beat, right=hand + np.array([0, stroke * (-1) ** index, 0]))


def lift_overhead(p: Puppet) -> None:
    """A bar goes from the floor to the shoulders, and then over the head."""
    width = p.between(0.05, 0.25)
    p.rest(**both_arms((width, -0.52, 0.05)), pelvis=(0, -0.4, -0.2), lean=0.95)
    p.move(p.between(0.6, 1.1), pelvis=(0, 0, 0), lean=0)
    racked = both_arms((width, 0.02, 0.12), (0.3, -0.6, 1))
    p.move(p.between(0.3, 0.5), **racked, pelvis=(0, -p.between(0.1, 0.6), -0.1), lean=0.2)
    p.move(p.between(0.7, 1.5), pelvis=(0, 0, 0), lean=0)
    p.move(p.between(0.3, 2))
    p.move(
        p.between(0.3, 0.6),
        **both_arms((width, 0.5, 0)),
        left_foot=(0, 0, 0.3),
        pelvis=(0, -0.1, 0),
    )
    p.move(p.between(0.6, 1.5), left_foot=(0, 0, 0), pelvis=(0, 0, 0))


SPORTS = (
    two_handed_swing,
    two_handed_swing,
    forehand,
    serve,
    bowl,
    shoot,
    shove,
    cross_arms,
    strum,
    lift_overhead,
)
