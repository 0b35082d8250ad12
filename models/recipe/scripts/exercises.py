"""One repetition of each exercise, from its resting pose and back. A set repeats it."""

import numpy as np
from numpy.typing import ArrayLike

from skelrec.base.arrays import Times
from skelrec.synthetic.movements import Pose, both_arms, seated
from skelrec.synthetic.puppet import FOREARM, UPPER_ARM, Puppet, unit

_THERE_AND_BACK = (0.15, 0.5, 0.85, 1, 0.85, 0.5, 0.15, 0)


def pitched(vector: ArrayLike, angle: float) -> Times:
    """Return an (outward, up, forward) vector, tipped forward by an angle."""
    out, up, forward = np.asarray(vector)
    cos, sin = np.cos(angle), np.sin(angle)
    return np.array([out, up * cos - forward * sin, up * sin + forward * cos])


def both_feet(ankle: ArrayLike) -> Pose:
    return {"right_foot": ankle, "left_foot": ankle}


def repetition(p: Puppet, poses: list[Pose], shortest_s: float, longest_s: float) -> None:
    """Go through one pose for each step of `_THERE_AND_BACK`, often pausing at the far end."""
    step_s = shortest_s * (longest_s / shortest_s) ** p.between(0, 1) / len(poses)
    haste = p.between(0.7, 1.4)
    p.ease = 0
    p.rest(**poses[-1])
    for index, pose in enumerate(poses):
        p.move(step_s * haste if index < 4 else step_s / haste, **pose)
        if index == 3 and p.chance(0.4):
            p.move(p.between(0, 1) ** 2)


def _holding_arms(p: Puppet) -> tuple[Times, Times]:
    """Return a wrist and an elbow: behind the head, across the chest, or held before it."""
    return [
        (p.point((-0.12, 0), (0.12, 0.26), (-0.1, 0.05)), p.point((0.3, 1), (0, 0.5), (0, 1))),
        (p.point((-0.3, -0.15), (-0.15, 0), (0.08, 0.16)), p.point((0, 0.5), (-1, -0.5), (0.3, 1))),
        (p.point((-0.15, 0), (-0.2, 0.08), (0.12, 0.32)), p.point((0.1, 1), (-1, -0.6), (0, 0.5))),
    ][p.count(0, 2)]


def squat(p: Puppet) -> None:
    """With a bar on the back or overhead, a weight in the hands, or the arms swung forward."""
    style, depth, lean = p.count(0, 9), p.between(0.25, 0.66), p.between(0.1, 0.8)
    wrist, elbow = _holding_arms(p)
    if style < 4:
        wrist = p.point((0.06, 0.32), (-0.06, 0.1), (-0.1, 0.06))
        elbow = p.point((0.1, 0.7), (-1, -0.7), (-0.8, 0.3))
    elif style == 4:
        wrist = p.point((0.05, 0.3), (0.42, 0.53), (-0.05, 0.1)) if p.chance(0.3) else wrist
    hanging = p.point((-0.15, 0.08), (-0.55, -0.46), (0.03, 0.16))
    reached = p.point((-0.12, 0.08), (-0.25, 0.1), (0.25, 0.55))
    if style == 7:
        reached, lean = hanging, lean * 0.7
    elif p.chance(0.3):
        hanging = reached
    feet, back = both_feet((p.between(0, 0.25), 0, 0)), p.between(0.05, 0.15) + 0.2 * lean
    poses = []
    for share in _THERE_AND_BACK:
        arms = both_arms(pitched(wrist, lean * share), pitched(elbow, lean * share))
        if style >= 7:
            arms = both_arms(hanging + (reached - hanging) * share)
        pelvis = (0, -0.02 - depth * share, -back * share**0.6)
        poses.append(arms | feet | {"pelvis": pelvis, "lean": lean * share})
    repetition(p, poses, 1.1, 3.6)


