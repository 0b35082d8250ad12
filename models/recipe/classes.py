"""The shipped classes: how each is performed, and what a window must hold to show it."""

from functools import partial
from typing import Literal, NamedTuple

from recipe.scripts import everyday, exercises, floor
from skelrec.synthetic import Script, gestures, movements

OTHER = "other"  # motion that the models must call unknown
UNLABELLED = "unlabelled"  # motion that may be anything, and teaches only how windows differ
PASSING = "passing"  # the way into or out of an action: no event, and no clip of any class


class Kind(NamedTuple):
    """One class.

    Attributes:
        durations_s: the lengths of window that a stream scores it in.
        scripts: synthetic motion that shows it.
        repetitions: synthetic motion that shows one repetition of it, to make a set from.
        scripted: the share of its scenes that are synthetic, if there are recordings too.
        shown_by: the limbs without which it cannot be told. A gesture of one "arm" or both "arms"
            fits on any body.
        any_arms: it is the same action with the arms at rest in any way.
        cycle_s: for an ongoing class, the least stretch that shows it; in a set, a repetition.
        repeats: the chance that a recorded or scripted performance is done several times.
        lead_s, hold_s: how long a window must reach before the action, and after it. This is
            what tells sitting down from half a squat.
        urgent_s: if set, a window need hold only this much of the action's end, and scores less
            the later it ends, so that a stream does not wait for a better one.
        hurry: how many times faster than its recordings and scripts some people do it.
        on_the_move: the chance that walking leads straight into it, or out of it.
        share: its weight in training.
    """

    durations_s: tuple[float, float]
    scripts: tuple[Script, ...] = ()
    repetitions: tuple[Script, ...] = ()
    scripted: float = 0.5
    shown_by: Literal["", "arm", "arms", "legs"] = ""
    any_arms: bool = False
    cycle_s: float = 0
    repeats: float = 0
    lead_s: float = 0
    hold_s: float = 0
    urgent_s: float = 0
    hurry: float = 1
    on_the_move: float = 0.1
    share: float = 1


_Scripts = tuple[Script, ...]
_BRIEF, _USUAL, _LONG, SLOW = (1.1, 2.2), (1.1, 3.0), (1.5, 4.2), (2.0, 4.2)
_WAVES: _Scripts = (gestures.wave, gestures.wave, gestures.wide_wave)
_WALKS: _Scripts = (movements.march, *[partial(everyday.gait, running=False)] * 3)
_RUNS: _Scripts = (movements.jog, *[partial(everyday.gait, running=True)] * 2)
_THROWS = (
    gestures.throw,
    gestures.throw,
    everyday.light_throw,
    everyday.light_throw,
    everyday.pitch,
)
_FALLS = (
    *[floor.fall] * 6,
    *[floor.fall_on_the_seat, floor.fall_from_seat] * 2,
    floor.fall_from_bed,
)

