"""NTU RGB+D 60 and 120, with files named by setup, camera, performer, repetition and action."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial

from skelrec.errors import RecordingError
from skelrec.layouts import LAYOUTS
from skelrec.readers.options import ReadOptions
from skelrec.readers.skeleton import parse_skeleton
from skelrec_pretrain.importers.members import Member
from skelrec_pretrain.importers.plan import Example, Plan, matching, names_in, number

CLIP_NAME = re.compile(r"S\d{3}C\d{3}P\d{3}R\d{3}A\d{3}", re.IGNORECASE)
CLASSES = names_in(
    """drink water, eat meal, brush teeth, brush hair, drop, pick up, throw, sit down, stand up,
    clapping, reading, writing, tear up paper, put on jacket, take off jacket, put on a shoe,
    take off a shoe, put on glasses, take off glasses, put on a hat/cap, take off a hat/cap,
    cheer up, hand waving, kicking something, reach into pocket, hopping, jump up, phone call,
    play with phone/tablet, type on a keyboard, point to something, taking a selfie,
    check time (from watch), rub two hands, nod head/bow, shake head, wipe face, salute,
    put palms together, cross hands in front, sneeze/cough, staggering, falling down, headache,
    chest pain, back pain, neck pain, nausea/vomiting, fan self, punch/slap, kicking, pushing,
    pat on back, point finger, hugging, giving object, touch pocket, shaking hands,
    walking towards, walking apart,
    put on headphone, take off headphone, shoot at basket, bounce ball, tennis bat swing,
    juggle table tennis ball, hush, flick hair, thumb up, thumb down, make OK sign,
    make victory sign, staple book, counting money, cutting nails, cutting paper, snap fingers,
    open bottle, sniff/smell, squat down, toss a coin, fold paper, ball up paper, play magic cube,
    apply cream on face, apply cream on hand, put on bag, take off bag, put object into bag,
    take object out of bag, open a box, move heavy objects, shake fist, throw up cap/hat,
    capitulate, cross arms, arm circles, arm swings, run on the spot, butt kicks, cross toe touch,
    side kick, yawn, stretch oneself, blow nose, hit with object, wield knife, knock over,
    grab stuff, shoot with gun, step on foot, high-five, cheers and drink, carry object,
    take a photo, follow, whisper, exchange things, support somebody, rock-paper-scissors"""
)
_FILE = re.compile(CLIP_NAME.pattern + r"\.skeleton", re.IGNORECASE)
_TRAINING_PERFORMERS = frozenset(
    (
        *(1, 2, 4, 5, 8, 9, *range(13, 20), 25, 27, 28, 31, 34, 35, 38),
        *(45, 46, 47, 49, 50, *range(52, 60), 70, 74, 78, *range(80, 87), 89, *range(91, 96)),
        *(97, 98, 100, 103),
    )
)
_SPLITS: dict[str, Callable[[str], bool]] = {
    "xsub": lambda name: number("P", name) in _TRAINING_PERFORMERS,
    "xview": lambda name: number("C", name) != 1,
    "xset": lambda name: number("S", name) % 2 == 0,
}


def plan_ntu(members: Sequence[Member]) -> Plan:
    readers = {member.stem: partial(_read, member) for member in matching(members, _FILE)}
    classes = class_count(readers)
    splits = {name: _SPLITS[name] for name in ("xsub", "xview" if classes == 60 else "xset")}
    second_half_only = classes > 60 and all(number("A", name) > 60 for name in readers)
    notes = ("actions 1 to 60 are missing: NTU-120 needs both zip files",) * second_half_only
    layout = LAYOUTS["kinect2"]
    return Plan(f"NTU-{classes}", layout, 2, CLASSES[:classes], readers, splits, notes=notes)


def class_count(names: Iterable[str]) -> int:
    return 120 if any(60 < number("A", name) <= 120 for name in names) else 60


def _read(member: Member) -> Iterator[Example]:
    if not 1 <= (action := number("A", member.name)) <= len(CLASSES):
        raise RecordingError(f"{member}: NTU has no action {action}")
    with member.open() as file:
        recording = parse_skeleton(file, str(member), ReadOptions())
    if recording.layout.name != "kinect2":
        raise RecordingError(f"{member}: a body has {len(recording.layout)} joints, not 25")
    yield Example(member.stem, recording, action - 1, number("P", member.name))