def lunge(p: Puppet) -> None:
    """On the spot, with the feet apart: one before the other, or side by side."""
    stride, depth, lean = p.between(0.3, 0.48), p.between(0.2, 0.36), p.between(-0.05, 0.3)
    feet: Pose = {"right_foot": (0, 0, stride), "left_foot": (0, 0.05, -stride)}
    aside = 0.0
    if p.chance(0.4):
        feet, aside = both_feet((stride, 0, 0)), p.between(0.22, 0.38)
    poses = [
        feet | {"pelvis": (aside * share, -0.12 - depth * share, 0), "lean": (lean + aside) * share}
        for share in _THERE_AND_BACK
    ]
    repetition(p, poses, 1.2, 3)


def front_support(p: Puppet) -> list[Pose]:
    """Return the poses of a push-up: from the toes or the knees, on the floor or a bench."""
    kneeling, width, ahead = p.chance(0.2), p.between(-0.05, 0.28), p.between(-0.15, 0.1)
    top, bottom = np.sqrt(0.55**2 - width**2 - ahead**2), p.between(0.08, 0.32)
    raised = p.between(-0.35, 0.45) if p.chance(0.15) else p.between(-0.14, -0.02)
    feet = both_feet(
        (0, p.between(0.2, 0.45), -0.36) if kneeling else (p.between(-0.04, 0.12), 0, 0)
    )
    elbow, pike, nod = (
        p.point((0.1, 1), (-1, 0), (-0.8, -0.3)),
        p.between(-0.12, 0.3),
        p.between(-0.6, 0.4),
    )
    poses = []
    for share in _THERE_AND_BACK:
        height = top + (bottom - top) * share
        topple = np.pi / 2 - np.arcsin(min(0.9, (height + raised) / (0.93 if kneeling else 1.33)))
        wrist = pitched((width, -height, ahead - 0.08 * share), -topple)
        body = {"topple": (topple - 0.4 * pike, 0), "lean": pike, "nod": nod}
        poses.append(both_arms(wrist, elbow) | feet | body)
    return poses


def push_up(p: Puppet) -> None:
    poses = front_support(p)
    repetition(p, poses, 0.8, 3.2)


def sit_up(p: Puppet) -> None:
    """From a crunch to all the way up, with the knees mostly bent."""
    top, low = p.between(1, 1.9) if p.chance(0.8) else p.between(0.45, 1), p.between(0, 0.2)
    bent = p.between(0.15, 0.5) if p.chance(0.85) else 0
    feet = both_feet((p.between(-0.03, 0.1), bent, p.between(0.2, 0.45) if p.chance(0.1) else 0))
    wrist, elbow = _holding_arms(p)
    later = wrist
    if p.chance(0.3):  # the arms reach for the knees, from the sides or from over the head
        wrist = (
            p.point((0, 0.1), (0.4, 0.53), (0, 0.2)) if p.chance(0.4) else np.array([0, -0.5, 0.1])
        )
        later, elbow = p.point((-0.1, 0.05), (-0.25, 0.2), (0.4, 0.52)), np.array([1, -0.3, -0.3])
    slope = p.between(0, 0.5) if p.chance(0.12) else 0
    twist, nod = p.between(-0.4, 0.4) * p.chance(0.2), p.between(0, 0.6)
    poses = []
    for share in _THERE_AND_BACK:
        lean = low + (top - low) * share
        arms = both_arms(pitched(wrist + (later - wrist) * share, lean), pitched(elbow, lean))
        body = {"topple": (-np.pi / 2 - slope, 0), "lean": lean, "tilt": twist * share}
        poses.append(arms | feet | body | {"nod": nod * share**0.5})
    repetition(p, poses, 1.2, 4)


