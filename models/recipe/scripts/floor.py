"""Falls, and the calmer ways of reaching the floor that must not be taken for one.

A puppet topples along one axis here, and its `spin` decides which side of it leads: 0 is the
front and π the back.
"""

import numpy as np

from recipe.scripts.exercises import both_feet, front_support
from skelrec.synthetic.movements import Pose, both_arms, seated
from skelrec.synthetic.puppet import Puppet

_FLAT = np.pi / 2


def _limbs_anyhow(p: Puppet, spin: float) -> Pose:
    """Arms and legs of someone lying. Those of a person face down cannot reach into the floor."""
    room = (1 - np.cos(spin)) / 2
    curl = p.between(0, 1) ** 2 * (0.15 + 0.85 * min(1, 2 * room))
    pose: Pose = {"pelvis": (0, 0, 0), "lean": p.between(-0.1, 0.15) + 0.5 * curl, "tilt": 0}
    spread = np.cos(spin) ** 2  # on a side, the limbs drop before the body
    for side in ("right", "left"):
        ahead = 0.1 + 0.25 * room + 0.2 * (1 - spread)
        pose[side] = p.point((-0.15, 0.45 * spread), (-0.52, 0.4), (-0.05, ahead))
        bent = curl * p.between(0.1, 0.55)
        pose[f"{side}_foot"] = (
            p.between(-0.08, 0.2 * spread),
            bent,
            p.between(-0.15, 0.1 + 0.3 * curl),
        )
    return pose


def _lying(p: Puppet, spin: float, along: float, height: float = 0) -> Pose:
    topple = _FLAT - p.between(-0.05, 0.15)
    return _limbs_anyhow(p, spin) | {
        "spin": spin,
        "topple": (topple, 0),
        "travel": (0, height, along),
    }


def _any_side(p: Puppet) -> float:
    return [0, np.pi, np.pi, _FLAT, -_FLAT][p.count(0, 4)] + p.between(-0.5, 0.5)


def _flung_arms(p: Puppet) -> Pose:
    arms = both_arms(p.point((0, 0.35), (-0.5, 0.1), (-0.25, 0.5)))
    return (
        arms | {"left": p.point((0, 0.45), (-0.5, 0.3), (-0.25, 0.45))} if p.chance(0.6) else arms
    )


def _settle(p: Puppet, spin: float) -> None:
    p.move(p.between(0.3, 1), **_limbs_anyhow(p, spin) if p.chance(0.5) else {})


def fall(p: Puppet) -> None:
    """From standing: stiffly, or with the knees giving way, onto the floor or a bed."""
    spin, pace = _any_side(p), p.between(0.6, 1.9)
    backward = np.cos(spin) < -0.5
    bed = p.between(0.3, 0.55) if p.chance(0.12) else 0
    p.ease = 0.3
    p.rest(spin=spin)
    if p.chance(0.3):  # a stagger, with a hand to the head or the chest
        hand = p.point((-0.15, 0), (-0.15, 0.22), (0.1, 0.2))
        p.move(p.between(0.4, 0.9), right=hand, tilt=p.between(-0.2, 0.2), lean=p.between(0, 0.3))
    sink = p.between(0.35, 0.68) - bed * 0.7 if p.chance(0.65) else p.between(0, 0.25)
    along = p.between(0.5, 1) * (1 - sink)
    lean = p.between(0, 0.9) * (0.3 + sink)
    step = {"right_foot": p.point((0, 0.2), (0, 0.2), (-0.35, 0.35))}
    first = {"pelvis": (0, -0.4 * sink, 0), "lean": 0.6 * lean, "travel": (0, 0, 0.15 * along)}
    p.move(0.4 * pace, **first, **step, topple=(p.between(0.05, 0.25), 0), **_flung_arms(p))
    second = {"pelvis": (0, -sink, 0), "lean": lean, "travel": (0, 0, 0.6 * along)}
    p.move(0.35 * pace, **second, topple=(p.between(0.45, 0.9), 0), **_flung_arms(p))
    if sink > 0.4 and p.chance(0.4):  # the knees or the seat land first
        p.move(p.between(0.1, 0.45), topple=(p.between(0.8, 1.1), 0))
    spin += p.between(-0.9, 0.9) * p.chance(0.6)
    landed = _lying(p, spin, along + p.between(0, 0.3), bed)
    if backward and p.chance(0.5):  # the legs fly up
        landed |= both_feet(p.point((0, 0.15), (0.2, 0.7), (0.2, 0.65)))
    elif p.chance(0.2):  # caught on the arms
        landed["lean"] = p.between(0.3, 0.7) * -np.cos(spin)
    p.move(p.between(0.25, 0.5) * pace, **landed)
    _settle(p, spin)


