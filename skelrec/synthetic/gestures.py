"""Actions of the arms, each a little different every time. The right hand leads."""

import numpy as np

from skelrec.base.arrays import Times
from skelrec.synthetic.puppet import FOREARM, UPPER_ARM, Puppet, unit

MIDLINE = -0.18  # seen from a shoulder


def wave(p: Puppet, both: bool = False) -> None:
    elbow = UPPER_ARM * unit(p.point((0.15, 1), (-0.7 if both else -1.1, 0.9), (0.05, 0.8)))
    middle, swing, beat = p.between(-0.4, 0.3), p.between(0.13, 0.7), p.between(0.15, 0.45)
    sway = p.between(0, 0.9) if p.chance(0.5) else 0  # the upper arm joins in
    forward, phase = p.between(0, 0.5), p.either_sign()
    parallel = p.chance(0.25)

    def arm(side: str, sign: int) -> dict[str, Times]:
        angle = middle + sign * swing * p.between(0.8, 1.2)
        upper = UPPER_ARM * unit(elbow + np.array([0.2, -0.08, 0]) * sign * sway * swing)
        wrist = upper + FOREARM * unit([np.sin(angle), np.cos(angle), forward])
        return {side: wrist, f"{side}_elbow": upper}

    for stroke in range(p.count(3, 10)):
        phase = -phase
        pose = arm("right", phase) | (arm("left", -phase if parallel else phase) if both else {})
        p.move(beat if stroke else p.between(0.4, 0.8), **pose)
    p.relax(p.between(0.4, 0.9))


def wide_wave(p: Puppet, both: bool = False) -> None:
    """With the whole arm, from the side to over the head."""
    low, high, beat = p.between(1.3, 2.5), p.between(3, 3.7), p.between(0.15, 0.35)
    forward, sides = p.between(0.05, 0.6), ("right", "left") if both else ("right",)
    middle = (low + high) / 2
    for index, angle in enumerate([low, *[middle, high, middle, low] * p.count(2, 5)]):
        reach = 0.55 if angle < high else p.between(0.36, 0.52)
        pose = dict.fromkeys(sides, reach * unit([np.sin(angle), -np.cos(angle), forward]))
        pose |= {f"{side}_elbow": np.array([1, -0.3, 0.1]) for side in sides}
        p.move(beat if index else p.between(0.4, 0.8), **pose)
    p.relax(p.between(0.4, 0.9))


def sweep(p: Puppet) -> None:
    height, reach, beat = p.between(-0.15, 0.1), p.between(0.36, 0.54), p.between(0.2, 0.45)
    angles = [p.between(-1.1, -0.35), p.between(0.4, 1.3)][:: 1 if p.chance(0.7) else -1]
    for stroke in range(p.count(2, 6)):
        for angle in (np.mean(angles), angles[stroke % 2])[0 if stroke else 1 :]:
            wrist = (reach * np.sin(angle), height + p.between(-0.03, 0.03), reach * np.cos(angle))
            p.move(beat if stroke else p.between(0.4, 0.8), right=wrist, twist=angle * 0.12)
    p.relax(p.between(0.5, 0.9))


def clap(p: Puppet) -> None:
    closed = p.point((MIDLINE + 0.03, MIDLINE + 0.1), (-0.3, 0.1), (0.2, 0.42))
    gap = p.between(0.04, 0.16) if p.chance(0.65) else p.between(0.15, 0.4)
    apart = closed + np.array([gap, p.between(-0.03, 0.03), -gap * p.between(0, 0.4)])
    beat, skew = p.between(0.1, 0.22) + gap * 0.5, p.point((-0.03, 0.03), (-0.03, 0.03), (0, 0))
    p.move(p.between(0.3, 0.7), right=apart, left=apart)
    for _ in range(p.count(1 if gap > 0.15 else 2, 7)):
        p.move(beat, right=closed + skew, left=closed - skew)
        p.move(beat, right=apart + skew, left=apart - skew)
    p.relax(p.between(0.4, 0.8))


def throw(p: Puppet) -> None:
    effort = p.between(0, 1) ** 1.5
    step = {f"{'left' if p.chance(0.7) else 'right'}_foot": (0, 0, effort * p.between(0, 0.5))}
    aim = {"left": p.point((-0.1, 0.2), (-0.35, 0.1), (0.2, 0.45))} if p.chance(effort) else {}
    if p.chance(0.4):  # the ball is already in one hand, or in both
        held = p.point((-0.12, 0.1), (-0.35, -0.05), (0.2, 0.3))
        p.rest(**dict.fromkeys(("right", "left")[: p.count(1, 2)], held))
    p.move(
        p.between(0.4, 0.9),
        right=p.point((0, 0.28), (-0.03, 0.4), (-0.1 - 0.2 * effort, 0.15)),
        right_elbow=p.point((0.2, 1), (-0.7, 0.2), (0.1, 1)),
        twist=effort * p.between(0.2, 1),
        lean=-0.12 * effort,
        **aim,
    )
    p.move(p.between(0, 0.3))
    release = p.point((-0.05, 0.2), (-0.05, 0.35), (0.38, 0.55))
    p.move(p.between(0.14, 0.35), right=release, twist=0, pelvis=(0, -0.02, 0.15 * effort), **step)
    p.relax(
        p.between(0.12, 0.3),
        right=release * (1, 0, 1) + p.point((-0.35 * effort, 0), (-0.4, 0.05), (-0.15, 0)),
        twist=-effort * p.between(0.1, 0.7),
        lean=effort * p.between(0.05, 0.45),
        pelvis=(0, -0.02, 0.2 * effort),
        **step,
    )
    p.relax(p.between(0.35, 0.9))


