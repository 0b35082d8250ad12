"""Walking, sitting, picking up and throwing, in more styles than the recordings hold."""

import numpy as np

from recipe.scripts.exercises import both_feet
from recipe.scripts.floor import on_the_ground
from skelrec.synthetic.movements import Pose, both_arms, idle_arms, seated
from skelrec.synthetic.puppet import Puppet


def gait(p: Puppet, running: bool) -> None:
    """From a shuffle to a stride, or from a jog to a sprint."""
    vigour = p.between(0, 1)
    if running:
        step_s, stride = p.between(0.3, 0.42) - 0.05 * vigour, 0.6 + vigour
        reach, heel, bounce = 0.22 + 0.25 * vigour, 0.16 + 0.35 * vigour, p.between(0.03, 0.08)
        hands, swing = p.point((-0.08, 0.05), (-0.4, -0.18), (0.1, 0.24)), 0.04 + 0.18 * vigour
    else:
        step_s, stride = p.between(0.55, 0.85) - 0.12 * vigour, 0.25 + 0.55 * vigour
        reach, heel, bounce = stride / 2, 0.05 + 0.1 * vigour, 0
        hands, swing = p.point((0, 0.1), (-0.55, -0.5), (0, 0.1)), p.between(0, 0.25) * vigour
    # One leg's cycle: it lands ahead, passes under the body, pushes off, and swings through.
    forward = reach * np.array([0.85, 0.45, 0, -0.55, -1.05, -0.8, -0.05, 0.7])
    up = heel * np.array([0, 0, 0, 0.1, 0.6, 1, 0.7, 0.25])
    lean = p.between(0, 0.25)
    p.ease = 0
    for index in range(4 * p.count(5, 12)):
        pose: Pose = {"lean": lean, "twist": 0.1 * vigour * np.cos(index * np.pi / 4)}
        for side, phase in (("right", index % 8), ("left", (index + 4) % 8)):
            pose[f"{side}_foot"] = (-0.02, up[phase], forward[phase])
            pose[side] = hands - swing * np.cos(phase * np.pi / 4) * np.array([0, 0.4 * running, 1])
        sway = 0.025 * np.sin(index * np.pi / 4)
        low = 0.05 + 0.03 * (index % 4 == 1) if running else 0.5 * reach**2 * (index % 4 != 2)
        pose |= {"pelvis": (sway, -low, 0)}
        pose |= {"travel": (0, bounce * (index % 4 in (0, 3)), stride * index / 4)}
        if index:
            p.move(step_s / 4, **pose)
        else:
            p.rest(**pose)


def any_seat(p: Puppet) -> Pose:
    """On a stool, a chair or a sofa, with the feet tucked in, stretched out or crossed."""
    seat = seated(p) | {"lean": p.between(-0.45, 0.4)}
    if p.chance(0.5):
        seat |= both_feet(p.point((-0.06, 0.15), (0, 0), (-0.2, 0.25)))
    if p.chance(0.15):
        seat["right_foot"] = p.point((-0.3, -0.15), (0.12, 0.35), (0, 0.15))
    if p.chance(0.3):  # at a table
        seat |= both_arms(p.point((-0.14, 0.05), (-0.32, -0.15), (0.25, 0.45)))
    return seat


def sit(p: Puppet) -> None:
    p.rest(**on_the_ground(p) if p.chance(0.2) else any_seat(p))
    for _ in range(p.count(1, 3)):
        p.relax(p.between(0.8, 2), twist=p.between(-0.2, 0.2), tilt=p.between(-0.08, 0.08))


def sit_down(p: Puppet) -> None:
    """Often with a turn first. Played backwards, it is standing up."""
    seat = any_seat(p)
    if p.chance(0.3):
        p.rest(spin=p.between(-1.8, 1.8))
    arms = both_arms(p.point((-0.05, 0.2), (-0.54, -0.3), (-0.2, 0.3)))
    low = np.asarray(seat["pelvis"])
    p.move(p.between(0.4, 1), pelvis=low * 0.6, lean=p.between(0.15, 0.9), spin=0, **arms)
    p.move(p.between(0.25, 0.6), pelvis=low)
    p.move(p.between(0.4, 1), **seat)


