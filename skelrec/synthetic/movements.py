"""Actions of the whole body, each a little different every time."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from skelrec.synthetic.puppet import Puppet

Pose = dict[str, Any]


def both_arms(wrist: ArrayLike, elbow: ArrayLike = (0.5, -0.8, -0.5)) -> Pose:
    return {"right": wrist, "left": wrist, "right_elbow": elbow, "left_elbow": elbow}


def idle_arms(p: Puppet) -> Pose:
    """Mostly hanging; otherwise on the hips, together in front, or behind the back."""
    draw = p.rng.random()
    if draw < 0.07:
        return both_arms(p.point((0, 0.06), (-0.42, -0.34), (0, 0.08)), (1, 0, -0.4))
    if draw < 0.17:
        return both_arms(p.point((-0.14, -0.05), (-0.48, -0.28), (0.12, 0.26)))
    if draw < 0.2:
        return both_arms(p.point((-0.12, -0.04), (-0.5, -0.42), (-0.2, -0.12)))
    wrist = p.point((0, 0.14), (-0.56, -0.49), (-0.02, 0.16))
    return both_arms(wrist) | {"left": wrist + p.rng.normal(0, 0.02, 3)}


def seated(p: Puppet) -> Pose:
    lap = both_arms(p.point((-0.12, 0.1), (-0.48, -0.3), (0.12, 0.36)))
    seat = p.point((0, 0), (-0.5, -0.26), (-0.52, -0.25))
    return lap | {"pelvis": seat, "lean": p.between(-0.3, 0.25)}


def stand(p: Puppet) -> None:
    for _ in range(p.count(2, 5)):
        p.relax(p.between(0.5, 1.5), twist=p.between(-0.1, 0.1), tilt=p.between(-0.03, 0.03))


def sit(p: Puppet) -> None:
    p.rest(**seated(p))
    stand(p)


def _crouch(p: Puppet, seat: Pose) -> Pose:
    arms = both_arms(p.point((-0.05, 0.15), (-0.52, -0.35), (-0.15, 0.25)))
    return arms | {"pelvis": np.multiply(seat["pelvis"], 0.75), "lean": p.between(0.2, 0.85)}


def sit_down(p: Puppet) -> None:
    seat = seated(p)
    p.move(p.between(0.5, 1.1), **_crouch(p, seat))
    p.move(p.between(0.2, 0.4), pelvis=seat["pelvis"])
    p.move(p.between(0.3, 0.9), **seat)


def stand_up(p: Puppet) -> None:
    seat = seated(p)
    crouch = _crouch(p, seat)
    p.rest(**seat)
    p.move(p.between(0.3, 0.7), lean=crouch["lean"])
    p.move(p.between(0.2, 0.4), **crouch)
    p.move(p.between(0.5, 1), pelvis=(0, 0, 0), lean=0, **idle_arms(p))


def squat(p: Puppet) -> None:
    stance = (p.between(0, 0.18), 0, 0)
    p.rest(right_foot=stance, left_foot=stance)
    arms = both_arms(p.point((-0.12, 0.08), (-0.2, 0.1), (0.25, 0.55))) if p.chance(0.7) else {}
    if p.chance(0.4):
        p.rest(**arms)
    depth, lean, pace = p.between(0.25, 0.58), p.between(0.1, 0.65), p.between(0.6, 1.3)
    for _ in range(p.count(1, 3) if p.chance(0.4) else 1):
        p.move(pace, pelvis=(0, -depth, -0.1 - 0.2 * lean), lean=lean, **arms)
        p.move(p.between(0, 0.3))
        p.relax(pace)


def lunge(p: Puppet) -> None:
    way = np.array([1.0, 0, 0] if p.chance(0.25) else [0, 0, 1.0 if p.chance(0.8) else -1.0])
    stride, depth, pace = p.between(0.6, 0.95), p.between(0.18, 0.42), p.between(0.25, 0.5)
    lean = p.between(-0.05, 0.25) + 0.3 * way[0]
    for sign, foot in [(1, "right_foot"), (-1, "left_foot")][: p.count(1, 2)]:
        middle = way * (sign, 1, 1) * stride * (0.5 + 0.2 * way[0])
        lifted = {foot: way * stride / 2 + (0, 0.12, 0), "pelvis": middle / 3}
        p.move(pace, **lifted)
        p.move(pace, **{foot: way * stride, "pelvis": middle - (0, 0.12, 0)})
        p.move(pace * 1.5, pelvis=middle - (0, depth, 0), lean=lean)
        p.move(pace * 1.5, pelvis=middle - (0, 0.12, 0))
        p.relax(pace, **lifted)
        p.relax(pace)


def bend(p: Puppet, hands: int | None = None) -> None:
    """A bow, or picking something up from the floor with one hand or two."""
    knees = p.between(0, 0.5) if p.chance(0.65) else p.between(0, 0.08)
    lean = p.between(0.9, 1.75) - knees * p.between(0, 0.7)
    down = p.point((-0.12, 0.05), (-0.56, -0.48), (0, 0.22))
    hands = p.count(0, 2) if hands is None else hands
    carried = p.point((-0.1, 0.05), (-0.48, -0.2), (0.15, 0.35))
    pose: Pose = {"pelvis": (0, -knees - 0.03, -0.15), "lean": lean}
    after: Pose = {}
    if hands == 2:
        pose, after = pose | both_arms(down), both_arms(carried)
    elif hands == 1:
        pose |= {"right": down, "left": p.point((0, 0.15), (-0.45, -0.1), (-0.45, 0))}
        pose |= {"twist": -p.between(0, 0.5), "tilt": p.between(0, 0.25)}
        after = {"right": carried} if p.chance(0.6) else {}
    if p.chance(0.4):
        p.move(p.between(0.2, 0.5), left_foot=p.point((0, 0.15), (0, 0), (-0.3, 0.4)))
    p.move(p.between(0.6, 1.3), **pose)
    p.move(p.between(0.05, 0.7))
    p.relax(p.between(0.6, 1.3), **after)


def _kick(p: Puppet, way: tuple[float, float, float]) -> None:
    angle = p.between(0.55, 1.5)
    foot = 0.83 * (np.sin(angle) * np.array(way) + (0, 1 - np.cos(angle), 0))
    arms = both_arms(p.point((-0.05, 0.3), (-0.45, -0.1), (0, 0.3))) if p.chance(0.5) else {}
    bent = foot * p.between(-0.3, 0.4) * (1, 0, 1) + (0, p.between(0.1, 0.4), 0)
    p.move(p.between(0.25, 0.5), right_foot=bent, pelvis=(-0.06, -0.01, 0), **arms)
    sway = angle * p.between(0.05, 0.4)
    p.move(p.between(0.15, 0.4), right_foot=foot, lean=-sway * way[2] / 2, tilt=-sway * way[0])
    p.move(p.between(0.25, 0.45), right_foot=foot * 0.3, lean=0)
    p.relax(p.between(0.25, 0.5))


def forward_kick(p: Puppet) -> None:
    _kick(p, (p.between(-0.2, 0.2), 0, 1))


def side_kick(p: Puppet) -> None:
    _kick(p, (1, 0, p.between(-0.15, 0.3)))


def jump(p: Puppet) -> None:
    hops = p.count(2, 6) if p.chance(0.5) else 1
    depth, height = p.between(0.1, 0.35) / hops**0.4, p.between(0.1, 0.4) / hops**0.3
    arms = both_arms(p.point((0, 0.2), (-0.5, 0.5), (0.2, 0.3))) if p.chance(0.4) else {}
    crouch: Pose = {"pelvis": (0, -depth, -depth / 3), "lean": depth * p.between(0.5, 2.2)}
    p.move(p.between(0.3, 0.6), **crouch)
    for _ in range(hops):
        p.relax(0.13)
        p.relax(0.17, travel=(0, height, 0), **arms)
        p.relax(0.17)
        p.relax(0.16, **crouch)
    p.relax(p.between(0.3, 0.6))


def jumping_jacks(p: Puppet) -> None:
    beat, spread = p.between(0.19, 0.3), np.array([p.between(0.14, 0.35), 0, 0])
    top = both_arms(p.point((-0.12, 0.25), (0.35, 0.54), (0, 0.12)), (1, 0, -0.1))
    level = both_arms(p.point((0.45, 0.55), (-0.1, 0.1), (0, 0.12)), (0.2, -1, -0.3))
    air = level | {"travel": (0, p.between(0.04, 0.14), 0), "pelvis": (0, 0, 0)}
    air |= {"right_foot": spread / 2, "left_foot": spread / 2}
    for _ in range(p.count(1, 5)):
        p.move(beat, **air)
        p.relax(beat, pelvis=(0, -0.1, 0), right_foot=spread, left_foot=spread, **top)
        p.move(beat, **air)
        p.relax(beat, pelvis=(0, -0.05, 0))


def jog(p: Puppet) -> None:
    beat, lift = p.between(0.14, 0.21), p.point((0, 0), (0.07, 0.35), (-0.25, 0.12))
    hands, swing = p.point((-0.08, 0.05), (-0.38, -0.12), (0.14, 0.28)), p.between(0.02, 0.16)
    p.rest(**both_arms(hands), lean=p.between(0, 0.15))
    for step in range(p.count(4, 12)):
        one, other = ("right", "left")[:: 1 if step % 2 else -1]
        pump = np.array([0, swing / 2, swing])
        pose = {f"{one}_foot": lift, other: hands + pump, one: hands - pump}
        p.relax(beat, pelvis=(0, -0.06, 0), **pose)
        p.relax(beat, travel=(0, 0.04, 0))


def march(p: Puppet) -> None:
    """Walking on the spot."""
    beat, lift = p.between(0.25, 0.38), p.point((0, 0), (0.07, 0.25), (-0.12, 0.08))
    hands, swing = p.point((0.02, 0.1), (-0.55, -0.47), (0.03, 0.12)), p.between(0.02, 0.2)
    for step in range(p.count(3, 9)):
        one, other = ("right", "left")[:: 1 if step % 2 else -1]
        sway = (p.between(0.01, 0.04) * (-1 if step % 2 else 1), 0, 0)
        pump = np.array([0, 0, swing])
        p.relax(beat, pelvis=sway, **{f"{one}_foot": lift, other: hands + pump, one: hands - pump})
        p.relax(beat)


def on_the_floor(p: Puppet, bearing: float) -> Pose:
    """Lying with the head towards `bearing`, measured from straight ahead, limbs anyhow."""
    forward = np.cos(bearing) ** 2 > 0.5
    flat = p.between(1.3, 1.6) * np.sign(np.cos(bearing) if forward else np.sin(bearing))
    pose: Pose = {"topple": (flat, 0) if forward else (0, flat), "spin": p.between(-1, 1)}
    pose |= {"pelvis": (0, -p.between(0, 0.45), 0), "lean": p.between(0, 0.5)}
    for side in ("right", "left"):
        pose[side] = p.point((-0.1, 0.45), (-0.5, 0.4), (-0.1, 0.3))
        pose[f"{side}_foot"] = p.point((-0.05, 0.2), (0, 0.15), (-0.2, 0.25))
    way = p.between(0.2, 0.9) * np.array([np.sin(bearing), 0, np.cos(bearing)])
    return pose | {"travel": way}


def fall(p: Puppet) -> None:
    """From standing, from a chair, or off a bed."""
    bearing, start = p.between(-np.pi, np.pi), p.rng.random()
    end = on_the_floor(p, bearing)
    if start < 0.2:
        p.rest(**on_the_floor(p, bearing) | {"travel": (0, p.between(0.4, 0.7), 0)})
        aside = p.either_sign() * np.array([np.cos(bearing), 0, -np.sin(bearing)])
        p.move(p.between(0.3, 1))
        p.move(p.between(0.4, 1), travel=aside * 0.3 + (0, 0.5, 0), spin=p.between(-1.5, 1.5))
        end["travel"] = aside * p.between(0.5, 0.9)
    else:
        if start < 0.5:
            p.rest(**seated(p))
        p.move(p.between(0.1, 0.8))
        sink = p.between(0.3, 0.65) if start < 0.5 or p.chance(0.5) else p.between(0, 0.2)
        share = p.between(0.15, 0.45)
        halfway = {name: np.multiply(end[name], share) for name in ("topple", "travel")}
        arms = both_arms(p.point((0, 0.35), (-0.45, 0.1), (-0.1, 0.45)))
        p.move(p.between(0.35, 1), pelvis=(0, -sink, 0), lean=p.between(0, 0.7), **halfway, **arms)
    p.move(p.between(0.3, 0.8), **end)
    p.move(
        p.between(0.2, 2), lean=p.between(0, 0.4), spin=np.add(end["spin"], p.between(-0.4, 0.4))
    )