CLASSES = {
    "horizontal arm wave": Kind(SLOW, (gestures.sweep,), shown_by="arm", cycle_s=1.4, hurry=1.7),
    "high arm wave": Kind(
        _USUAL, _WAVES, scripted=0.65, shown_by="arm", cycle_s=1.1, share=1.8, hurry=1.7
    ),
    "two hand wave": Kind(
        _USUAL,
        (partial(gestures.wave, both=True), partial(gestures.wide_wave, both=True)),
        (exercises.overhead_wave,),
        scripted=0.7,
        shown_by="arms",
        cycle_s=1.1,
        share=1.2,
        hurry=1.4,
    ),
    "catch cap": Kind(_LONG, shown_by="arm", share=0.3, hurry=1.3),
    "high throw": Kind(
        (1.1, 4.2),
        _THROWS,
        scripted=0.7,
        shown_by="arm",
        repeats=0.08,
        on_the_move=0.2,
        share=3,
        hurry=1.6,
    ),
    "draw x": Kind(_LONG, (gestures.draw_x,), shown_by="arm", share=1.5, hurry=2.4),
    "draw tick": Kind(_LONG, (gestures.draw_tick,), shown_by="arm", share=0.8, hurry=2),
    "toss paper": Kind(_LONG, (gestures.toss,), share=0.5, hurry=1.3),
    "forward kick": Kind(
        _USUAL, (movements.forward_kick,), shown_by="legs", any_arms=True, repeats=0.15
    ),
    "side kick": Kind(_USUAL, (movements.side_kick,), shown_by="legs", any_arms=True, repeats=0.15),
    "take umbrella": Kind(_LONG, share=0.3),
    "bend": Kind(
        _LONG,
        (*[movements.bend] * 7, everyday.seated_bend),
        repeats=0.08,
        on_the_move=0.35,
        share=2.5,
        hurry=1.4,
    ),
    "hand clap": Kind(
        _BRIEF,
        (gestures.clap, gestures.clap),
        (exercises.wide_clap,),
        scripted=0.7,
        shown_by="arms",
        cycle_s=0.8,
        share=1.8,
        hurry=1.5,
    ),
    "walk": Kind(_BRIEF, _WALKS, scripted=0.2, any_arms=True, cycle_s=0.9, share=3),
    "phone call": Kind(SLOW, (gestures.phone,), shown_by="arm", share=0.7),
    "drink": Kind(SLOW, (gestures.drink,), shown_by="arm", share=0.8),
    "sit down": Kind(
        SLOW,
        (movements.sit_down, everyday.sit_down),
        any_arms=True,
        hold_s=0.9,
        on_the_move=0.3,
        share=1.6,
        hurry=1.5,
    ),
    "stand up": Kind(
        _LONG,
        (movements.stand_up, everyday.sit_down),
        any_arms=True,
        lead_s=0.7,
        on_the_move=0.3,
        share=1.6,
        hurry=1.5,
    ),
    "squat": Kind(
        SLOW, (), (exercises.squat,), scripted=0.65, cycle_s=2, repeats=0.6, share=2, hurry=1.3
    ),
    "lunge": Kind(
        SLOW,
        (movements.lunge,),
        (exercises.lunge,),
        shown_by="legs",
        any_arms=True,
        cycle_s=2,
        repeats=0.5,
    ),
    "arm raise": Kind(SLOW, (), (exercises.arm_raise,), shown_by="arms", cycle_s=2, repeats=0.5),
    "run": Kind(_BRIEF, _RUNS, scripted=0.4, cycle_s=0.6, share=1.8),
    "jump": Kind(_BRIEF, (movements.jump,), (exercises.hop,), scripted=0.7, cycle_s=0.9, share=1.4),
    "jumping jacks": Kind(
        _USUAL, (), (exercises.jumping_jack,), scripted=0.7, cycle_s=1, share=0.8
    ),
    "fall": Kind(_USUAL, _FALLS, scripted=0.8, hold_s=0.1, urgent_s=1.6, on_the_move=0.25, share=3),
    "push up": Kind(
        SLOW, (), (exercises.push_up,), scripted=0.93, cycle_s=1.5, repeats=0.8, share=1.3
    ),
    "sit up": Kind(SLOW, (), (exercises.sit_up,), cycle_s=2, share=1.2),
    "pull up": Kind(SLOW, (), (exercises.pull_up,), cycle_s=2, share=1.2),
    "arm curl": Kind(SLOW, (), (exercises.arm_curl,), shown_by="arms", cycle_s=2, hurry=1.4),
    "punch": Kind(
        _BRIEF,
        (),
        (exercises.punches,),
        scripted=0.7,
        shown_by="arms",
        cycle_s=0.9,
        repeats=0.7,
        share=1.3,
    ),
    "lie down": Kind((3.0, 4.2), (floor.lie_down,), hold_s=0.8, share=0.8),
    "standing still": Kind(_BRIEF, (movements.stand,), scripted=0.1, share=3.5),
    "sitting still": Kind(_BRIEF, (everyday.sit,), scripted=0.75, share=1.8),
    "lying still": Kind(_BRIEF, (floor.lie,), scripted=0.7, share=0.7),
}
BACKGROUND = ("standing still", "sitting still", "lying still")  # in the order of POSTURES
ONGOING = tuple(name for name, kind in CLASSES.items() if kind.cycle_s)
LABELS = (*CLASSES, OTHER, UNLABELLED, PASSING)
