"""The shipped classes, and what may be done to a clip of each without changing its class."""

from typing import NamedTuple

OTHER = "other"  # motion that the models must call unknown
UNLABELLED = "unlabelled"  # motion that may be anything, and teaches only how clips differ


class Kind(NamedTuple):
    """Attributes:
    scripts: the synthetic actions that show it.
    scripted: the share of its clips that they give, if there are recordings too.
    carried_by: "arm" and "arms" gestures fit on any body; "body" actions take any calm arms.
    needs_legs: it cannot be told with the legs hidden.
    on_the_move: the chances that walking leads into it, and out of it.
    repeats: it may be done several times in one clip.
    ongoing: any middle part of it is the same action.
    share: its weight in training.
    """

    scripts: tuple[str, ...] = ()
    carried_by: str = ""
    needs_legs: bool = False
    on_the_move: tuple[float, float] = (0, 0)
    repeats: bool = False
    ongoing: bool = False
    share: float = 1
    scripted: float = 0.5


CLASSES = {
    "horizontal arm wave": Kind(("sweep",), "arm"),
    "high arm wave": Kind(("wave", "wave", "wide wave"), "arm", ongoing=True, share=1.5),
    "two hand wave": Kind(("two hand wave", "wide two hand wave"), "arms", ongoing=True),
    "catch cap": Kind((), "arm", share=0.4),
    "high throw": Kind(("throw",), "arm", on_the_move=(0.2, 0.15), repeats=True, share=2),
    "draw x": Kind(("draw x",), "arm", share=1.5),
    "draw tick": Kind(("draw tick",), "arm"),
    "toss paper": Kind(("toss",), share=0.6),
    "forward kick": Kind(("kick",), "body", needs_legs=True, repeats=True),
    "side kick": Kind(("side kick",), "body", needs_legs=True, repeats=True),
    "take umbrella": Kind(share=0.4),
    "bend": Kind(("bend",), on_the_move=(0.35, 0.35), repeats=True, share=2),
    "hand clap": Kind(("clap",), "arms", ongoing=True, share=1.5),
    "walk": Kind(("march",), "body", share=2.3, scripted=0.12),
    "phone call": Kind(("phone",), "arm"),
    "drink": Kind(("drink",), "arm"),
    "sit down": Kind(("sit down",), "body", on_the_move=(0.3, 0), share=1.5),
    "stand up": Kind(("stand up",), "body", on_the_move=(0, 0.25), share=1.5),
    "squat": Kind(("squat",), "body", repeats=True),
    "lunge": Kind(("lunge",), "body", needs_legs=True, repeats=True),
    "arm raise": Kind(("raise arms",), "arms", repeats=True),
    "run": Kind(("jog",)),
    "jump": Kind(("jump",), "body"),
    "jumping jacks": Kind(("jumping jacks",), share=0.6),
    "fall": Kind(("fall",), on_the_move=(0.15, 0), share=1.5),
    "standing still": Kind(("stand",), "body"),
    "sitting still": Kind(("sit",), "body", needs_legs=True, share=0.6),
}
BACKGROUND = ("standing still", "sitting still")