def fall_on_the_seat(p: Puppet) -> None:
    """The knees fold, the seat hits the floor, and the trunk goes on backwards."""
    pace, back = p.between(0.6, 1.5), p.between(0.3, 0.7)
    hands = both_arms(p.point((0.05, 0.35), (-0.5, -0.3), (-0.3, 0.2)))
    p.ease = 0.3
    p.move(0.5 * pace, pelvis=(0, -0.35, -0.3 * back), lean=p.between(0, 0.6), **hands)
    p.move(0.35 * pace, pelvis=(0, -0.8, -back), lean=p.between(-0.5, 0.3))
    feet = both_feet(p.point((0, 0.2), (0, 0.4 * p.chance(0.4)), (-0.1, 0.2)))
    arms = both_arms(p.point((0.1, 0.5), (-0.1, 0.2), (-0.2, 0.4)))
    p.move(p.between(0.35, 0.8) * pace, lean=-p.between(1.15, 1.55), **feet, **arms)
    p.move(p.between(0.3, 1), **both_feet((0.1, 0, p.between(-0.1, 0.75 - back))))


def fall_from_seat(p: Puppet) -> None:
    spin, seat = _any_side(p), seated(p)
    drop = np.multiply(seat["pelvis"], (1, 1, 0.8))
    p.ease = 0.3
    p.rest(**seat, spin=spin)
    slump = {"lean": p.between(0.2, 0.8) * max(0, np.cos(spin)), "tilt": -0.4 * np.sin(spin)}
    p.move(p.between(0.3, 0.9), **slump, topple=(p.between(0.05, 0.25), 0))
    p.move(p.between(0.25, 0.9), topple=(0.8, 0), travel=(0, 0, 0.3), **_flung_arms(p))
    spin += p.between(-0.6, 0.6)
    landed = _lying(p, spin, p.between(0.4, 0.9))
    if abs(np.sin(spin)) > 0.6:
        landed |= both_feet((0, 0, 0)) | {"pelvis": drop * p.between(0.3, 1)}
    p.move(p.between(0.25, 0.8), **landed)
    _settle(p, spin)


def fall_from_bed(p: Puppet) -> None:
    spin, way, height = _any_side(p), p.either_sign(), p.between(0.4, 0.75)
    p.rest(**_lying(p, spin, 0, height))
    p.move(p.between(0.4, 1.2), travel=(0.25 * way, height, 0), spin=spin + way * p.between(0, 1.2))
    spin += way * p.between(0.3, 3)
    landed = _lying(p, spin, 0) | {"travel": (way * p.between(0.45, 0.9), 0, p.between(-0.2, 0.2))}
    if p.chance(0.5):  # the head or the legs go first
        halfway = {"travel": (0.4 * way, 0.15, 0), "topple": (_FLAT + p.between(-0.4, 0.4), 0)}
        p.move(p.between(0.25, 0.6), **halfway)
    p.move(p.between(0.3, 0.6), **landed)
    _settle(p, spin)