def pull_up(p: Puppet) -> None:
    """The hands stay on the bar, so the body rises by as much as the arms bend."""
    width = p.between(-0.08, 0.3)
    hang, top = np.sqrt(0.55**2 - width**2) * p.between(0.85, 1), p.between(-0.1, 0.22)
    ankle = p.point((-0.08, 0.02), (0.1, 0.4), (-0.38, 0)) if p.chance(0.5) else np.zeros(3)
    elbow = np.array([0.2 + 4 * max(width, 0), -0.7, p.between(0.2, 1)])
    back, swing, ahead = p.between(0, 0.3), p.between(-0.05, 0.35), p.between(0.08, 0.22)
    poses = []
    for share in _THERE_AND_BACK:
        rise = (hang - top) * share
        arms = both_arms((width, hang - rise, 0.03 + ahead * share**0.5), elbow)
        body = {"lean": -back * share, "travel": (0, 0.2 + rise, -0.6 * ahead * share**0.5)}
        poses.append(arms | body | both_feet(ankle + np.array([0, 0, swing * share])))
    repetition(p, poses, 1.1, 4)


def arm_curl(p: Puppet) -> None:
    """With one arm, both, or each in turn."""
    low, high, flare = p.between(0.1, 0.9), p.between(2.1, 2.75), p.between(-0.2, 0.5)
    drift, style = p.between(0, 0.5), p.count(0, 3)

    def arm(side: str, share: float) -> Pose:
        elbow = UPPER_ARM * unit([0.12, -1, drift * share])
        angle = low + (high - low) * share
        wrist = elbow + FOREARM * unit([flare * np.sin(angle), -np.cos(angle), np.sin(angle)])
        return {side: wrist, f"{side}_elbow": elbow - wrist / 2}

    poses = [arm("right", s) | arm("left", (0, 1 - s, s, s)[style]) for s in _THERE_AND_BACK]
    repetition(p, poses, 1.1, 3.4)


def _straight_arm(angle: float, plane: float, reach: float = 0.555) -> Times:
    """Return a wrist raised by an angle, in a plane from 0 (sideways) to π/2 (forward)."""
    out = np.sin(angle)
    return reach * np.array([out * np.cos(plane), -np.cos(angle), out * np.sin(plane)])


def arm_raise(p: Puppet) -> None:
    sides = ["right", "left"][: 1 + p.chance(0.65)]
    top, plane = p.between(1.3, 1.9 if len(sides) > 1 else 2.8), p.between(0, 1.6)
    reach = p.between(0.52, 0.56)
    poses: list[Pose] = [
        dict.fromkeys(sides, _straight_arm(0.15 + (top - 0.15) * share, plane, reach))
        for share in _THERE_AND_BACK
    ]
    repetition(p, poses, 1.4, 3.6)


def _overhead(p: Puppet, low: float) -> list[Pose]:
    high, plane, bend = p.between(2.7, 3.6), p.between(0.05, 0.4), p.between(0, 0.2)
    return [
        both_arms(
            _straight_arm(low + (high - low) * s, plane * (1 - s), 0.55 - bend * s * s),
            (1, -0.3, 0),
        )
        for s in _THERE_AND_BACK
    ]


def overhead_wave(p: Puppet) -> None:
    """Both arms swing from the sides to over the head, while the feet stay where they are."""
    repetition(p, _overhead(p, p.between(0.2, 1.7)), 0.8, 2.2)


def jumping_jack(p: Puppet) -> None:
    spread, hop = p.between(0.12, 0.38), p.between(0.03, 0.13)
    poses = _overhead(p, p.between(0.1, 0.5))
    for pose, share in zip(poses, _THERE_AND_BACK, strict=True):
        air = 4 * share * (1 - share)
        pose |= both_feet((spread * share, 0, 0))
        pose |= {"travel": (0, hop * air, 0), "pelvis": (0, -(1 - air) * (0.04 + 0.07 * share), 0)}
    p.ease, step_s = 0, p.between(0.1, 0.17) if p.chance(0.8) else p.between(0.17, 0.28)
    p.rest(**poses[-1])
    for pose in poses:
        p.move(step_s, **pose)


