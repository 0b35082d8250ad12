"""NTU RGB+D `.skeleton` files."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, filterfalse, islice
from pathlib import Path
from typing import IO

import numpy as np

from skelrec.base.arrays import Floats
from skelrec.base.limits import check_size
from skelrec.base.text import decoded, line_blocks, numbered_lines, shown
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.detections import by_frame
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions

_BODY_FIELDS, _JOINT_FIELDS = 10, 12
_COLUMNS = (0, 1, 2, -12)  # the twelfth field from the end is the first only if a line has twelve
_BODIES_A_BLOCK = 200


class _LineError(Exception):
    """Its arguments are the line's index among those that are not blank, and the cause."""


def read_skeleton(path: Path, options: ReadOptions) -> Recording:
    with path.open("rb") as file:
        return parse_skeleton(file, str(path), options)


def parse_skeleton(binary: IO[bytes], source: str, options: ReadOptions) -> Recording:
    """Return the recording in an open `.skeleton` file."""
    # Translating the line ends, which in NTU are CR LF, would cost a tenth more.
    with decoded(binary, newline="\n") as file:
        blocks = (block for _, block in line_blocks(file, source))
        lines = filterfalse(str.isspace, filter(None, chain.from_iterable(blocks)))
        try:
            joints, frame_of, frames, ids = _bodies(lines, source)
        except _LineError as error:
            # Only an error needs line numbers, so they are counted on a second pass.
            index, cause = error.args
            file.seek(0)
            number = max(number for number, _ in islice(numbered_lines(file, source), index + 1))
            raise RecordingError(f"{source}:{number}: {cause}") from None
    joints, arranged_ids = by_frame(joints, np.array(frame_of), frames, ids, source)
    poses = Poses(joints, source, "NTU skeleton", 3, usual=("kinect2", "kinect1"), ids=arranged_ids)
    return recording_of(poses, options)


def _bodies(lines: Iterator[str], source: str) -> tuple[Floats, list[int], int, list[str]]:
    """Return (bodies, joints, 3), each body's frame, the number of frames and each body's id."""
    blocks, frame_of, ids = [], [], []
    waiting: dict[int, list[str]] = {}  # the joint lines not yet parsed, by their first index
    frame = frames = joint_count = 0
    at, line = -1, ""  # the last line that was taken, and its index

    def fault(cause: str) -> Exception:
        if not (at or line):
            return RecordingError(f"{source}: the file is empty")
        return _LineError(at, cause if line else f"cut off in frame {frame + 1:,} of {frames:,}")

    def number() -> int:
        nonlocal at, line
        at, line = at + 1, next(lines, "").strip()
        if line.isdecimal() and len(line) < 20:
            return int(line)
        if (found := len(line.split())) > 1:
            raise fault(f"a count needs 1 value, found {found}")
        raise fault(f"{shown(line)} is not a count")

    try:
        check_size(source, frames := number(), 1, 1)
        for frame in range(frames):
            for _ in range(number()):
                at, line = at + 1, next(lines, "")
                if len(body := line.split()) != _BODY_FIELDS:
                    raise fault(f"a body needs 10 values, found {len(body)}")
                stated = number()
                if not joint_count:
                    check_size(source, 1, 1, joint_count := stated)
                if stated != joint_count or not stated:
                    raise fault(f"a body has {stated} joints, not {joint_count or 25}")
                if len(joint_lines := list(islice(lines, stated))) < stated:
                    at, line = at + stated, ""
                    raise fault("")
                waiting[at + 1] = joint_lines
                at += stated
                frame_of.append(frame)
                ids.append(body[0])
                if len(waiting) == _BODIES_A_BLOCK:
                    blocks.append(_positions(waiting))
                    waiting.clear()
        if next(lines, None):
            raise _LineError(at + 1, f"goes on after the {frames:,} frames that it states")
    finally:
        # A wrong joint line upsets the counts after it, so its error replaces theirs.
        if waiting:
            blocks.append(_positions(waiting))
    if not blocks:
        raise RecordingError(f"{source}: nobody is in any frame")
    return np.concatenate(blocks).reshape(-1, joint_count, 3), frame_of, frames, ids


@np.errstate(over="ignore")
def _positions(bodies: dict[int, list[str]]) -> Floats:
    """Return (lines, 3) from the joint lines of some bodies."""
    lines = list(chain(*bodies.values()))
    for delimiter in (" ", None):  # single spaces are quicker than any blanks
        with suppress(ValueError):
            values = np.loadtxt(lines, np.float32, None, delimiter, usecols=_COLUMNS, ndmin=2)
            if values[:, 0].tobytes() == values[:, 3].tobytes():
                return values[:, :3]
    numbers = []
    for first, lines in bodies.items():
        for index, words in enumerate(map(str.split, lines), first):
            if len(words) != _JOINT_FIELDS:
                raise _LineError(index, f"a joint needs 12 values, found {len(words)}")
            for word in words[:3]:
                try:
                    numbers.append(float(word.replace(",", ".")))
                except ValueError:
                    raise _LineError(index, f"{shown(word)} is not a number") from None
    return np.array(numbers, np.float32).reshape(-1, 3)