def seated_bend(p: Puppet) -> None:
    p.rest(**seated(p))
    down = p.point((-0.05, 0.2), (-0.55, -0.48), (0, 0.2))
    p.move(p.between(0.7, 1.4), lean=p.between(1, 1.5), tilt=p.between(0, 0.4), right=down)
    p.move(p.between(0.1, 0.8))
    p.relax(p.between(0.7, 1.4))


def pitch(p: Puppet) -> None:
    """A hard throw: side-on, with the front knee raised, a long stride and a follow-through."""
    stride, together = p.between(0.5, 1.1), p.point((-0.15, -0.1), (-0.25, 0.05), (0.18, 0.28))
    side_on, pace = p.between(1, 1.6), p.between(0.75, 1.3)
    p.rest(**both_arms(together), spin=side_on if p.chance(0.6) else p.between(0, 0.6))
    knee = p.point((-0.15, 0), (0.15, 0.6), (0.1, 0.35))
    p.move(pace * p.between(0.4, 0.9), left_foot=knee, spin=side_on + 0.2, lean=p.between(0, 0.2))
    apart = {"right": p.point((0.3, 0.5), (-0.4, 0), (-0.15, 0)), "left": (0.4, -0.1, 0.15)}
    sinking = {"pelvis": (0, -0.15 * stride, 0), "travel": (0, 0, 0.3 * stride)}
    p.move(pace * 0.4, **apart, **sinking, left_foot=(0.4 * stride, 0.1, 0.1), spin=side_on)
    cocked = {"right": p.point((0.2, 0.35), (0.15, 0.32), (-0.2, 0)), "right_elbow": (1, -0.3, 0)}
    feet: Pose = {
        "left_foot": (0.3 * stride, 0, 0.4 * stride),
        "right_foot": (0.3 * stride, 0, -0.4 * stride),
    }
    p.move(
        pace * 0.22,
        **cocked,
        **feet,
        spin=0.6,
        pelvis=(0, -0.25 * stride, 0),
        travel=(0, 0, 0.6 * stride),
    )
    feet = {"left_foot": (0, 0, 0.45 * stride), "right_foot": (0, 0.08, -0.6 * stride)}
    release = {"right": p.point((0.05, 0.35), (0.1, 0.4), (0.3, 0.45)), "left": (0.05, -0.25, 0.1)}
    p.move(
        pace * 0.13, **release, **feet, spin=0, lean=0.45, tilt=-0.2, travel=(0, 0, 0.8 * stride)
    )
    through = {"right": (-0.25, -0.42, 0.2), "right_foot": (0.1, p.between(0.1, 0.7), -0.55)}
    p.move(
        pace * 0.25,
        **through,
        left_foot=(0, 0, 0.1),
        lean=p.between(0.6, 1.35),
        twist=-0.6,
        travel=(0, 0, 1.1 * stride),
    )
    upright = {"pelvis": (0, -0.06, 0), "lean": p.between(0.1, 0.5), "tilt": 0, "twist": 0}
    p.move(
        pace * p.between(0.4, 0.8),
        **idle_arms(p),
        **upright,
        right_foot=(0.2, 0, 0.1),
        spin=-p.between(0, 0.9),
    )


def light_throw(p: Puppet) -> None:
    """From beside the shoulder, mostly with the forearm, as at a waste basket."""
    if p.chance(0.5):
        p.rest(right=p.point((-0.1, 0.1), (-0.42, -0.15), (0.15, 0.32)))
    cocked = p.point((-0.03, 0.22), (-0.1, 0.25), (-0.05, 0.22))
    step = {"left_foot": (0, 0, p.between(0, 0.4))} if p.chance(0.4) else {}
    elbow = p.point((0.1, 1), (-1, -0.1), (0.2, 1))
    p.move(p.between(0.4, 0.9), right=cocked, right_elbow=elbow, twist=p.between(0, 0.4))
    p.move(p.between(0, 0.35))
    release = p.point((-0.1, 0.2), (-0.1, 0.3), (0.42, 0.55))
    p.move(
        p.between(0.15, 0.35),
        right=release,
        twist=-p.between(0, 0.4),
        lean=p.between(0, 0.2),
        **step,
    )
    p.move(p.between(0.1, 0.35), right=release - (0, p.between(0.05, 0.3), 0))
    p.move(
        p.between(0.35, 0.8),
        right=(0.05, -0.53, 0.1),
        right_elbow=(0.5, -0.8, -0.5),
        twist=0,
        lean=0,
    )