def hop(p: Puppet) -> None:
    """One bounce on the spot, often with the hands turning a rope."""
    height, dip, beat = p.between(0.04, 0.2), p.between(0.02, 0.1), p.between(0.09, 0.16)
    hand = p.point((0.05, 0.3), (-0.5, -0.3), (0.05, 0.28))
    turn = p.between(0, 0.07) if p.chance(0.8) else 0
    feet = both_feet((p.between(-0.05, 0.04), 0, 0))
    p.ease = 0
    p.rest(**both_arms(hand - (0, turn, 0)), **feet, pelvis=(0, -dip, 0))
    p.relax(beat, **both_arms(hand - (0, 0, turn)), pelvis=(0, 0, 0), travel=(0, 0.6 * height, 0))
    p.move(beat, **both_arms(hand + np.array([0, turn, 0])), travel=(0, height, 0))
    p.move(beat, **both_arms(hand + np.array([0, 0, turn])), travel=(0, 0.4 * height, 0))
    p.relax(beat)


def wide_clap(p: Puppet) -> None:
    """The hands open as far as the sides between two claps."""
    height, reach, wide = p.between(-0.3, 0.05), p.between(0.3, 0.52), p.between(0.4, 1.55)
    closed = -np.arcsin(0.15 / reach)
    angles = (closed + (wide - closed) * (1 - share) for share in _THERE_AND_BACK)
    poses = [
        both_arms((reach * np.sin(a), height, reach * np.cos(a)), (0.4, -1, -0.2)) for a in angles
    ]
    p.ease, step_s = 0, p.between(0.07, 0.19)
    p.rest(**poses[-1])
    for pose in poses:
        p.move(step_s, **pose)


def punches(p: Puppet) -> None:
    """From a guard: one punch, or one with each hand. Most are straight, and some are hooks."""
    guard = p.point((-0.12, 0.02), (-0.25, 0.1), (0.1, 0.28))
    stance, effort = p.between(0, 0.3), p.between(0, 1)
    p.rest(
        **both_arms(guard, (0.3, -1, -0.2)),
        lean=p.between(0, 0.2),
        twist=p.between(0, 0.4) * effort,
    )
    p.rest(left_foot=(0.05, 0, stance), right_foot=(0.05, 0, -stance), pelvis=(0, -0.2 * stance, 0))
    beat, height, overlapping = p.between(0.13, 0.4), p.between(-0.15, 0.15), p.chance(0.5)
    hands = [("right", -1), ("left", 1)][: 1 + p.chance(0.75)]
    for index, (side, sign) in enumerate(hands):
        twist = effort * p.between(0.2, 0.8)
        fist = (p.between(-0.15, 0.02) + 0.45 * twist, height, p.between(0.46, 0.56))
        pose: Pose = {side: fist, f"{side}_elbow": (1, -0.6, 0), "twist": sign * twist}
        if p.chance(0.12):
            p.relax(beat / 2, **{side: (0.25, height, 0.3), f"{side}_elbow": (1, 0, -0.3)})
            pose[side] = (-0.1, height, 0.4)
        p.relax(beat, **pose, lean=effort * p.between(0.05, 0.3))
        if index == len(hands) - 1 or not overlapping:
            p.relax(beat * p.between(1, 1.5))


def press(p: Puppet, lying: bool) -> None:
    """A weight pushed up from the shoulders, or from the chest on a bench: no class of ours."""
    width, low = p.between(0, 0.28), p.between(0.03, 0.22)
    high = np.sqrt(0.55**2 - width**2)
    body: Pose = seated(p) if p.chance(0.3) else {}
    if lying:
        body = both_feet(p.point((0.05, 0.3), (0.2, 0.45), (-0.45, -0.1)))
        body |= {"topple": (-np.pi / 2 + p.between(0, 0.6) * p.chance(0.25), 0)}
    poses = []
    for share in _THERE_AND_BACK:
        up = high + (low - high) * share if lying else low + (high - low) * share
        wrist = (width, -0.1 * share, up) if lying else (width, up, 0.08)
        poses.append(body | both_arms(wrist, (1, -0.5, -0.6 if lying else 0.2)))
    repetition(p, poses, 1.2, 3.5)