def on_the_ground(p: Puppet) -> Pose:
    """Sitting on the floor or a bed, with the legs out, drawn up or crossed."""
    legs = both_feet((p.between(-0.2, 0.15), 0, p.between(0.25, 0.8)))
    hands = p.point((-0.1, 0.15), (-0.52, -0.3), (-0.25, 0.35))
    return legs | both_arms(hands) | {"pelvis": (0, -0.8, 0), "lean": p.between(-0.45, 0.35)}


def lie_down(p: Puppet) -> None:
    """From the edge of a bed, or from sitting on the floor, with the arms as props."""
    props = both_arms(p.point((0.05, 0.3), (-0.5, -0.35), (-0.3, 0)))
    if p.chance(0.35):
        p.rest(**on_the_ground(p), spin=np.pi)
        p.move(p.between(0.7, 1.5), lean=-p.between(0.6, 0.9), **props)
        p.move(p.between(0.1, 0.6))
        p.move(p.between(0.8, 1.6), lean=-1.5, **both_arms((0.1, -0.1, p.between(0.2, 0.5))))
        return
    spin, height = np.pi + p.between(-1.7, 1.7), p.between(0.35, 0.5)
    seat = seated(p) | {"pelvis": (0, height - 0.84, 0)} | both_feet((0, 0, 0.4))
    p.rest(**seat, spin=spin)
    p.move(p.between(0.6, 1.3), topple=(0.4, 0), travel=(0, 0.05, 0), **props)
    p.move(p.between(0.6, 1.3), topple=(0.95, 0), travel=(0, 0.7 * height, 0), lean=0.3)
    p.move(p.between(0.8, 1.6), **_lying(p, np.pi + (spin - np.pi) * p.between(0, 1), 0.1, height))


def lie(p: Puppet) -> None:
    p.rest(**_lying(p, _any_side(p), 0))
    p.move(p.between(1, 3), nod=p.between(-0.2, 0.2))


def stir(p: Puppet) -> None:
    """Turning over, or moving the limbs, without leaving the bed."""
    spin = _any_side(p)
    p.rest(**_lying(p, spin, 0))
    for _ in range(p.count(1, 2)):
        spin += p.between(-1.8, 1.8) * p.chance(0.6)
        p.move(p.between(0.8, 2), **_lying(p, spin, 0) | {"travel": (p.between(-0.25, 0.25), 0, 0)})


def plank(p: Puppet) -> None:
    """Held on the hands or the forearms."""
    pose = front_support(p)[-1 if p.chance(0.5) else 1]
    if p.chance(0.5):
        pose |= both_arms((-0.05, 0.25, 0.3), (0, -1, 0.6)) | {"topple": (1.42, 0)}
    p.rest(**pose)
    p.move(p.between(2, 5), lean=p.between(-0.05, 0.2))


def get_down(p: Puppet) -> None:
    """To a crouch, and from there perhaps to the knees, the hands, or a seat on the floor."""
    hands = both_arms(p.point((-0.05, 0.15), (-0.55, -0.35), (0.1, 0.35)))
    crouch = {"pelvis": (0, -p.between(0.5, 0.66), -0.15), "lean": p.between(0.4, 1.1)}
    p.move(p.between(0.7, 1.5), **crouch, **hands)
    style = p.count(0, 3)
    kneeling = both_feet((0, 0, -0.42)) | {"pelvis": (0, -p.between(0.4, 0.5), -0.05)}
    if style == 0:
        p.move(p.between(0.6, 1.2), **kneeling, lean=p.between(0, 1.4))
    elif style == 1:
        p.move(p.between(0.5, 1), **kneeling, lean=1.35, **both_arms((0.05, -0.54, 0.05)))
        p.move(p.between(0.1, 0.7))
        p.move(p.between(0.6, 1.4), **front_support(p)[-1], pelvis=(0, 0, 0))
    elif style == 2:
        p.move(p.between(0.8, 1.6), **on_the_ground(p))
    p.move(p.between(1, 2), nod=p.between(-0.3, 0.3))
