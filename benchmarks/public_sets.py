"""The public sets that the accuracy and stream benchmarks test on, and how they meet our classes.

DATA is a folder with utd_mhad, nw_ucla and kard (each a folder or an archive), the list
nw_ucla_duplicates.txt, and the prepared sets kth, penn_action, utkinect, fallvision and reactidle,
each as an .npz.
"""

import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

from skelrec.motion.clipset import ClipSet
from skelrec_pretrain.importers import prepare

# Each set's classes that the shipped models have, with the labels that count as right.
SHARED = {
    "UTD-MHAD": {
        "wave": ("high arm wave", "horizontal arm wave"),
        "clap": ("hand clap",),
        "throw": ("high throw",),
        "draw x": ("draw x",),
        "sit to stand": ("stand up",),
        "stand to sit": ("sit down",),
    },
    "NW-UCLA": {
        "pick up with one hand": ("bend",),
        "pick up with two hands": ("bend",),
        "walk around": ("walk",),
        "sit down": ("sit down",),
        "stand up": ("stand up",),
        "throw": ("high throw", "toss paper"),
    },
    "KTH": {
        "handclapping": ("hand clap",),
        "handwaving": ("two hand wave",),
        "jogging": ("run",),
        "running": ("run",),
        "walking": ("walk",),
    },
    "Penn Action": {
        "baseball_pitch": ("high throw",),
        "jump_rope": ("jump",),
        "jumping_jacks": ("jumping jacks",),
        "squat": ("squat",),
    },
    "FallVision": {"fall": ("fall",)},
}
# More that they have, which the usual protocol leaves out.
ALSO_SHARED = {
    "UTD-MHAD": {"boxing": ("punch",), "arm curl": ("arm curl",)},
    "KTH": {"boxing": ("punch",)},
    "Penn Action": {"pushup": ("push up",), "situp": ("sit up",), "pullup": ("pull up",)},
}
# Actions that they do not have, and should call unknown.
FOREIGN = {
    "UTD-MHAD": (
        *("arm cross", "basketball shoot", "bowling"),
        *("baseball swing", "tennis swing", "push"),
    ),
    "Penn Action": (
        *("baseball_swing", "bench_press", "bowl", "clean_and_jerk"),
        *("golf_swing", "tennis_forehand", "tennis_serve"),
    ),
}


@cache
def load(data: Path, name: str) -> ClipSet:
    """Return a set with one split; NW-UCLA comes without the test clips that copy training ones."""
    if name in ("FallVision", "UTKinect"):
        clips = ClipSet.load(data / f"{name.lower()}.npz")
        assert clips.subjects is not None
        training = clips.subjects == 1 if name == "FallVision" else clips.subjects % 2 == 1
        return replace(clips, splits={"people": training})
    stem = name.lower().replace("-", "_").replace(" ", "_")
    if name in ("KTH", "Penn Action"):
        return ClipSet.load(data / f"{stem}.npz")
    source = next(path for path in data.glob(f"{stem}*") if path.suffix != ".txt")
    exclude = data / "nw_ucla_duplicates.txt" if name == "NW-UCLA" else None
    with tempfile.TemporaryDirectory() as scratch:
        return prepare([source], Path(scratch, "set.npz"), exclude=exclude).clips
