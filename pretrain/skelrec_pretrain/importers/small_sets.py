"""KARD, UTD-MHAD and NW-UCLA: a file per clip, named by action, subject and take."""

import io
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from typing import Any

import numpy as np

from skelrec.errors import DataError, RecordingError
from skelrec.layouts import LAYOUTS
from skelrec.readers.array import poses_of
from skelrec.readers.interpret.poses import recording_of
from skelrec.readers.json.text import parse_line
from skelrec.readers.options import ReadOptions
from skelrec_pretrain.importers.members import Member
from skelrec_pretrain.importers.plan import Example, Plan, Reader, matching, names_in, number

KARD_CLASSES = names_in(
    """horizontal arm wave, high arm wave, two hand wave, catch cap, high throw, draw x, draw tick,
    toss paper, forward kick, side kick, take umbrella, bend, hand clap, walk, phone call, drink,
    sit down, stand up"""
)
UTD_CLASSES = names_in(
    """swipe left, swipe right, wave, clap, throw, arm cross, basketball shoot, draw x,
    draw circle clockwise, draw circle anticlockwise, draw triangle, bowling, boxing,
    baseball swing, tennis swing, arm curl, tennis serve, push, knock, catch, pick up and throw,
    jog in place, walk in place, sit to stand, stand to sit, lunge, squat"""
)
NW_UCLA_CLASSES = names_in(
    """pick up with one hand, pick up with two hands, drop trash, walk around, sit down, stand up,
    donning, doffing, throw, carry"""
)
_NW_UCLA_ACTIONS = (1, 2, 3, 4, 5, 6, 8, 9, 11, 12)
_KARD = re.compile(r"a\d\d_s\d\d_e\d\d_realworld\.txt", re.IGNORECASE)
_UTD = re.compile(r"a\d\d?_s\d\d?_t\d\d?_skeleton\.mat", re.IGNORECASE)
_NW_UCLA = re.compile(r"a\d\d_s\d\d_e\d\d_v\d\d\.json", re.IGNORECASE)
_HEAD_FIRST = [3, 2, 1, 0, *range(4, 20)]


def plan_kard(members: Sequence[Member]) -> Plan:
    readers = _readers(members, _KARD, _kard_metres, "openni15", range(1, len(KARD_CLASSES) + 1))
    return Plan("KARD", LAYOUTS["openni15"], 1, KARD_CLASSES, readers, {"xsub": _odd_subject})


def plan_utd_mhad(members: Sequence[Member]) -> Plan:
    readers = _readers(members, _UTD, _utd_metres, "kinect1", range(1, len(UTD_CLASSES) + 1))
    if readers and find_spec("scipy") is None:
        raise DataError("UTD-MHAD's .mat files need scipy: pip install '.[train]' in the clone")
    return Plan("UTD-MHAD", LAYOUTS["kinect1"], 1, UTD_CLASSES, readers, {"xsub": _odd_subject})


def plan_nw_ucla(members: Sequence[Member]) -> Plan:
    readers = _readers(members, _NW_UCLA, _nw_ucla_metres, "kinect1", _NW_UCLA_ACTIONS)
    splits = {"xview": lambda name: number("v", name) != 3}
    return Plan("NW-UCLA", LAYOUTS["kinect1"], 1, NW_UCLA_CLASSES, readers, splits)


def _odd_subject(name: str) -> bool:
    return number("s", name) % 2 == 1


def _readers(
    members: Sequence[Member],
    pattern: re.Pattern[str],
    load: Callable[[Member], Any],
    layout: str,
    actions: Sequence[int],
) -> dict[str, Reader]:
    return {
        member.stem: partial(_read, member, load, layout, actions)
        for member in matching(members, pattern)
    }


def _read(
    member: Member, load: Callable[[Member], Any], layout: str, actions: Sequence[int]
) -> Iterator[Example]:
    if (action := number("a", member.name)) not in actions:
        raise RecordingError(f"{member}: the data set has no action {action}")
    options = ReadOptions(layout, fps=30)
    poses = poses_of(load(member), options, str(member), "array")
    recording = recording_of(replace(poses, trusted=True), options)
    yield Example(member.stem, recording, actions.index(action), number("s", member.name))


def _kard_metres(member: Member) -> Any:
    try:
        return np.array(member.text().split(), np.float64).reshape(-1, 15, 3) / 1000
    except ValueError as error:
        raise RecordingError(f"{member}: needs 15 lines of x y z for every frame") from error


def _utd_metres(member: Member) -> Any:
    from scipy.io import loadmat

    with member.open() as file:
        data = io.BytesIO(file.read())
    try:
        return np.atleast_3d(loadmat(data)["d_skel"])[_HEAD_FIRST].transpose(2, 0, 1)
    except Exception as error:  # a damaged file raises nearly anything inside SciPy
        raise RecordingError(f"{member}: has no whole d_skel of shape (20, 3, frames)") from error


def _nw_ucla_metres(member: Member) -> Any:
    content = parse_line(member.text(), str(member))
    if not isinstance(content, dict) or "skeletons" not in content:
        raise RecordingError(f'{member}: has no "skeletons"')
    return content["skeletons"]