def toss(p: Puppet) -> None:
    lean = p.between(0, 0.2)
    p.move(p.between(0.3, 0.7), right=p.point((0, 0.15), (-0.52, -0.45), (-0.25, 0)), lean=lean)
    p.move(p.between(0.25, 0.45), right=p.point((-0.1, 0.15), (-0.3, 0), (0.42, 0.52)), lean=0)
    p.relax(p.between(0.5, 0.9))


def draw(p: Puppet, corners: list[tuple[float, float]]) -> None:
    """Trace corners, given from -1 to 1 across and up, on an upright board in front."""
    centre = p.point((-0.18, 0.1), (-0.1, 0.2), (0.3, 0.48))
    size = p.between(0.1, 0.3)
    scale, pace = np.array([size * p.between(0.7, 1.2), size]), p.between(0.3, 0.7)
    for index, corner in enumerate(corners):
        offset = (np.array(corner) + p.rng.normal(0, 0.15, 2)) * scale
        wrist = centre + np.array([*offset, -p.between(0, 0.6) * (offset**2).sum()])
        p.move(pace if index else p.between(0.4, 0.8), right=wrist, twist=offset[0] * 0.3)
    p.relax(p.between(0.35, 0.8))


def draw_x(p: Puppet) -> None:
    side = p.either_sign()
    second = [(-side, 1.0), (side, -1.0)][:: 1 if p.chance(0.9) else -1]
    draw(p, [(side, 1), (-side, -1), *second])


def draw_tick(p: Puppet) -> None:
    side = 1 if p.chance(0.75) else -1  # a left hand draws the same tick, not its mirror image
    draw(p, [(-side, p.between(-0.2, 0.4)), (-0.3 * side, -1), (1.1 * side, 1.2)])


def drink(p: Puppet) -> None:
    held = p.point((-0.1, 0.1), (-0.35, -0.2), (0.22, 0.38))
    if p.chance(0.4):
        p.rest(right=held)
    mouth = p.point((-0.16, -0.06), (0.02, 0.14), (0.16, 0.26))
    elbow = p.point((0.2, 1), (-1, -0.3), (0.3, 1))
    p.move(p.between(0.6, 1.1), right=mouth, right_elbow=elbow)
    tipped = mouth + p.point((0, 0), (0.03, 0.14), (-0.02, 0.02))
    p.move(p.between(0.4, 1), right=tipped, nod=-p.between(0.1, 0.5), lean=-p.between(0, 0.1))
    p.move(p.between(0.1, 1))
    p.move(p.between(0.3, 0.6), right=mouth, nod=0)
    p.relax(p.between(0.6, 1.1))


def phone(p: Puppet) -> None:
    if p.chance(0.5):
        p.move(p.between(0.5, 0.9), right=p.point((-0.12, 0.1), (-0.3, -0.1), (0.22, 0.35)))
        p.move(p.between(0.1, 0.8), nod=p.between(0, 0.4))
    ear = p.point((-0.08, 0.04), (0.06, 0.2), (0.03, 0.13))
    p.move(p.between(0.6, 1), right=ear, right_elbow=p.point((0.1, 1), (-1, -0.4), (0.3, 1)), nod=0)
    p.move(p.between(1, 3.5), tilt=p.between(-0.03, 0.08), twist=p.between(-0.15, 0.15))
    if p.chance(0.7):
        p.relax(p.between(0.6, 1.1))


def raise_arms(p: Puppet) -> None:
    sides = ["right", "left"][: p.count(1, 2)]
    top = p.between(1.35, 1.9 if len(sides) > 1 else 2.8)
    plane, pace = p.between(0, 1.55), p.between(0.25, 0.55)
    for _ in range(p.count(1, 3) if p.chance(0.4) else 1):
        for angle in top * np.array([1, 2, 3, 3, 2, 1, 0.15]) / 3:
            way = [np.sin(angle) * np.cos(plane), -np.cos(angle), np.sin(angle) * np.sin(plane)]
            p.move(pace, **dict.fromkeys(sides, 0.555 * np.array(way)))
