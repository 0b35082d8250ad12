"""Random gestures: what the models learn to call unknown, and to tell apart for `fit`."""

import numpy as np

from skelrec.base.arrays import Times
from skelrec.synthetic.gestures import MIDLINE
from skelrec.synthetic.movements import Pose, both_arms
from skelrec.synthetic.puppet import Puppet, unit


def _within_reach(p: Puppet) -> Times:
    way = unit(p.point((-0.9, 1), (-0.9, 1), (-0.15 if p.chance(0.3) else 0.3, 1.2)))
    return way * p.between(0.2, 0.56)


def _path(p: Puppet) -> tuple[list[Times], float]:
    """Return a hand's waypoints, and the seconds between them."""
    start, draw = _within_reach(p), p.rng.random()
    if draw < 0.25:  # round a circle or a polygon
        corners = 10 if p.chance(0.6) else p.count(3, 4)
        first = np.array([1, 0, 0]) if p.chance(0.6) else unit(p.rng.normal(size=3))
        second = np.array([0, 1, 0]) if first[0] == 1 else unit(np.cross(first, start))
        angles = p.between(0, 7) + p.either_sign() * np.arange(corners + 1) * 2 * np.pi / corners
        centre, radius = p.point((-0.15, 0.15), (-0.2, 0.2), (0.25, 0.45)), p.between(0.1, 0.27)
        ring = [centre + radius * (np.cos(a) * first + np.sin(a) * second) for a in angles]
        return ring, p.between(1, 2) / corners
    if draw < 0.5:  # to and fro, but not from side to side as a wave goes
        stroke = unit(p.rng.normal(size=3) * (0.25, 1, 1)) * p.between(0.08, 0.45)
        return [start, start + stroke] * p.count(1, 4) + [start], p.between(0.15, 0.5)
    points = [start, *(_within_reach(p) for _ in range(p.count(0, 3)))]
    return points * (p.count(2, 3) if p.chance(0.2) else 1), p.between(0.25, 0.8)


def gesture(p: Puppet) -> None:
    """One hand, or two: mirrored, side by side, in turn, or each on its own."""
    points, pace = _path(p)
    others = _path(p)[0]
    mode = p.rng.choice(
        ["one", "mirror", "together", "turns", "apart"], p=[0.35, 0.2, 0.15, 0.1, 0.2]
    )
    lively = p.between(0, 1) ** 3
    for index, point in enumerate(points):
        point = point + p.rng.normal(0, 0.015, 3)
        pose: Pose = {"right": point, "right_elbow": p.point((0.3, 1), (-1, -0.5), (-0.5, 0.2))}
        if mode == "mirror":
            pose["left"] = point
        elif mode == "together":
            pose["left"] = np.array([2 * MIDLINE + 0.1 - point[0], *point[1:]])
        elif mode == "turns":
            pose["left"] = points[index - 1 if index else min(1, len(points) - 1)]
        elif mode == "apart":
            pose["left"] = others[index % len(others)]
        if pace > 0.22:
            pose |= {
                "twist": point[0] * p.between(0, 1) + lively * p.between(-1, 1),
                "lean": lively * p.between(-0.2, 0.6),
                "tilt": lively * p.between(-0.3, 0.3),
                "pelvis": lively * p.point((-0.15, 0.15), (-0.25, 0), (-0.1, 0.3)),
                "left_foot": lively * p.point((0, 0.2), (0, 0), (-0.2, 0.6)),
            }
        p.move(pace if index else p.between(0.3, 0.8), **pose)
    p.move(p.between(0, 0.6) if len(points) < 3 else 0)
    if p.chance(0.85):
        p.relax(p.between(0.4, 0.9))


def calm_arms(p: Puppet) -> None:
    """Arms that carry or hold something, and barely move."""
    for move in (p.rest, lambda **pose: p.move(2, **pose))[: p.count(1, 2)]:
        wrist = p.point((-0.12, 0.15 + 0.15 * p.chance(0.3)), (-0.55, -0.15), (0, 0.32))
        move(**both_arms(wrist) if p.chance(0.5) else {"right": wrist})
    p.move(1)


def flick(p: Puppet) -> None:
    """A quick stroke of one hand or two before the chest, as people make to control a screen."""
    centre = p.point((-0.15, 0.25), (-0.3, 0.15), (0.2, 0.42))
    way = unit(p.rng.normal(size=3) * (1, 1, 0.4)) * p.between(0.07, 0.28)
    bulge = unit(np.cross(way, (0, 0, 1))) * np.linalg.norm(way) * p.between(-1, 1) * p.chance(0.5)
    points = [centre - way, centre + bulge, centre + way]
    if p.chance(0.3):
        points += [centre - bulge, centre - way]
    sides = ("right", "left")[: 1 + p.chance(0.2)]
    stroke_s, raised = p.between(0.35, 0.8), p.chance(0.4)
    p.ease = 0.2
    if raised:
        p.rest(**dict.fromkeys(sides, points[0]))
    else:
        p.move(p.between(0.25, 0.6), **dict.fromkeys(sides, points[0]))
    for point in points[1:]:
        p.move(stroke_s / (len(points) - 1), **dict.fromkeys(sides, point))
    if not raised:
        p.relax(p.between(0.3, 0.6))


def whole_body(p: Puppet) -> None:
    """A step, a twist, a lean or a raised knee, with the arms anywhere."""
    for _ in range(p.count(1, 3)):
        moves: list[Pose] = [
            {"tilt": p.between(-0.6, 0.6)},
            {"twist": p.between(-1.2, 1.2)},
            {"lean": p.between(-0.3, 0.5), "nod": p.between(-0.4, 0.6)},
            {"right_foot": p.point((-0.1, 0.1), (0.2, 0.5), (-0.35, 0.1))},
            {"left_foot": p.point((0, 0.4), (0, 0), (-0.3, 0.3)), "pelvis": (-0.15, -0.05, 0)},
            {"spin": p.between(-2, 2)},
            {"right": _within_reach(p)},
            both_arms(_within_reach(p)),
        ]
        chosen = (moves[p.count(0, len(moves) - 1)] for _ in range(3))
        p.relax(p.between(0.4, 1), **{k: v for move in chosen for k, v in move.items()})
    p.relax(p.between(0.4, 0.9))


class Imitator(Puppet):
    """Repeats the draws of a seed, each a little off, so that script and seed make a class."""

    def __init__(self, seed: int, slips: np.random.Generator) -> None:
        super().__init__(np.random.default_rng(seed))
        self.slips = slips

    def between(self, low: float, high: float) -> float:
        share = self.rng.random() + 0.06 * self.slips.standard_normal()
        return low + (high - low) * min(max(share, 0), 1)
