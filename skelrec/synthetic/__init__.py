"""Procedural motion, for examples, for tests, and as variety in training the shipped models."""

from collections.abc import Callable
from functools import partial

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.errors import UsageError
from skelrec.layouts import LAYOUTS, map_joints
from skelrec.synthetic import gestures, movements
from skelrec.synthetic.puppet import Puppet

Script = Callable[[Puppet], None]

ACTIONS: dict[str, Script] = {
    "wave": gestures.wave,
    "wide wave": gestures.wide_wave,
    "two hand wave": partial(gestures.wave, both=True),
    "wide two hand wave": partial(gestures.wide_wave, both=True),
    "sweep": gestures.sweep,
    "clap": gestures.clap,
    "throw": gestures.throw,
    "toss": gestures.toss,
    "draw x": gestures.draw_x,
    "draw tick": gestures.draw_tick,
    "drink": gestures.drink,
    "phone": gestures.phone,
    "raise arms": gestures.raise_arms,
    "stand": movements.stand,
    "sit": movements.sit,
    "sit down": movements.sit_down,
    "stand up": movements.stand_up,
    "squat": movements.squat,
    "lunge": movements.lunge,
    "bend": movements.bend,
    "kick": movements.forward_kick,
    "side kick": movements.side_kick,
    "jump": movements.jump,
    "jumping jacks": movements.jumping_jacks,
    "jog": movements.jog,
    "march": movements.march,
    "fall": movements.fall,
}
_IN_FRONT_OF_SENSOR = np.array([0.1, -0.9, 3.0], np.float32)


def perform(script: Script, rng: np.random.Generator, any_stance: bool = False) -> Floats:
    """Return (frames, 13, 3) on `common13` at 30 frames a second, with the floor at y = 0."""
    puppet = Puppet(rng)
    if any_stance:
        foot = puppet.point((-0.02, 0.1), (0, 0), (-0.08, 0.08))
        puppet.rest(**movements.idle_arms(puppet), right_foot=foot, left_foot=foot * (1, 1, -1))
        puppet.rest(lean=puppet.between(-0.06, 0.08), pelvis=(0, -puppet.between(0, 0.02), 0))
    script(puppet)
    return puppet.perform()


def synthetic_motion(action: str, seed: int = 0) -> Floats:
    """Return one of `ACTIONS` as a Kinect v2 would see it: (frames, 25, 3), 30 frames a second."""
    if action not in ACTIONS:
        raise UsageError(f"no synthetic action {action!r}; there are {', '.join(ACTIONS)}")
    rng = np.random.default_rng(seed)
    joints = map_joints(perform(ACTIONS[action], rng), LAYOUTS["common13"], LAYOUTS["kinect2"])
    return joints + _IN_FRONT_OF_SENSOR + rng.normal(0, 0.002, joints.shape).astype(np.float32)
