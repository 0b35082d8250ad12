"""PKU-MMD I and II: untrimmed videos, with a skeleton file and a label file of the same name."""

import re
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.errors import DataError, RecordingError, SkelrecError
from skelrec.layouts import LAYOUTS
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.importers.members import Member
from skelrec_pretrain.importers.plan import Example, Plan, matching, names_in

CLASSES = names_in(
    """bow, brushing hair, brushing teeth, check time (from watch), cheer up, clapping,
    cross hands in front (say stop), drink water, drop, eat meal/snack, falling,
    giving something to other person, hand waving, handshaking, hopping (one foot jumping),
    hugging other person, jump up, kicking other person, kicking something,
    make a phone call/answer phone, pat on back of other person, pickup,
    playing with phone/tablet, point finger at the other person,
    pointing to something with finger, punching/slapping other person, pushing other person,
    put on a hat/cap, put something inside pocket, reading, rub two hands together, salute,
    sitting down, standing up, take off a hat/cap, take off glasses, take off jacket,
    take out something from pocket, taking a selfie, tear up paper, throw, touch back (backache),
    touch chest (stomachache/heart pain), touch head (headache), touch neck (neckache),
    typing on a keyboard, use a fan (with hand or paper)/feeling warm, wear jacket,
    wear on glasses, wipe face, writing"""
)
_VIDEO = re.compile(r"(\d{4}|A\d\dN\d\d)-[LMR]\.txt", re.IGNORECASE)
_SPLIT_FILES = {
    "xsub": re.compile(r"cross.?subject.*\.txt", re.IGNORECASE),
    "xview": re.compile(r"cross.?view.*\.txt", re.IGNORECASE),
}
_LAYOUT = LAYOUTS["kinect2"]
_VALUES = 2 * len(_LAYOUT) * 3


def plan_pku_mmd(members: Sequence[Member]) -> Plan:
    skeletons: dict[str, Member] = {}
    labels: dict[str, Member] = {}
    heads = {member: member.text(200).strip() for member in matching(members, _VIDEO)}
    # Folder names differ between releases. Only label files have commas, and an empty file is
    # whichever its video lacks.
    for member in sorted(heads, key=lambda member: not heads[member]):
        is_labels = "," in heads[member] if heads[member] else member.stem not in labels
        (labels if is_labels else skeletons)[member.stem] = member
    phases = {"I" if video[0].isdigit() else "II" for video in skeletons}
    if len(phases) > 1:
        raise DataError("this holds PKU-MMD I and II; prepare each from its own folder")
    if skeletons and not labels:
        raise DataError(f"{next(iter(skeletons.values()))}: PKU-MMD's label files are missing")
    splits = {}
    for name, pattern in _SPLIT_FILES.items():
        lists = (_training_videos(member) for member in matching(members, pattern) if skeletons)
        if training := next((videos for videos in lists if videos & skeletons.keys()), None):
            splits[name] = partial(_is_from, training)
    return Plan(
        f"PKU-MMD {''.join(phases)}",
        _LAYOUT,
        2,
        CLASSES,
        {video: partial(_read, member, labels.get(video)) for video, member in skeletons.items()},
        splits,
        notes=() if splits else ("no cross-subject or cross-view file was found: no splits",),
    )


def _training_videos(member: Member) -> set[str]:
    training = re.split("valid", member.text(), flags=re.IGNORECASE)[0]
    return set(re.findall(r"\w+-[LMR]", training))


def _is_from(videos: set[str], clip: str) -> bool:
    return clip.partition("_")[0] in videos


def _read(skeletons: Member, labels: Member | None) -> Iterator[Example | SkelrecError]:
    if labels is None:
        raise RecordingError(f"{skeletons}: has no label file")
    joints = _frames(skeletons)
    for number, line in enumerate(labels.text().splitlines(), 1):
        if not line.strip():
            continue
        where = f"{labels}:{number}"
        fields = re.match(r"\s*(\d{1,9})\s*,\s*(\d{1,9})\s*,\s*(\d{1,9})", line)
        action, start, end = map(int, fields.groups()) if fields else (0, 0, 0)
        if not 1 <= action <= len(CLASSES):
            yield RecordingError(f"{where}: needs a class of 1 to {len(CLASSES)}, a start, an end")
        elif start <= end:
            frames = joints[max(start - 1, 0) : end]
            try:
                poses = Poses(frames, where, "PKU-MMD", 3, usual=(_LAYOUT.name,), trusted=True)
                recording = recording_of(poses, ReadOptions(fps=30))
                yield Example(f"{skeletons.stem}_{number:03d}", recording, action - 1)
            except RecordingError as error:
                yield error


def _frames(member: Member) -> Floats:
    if not (text := member.text()).strip():
        raise RecordingError(f"{member}: the file is empty")
    try:
        values = np.loadtxt(text.splitlines(), np.float32, comments=None, ndmin=2)
        return values.reshape(len(values), 2, len(_LAYOUT), 3)
    except ValueError as error:
        raise RecordingError(f"{member}: needs {_VALUES} numbers on every line") from error
