"""BVH motion capture: a tree of bones, then a row of channel values per frame."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import batched
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from skelrec.base.limits import MAX_NESTING, check_size
from skelrec.base.text import numbered_lines, open_text, shown
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.joint_names import anatomical_names
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions

Doubles = NDArray[np.float64]
NumberedLines = Iterator[tuple[int, str]]

_CHANNELS = {axis + kind for axis in "xyz" for kind in ("position", "rotation", "scale")}
_VALUES_A_BLOCK = 2**17


@dataclass
class _Joint:
    name: str
    parent: int | None
    offset: list[float] = field(default_factory=lambda: [0.0] * 3)
    channels: dict[str, int] = field(default_factory=dict)  # each one's column, in their order


def read_bvh(path: Path, options: ReadOptions) -> Recording:
    source = str(path)
    with open_text(path) as file:
        lines = numbered_lines(file, source)
        joints, width = _hierarchy(lines, source)
        frames, step_s = _stated(lines, "frames", source), _stated(lines, "frame time", source)
        check_size(source, int(frames), 1, len(joints))
        names = [joint.name for joint in joints]
        # Fingers and helper bones are most of a rig, and nothing uses them.
        named = [index for index, name in enumerate(anatomical_names(names)) if name]
        wanted = named if named and options.layout is None else list(range(len(joints)))
        blocks = [
            _positions(joints, _motion(block, width, source), wanted)
            for block in batched(lines, max(1, _VALUES_A_BLOCK // max(width, 3 * len(joints))))
        ]
    found = sum(map(len, blocks))
    # Exporters often miscount by one.
    if found < frames - 1 or not found:
        raise RecordingError(f"{source}: cut off after {found:,} of its {int(frames):,} frames")
    poses = Poses(
        np.concatenate(blocks)[:, None],
        source,
        "BVH",
        dims=3,
        names=[names[index] for index in wanted],
        time_s=np.arange(found, dtype=np.float64) * step_s if step_s else None,
    )
    return recording_of(poses, options)


def _hierarchy(lines: NumberedLines, source: str) -> tuple[list[_Joint], int]:
    """Return the joints, parents first and without end sites, and the number of channels."""
    joints: list[_Joint] = []
    open_joints: list[int | None] = []  # None for an end site
    coming: int | None = None
    width = 0
    for number, statement in _statements(lines):
        where = f"{source}:{number}"
        word, *values = statement.split()
        keyword = word.casefold()
        current = open_joints[-1] if open_joints else None
        if keyword in ("root", "joint"):
            coming = len(joints)
            joints.append(_Joint(" ".join(values), current))
            check_size(where, 1, 1, len(joints))
        elif keyword == "{":
            open_joints.append(coming)
            coming = None
            if len(open_joints) > MAX_NESTING:
                raise RecordingError(f"{where}: nested more than {MAX_NESTING} levels deep")
        elif keyword == "}" and open_joints:
            open_joints.pop()
        elif keyword == "offset" and open_joints and len(values) == 3:
            if current is not None:
                joints[current].offset = _numbers(values, where)
        elif keyword == "channels" and current is not None:
            channels = {name.casefold(): column for column, name in enumerate(values[1:], width)}
            if values[:1] != [str(len(channels))] or not channels.keys() <= _CHANNELS:
                raise RecordingError(f"{where}: {shown(statement)} is not a list of channels")
            joints[current].channels = channels
            width += len(channels)
        elif keyword == "motion" and width and not open_joints:
            return joints, width
        elif joints and keyword != "end":
            raise RecordingError(f"{where}: {shown(statement)} is out of place in the hierarchy")
    cause = "cut off before its MOTION section" if joints else "not BVH: it has no ROOT joint"
    raise RecordingError(f"{source}: {cause}")


def _statements(lines: NumberedLines) -> NumberedLines:
    """Yield the lines with every brace as a line of its own."""
    for number, line in lines:
        for piece in line.replace("{", "\n{\n").replace("}", "\n}\n").split("\n"):
            if piece.strip() and not piece.lstrip().startswith(("#", "//")):
                yield number, piece.strip()


def _stated(lines: NumberedLines, key: str, source: str) -> float:
    number, line = next(lines, (0, ""))
    if not line:
        raise RecordingError(f"{source}: cut off before its frames")
    name, _, value = line.partition(":")
    if name.casefold().split() == key.split():
        stated = _numbers([value.strip()], f"{source}:{number}")[0]
        if 0 <= stated < 1e15:
            return stated
    raise RecordingError(f'{source}:{number}: needs "{key.title()}: NUMBER", found {shown(line)}')


def _numbers(words: Sequence[str], where: str) -> list[float]:
    numbers = []
    for word in words:
        try:
            numbers.append(float(word.replace(",", ".")))
        except ValueError:
            raise RecordingError(f"{where}: {shown(word)} is not a number") from None
    return numbers


def _motion(block: Sequence[tuple[int, str]], width: int, source: str) -> Doubles:
    """Return (frames, channels)."""
    try:
        values = np.loadtxt([line for _, line in block], ndmin=2, comments=None)
        if values.shape[1] == width:
            return values
    except ValueError:
        pass  # the slow way finds the line
    rows = []
    for number, line in block:
        rows.append(_numbers(line.split(), f"{source}:{number}"))
        if len(rows[-1]) != width:
            raise RecordingError(
                f"{source}:{number}: a frame needs {width} values, found {len(rows[-1])}"
            )
    return np.array(rows)


@np.errstate(all="ignore")  # absurd values become missing joints
def _positions(
    joints: Sequence[_Joint], motion: Doubles, wanted: Sequence[int]
) -> NDArray[np.float32]:
    """Return the (frames, wanted, 3) world positions. Position channels replace the offset."""
    needed = set(wanted)
    for index in reversed(range(len(joints))):
        if index in needed and (parent := joints[index].parent) is not None:
            needed.add(parent)
    channels = motion.T
    origin = (np.zeros((3, len(motion))), list(np.eye(3)[:, :, None]))
    # Per joint, its (3, frames) position and its three axes in the world.
    placed: dict[int | None, tuple[Doubles, list[Doubles]]] = {None: origin}
    for index in sorted(needed):
        joint = joints[index]
        position, axes = placed[joint.parent]
        for axis, name in enumerate(("xposition", "yposition", "zposition")):
            along = channels[joint.channels[name]] if name in joint.channels else joint.offset[axis]
            position = position + axes[axis] * along
        axes = list(axes)
        for name, column in joint.channels.items():
            if name.endswith("rotation"):
                angle = np.radians(channels[column])
                cos, sin = np.cos(angle), np.sin(angle)
                a, b = (("xyz".index(name[0]) + step) % 3 for step in (1, 2))
                axes[a], axes[b] = axes[a] * cos + axes[b] * sin, axes[b] * cos - axes[a] * sin
        placed[index] = position, axes
    return np.array([placed[index][0] for index in wanted], np.float32).transpose(2, 0, 1)
