"""NTU RGB+D `.skeleton` files."""

from pathlib import Path
from typing import IO

import numpy as np

from skelrec.base.arrays import Floats, Ints
from skelrec.base.decimals import MAX_WIDTH, parse_decimals
from skelrec.base.limits import MAX_LINE_BYTES, check_size
from skelrec.base.text import as_utf8, line_too_long, shown
from skelrec.errors import RecordingError
from skelrec.motion.recording import Recording
from skelrec.readers.interpret.detections import by_frame
from skelrec.readers.interpret.poses import Poses, recording_of
from skelrec.readers.options import ReadOptions

# A line's kind shows in its number of fields.
_COUNT, _BODY, _JOINT = 1, 10, 12
_BODY_HEAD = bytes([_BODY, _COUNT])
BLOCK_SIZE = 2**20
_NEEDS = {_COUNT: "a count needs 1 value", _BODY: "a body needs 10", _JOINT: "a joint needs 12"}


def read_skeleton(path: Path, options: ReadOptions) -> Recording:
    with path.open("rb") as file:
        return parse_skeleton(file, str(path), options)


def parse_skeleton(file: IO[bytes], source: str, options: ReadOptions) -> Recording:
    """Return the recording in an open `.skeleton` file."""
    lines, file = _Lines(source), as_utf8(file)
    while block := file.read(BLOCK_SIZE):
        if len(rest := file.readline(MAX_LINE_BYTES)) == MAX_LINE_BYTES:
            raise line_too_long(source, lines.seen + block.count(b"\n") + 1)
        lines.add(block + rest)
    bodies_in_frames, joint_count = _follow_counts(lines)
    if not joint_count:
        raise RecordingError(f"{source}: nobody is in any frame")
    frames = len(bodies_in_frames)
    joints, ids = by_frame(
        np.concatenate(lines.joints).reshape(-1, joint_count, 3),
        np.repeat(np.arange(frames), bodies_in_frames),
        frames,
        lines.ids,
        source,
    )
    poses = Poses(joints, source, "NTU skeleton", dims=3, usual=("kinect2", "kinect1"), ids=ids)
    return recording_of(poses, options)


class _Lines:
    """A file's lines that are not blank, sorted by kind without visiting each in Python."""

    def __init__(self, source: str) -> None:
        self.source = source
        self.fields = bytearray()  # per line, how many it has
        self.counts: list[bytes] = []
        self.ids: list[str] = []
        self.joints: list[Floats] = []
        self._numbers: list[Ints] = []
        self.seen = 0

    def add(self, block: bytes) -> None:
        block = block.replace(b"\0", b"?")  # or a binary file would pass for blanks
        if b"\n" not in block:
            block = block.replace(b"\r", b"\n")
        block = b"".join([b" ", block.removesuffix(b"\n"), b"\n.", b" " * MAX_WIDTH])
        text = np.frombuffer(block, np.uint8)
        filled = text > ord(" ")
        before = np.flatnonzero(filled[1:] > filled[:-1])  # the blank before each word
        ends = np.searchsorted(before, np.flatnonzero(text == ord("\n")))
        first = np.concatenate([[0], ends[:-1]])
        fields = ends - first

        def first_words(kind: int) -> list[bytes]:
            words = first[fields == kind]
            spans = zip(before[words].tolist(), before[words + 1].tolist(), strict=True)
            return [block[start:end].strip() for start, end in spans]

        self.counts += first_words(_COUNT)
        self.ids += [word.decode(errors="replace") for word in first_words(_BODY)]
        joint_lines = np.flatnonzero(fields == _JOINT)
        words = (first[joint_lines, None] + np.arange(3)).ravel()
        starts, stops = before[words] + 1, before[words + 1]
        values, plain = parse_decimals(text, starts, stops)
        for index in np.flatnonzero(~plain).tolist():
            word = block[starts[index] : stops[index]]
            try:
                values[index] = float(word.replace(b",", b"."))
            except ValueError:
                where = f"{self.source}:{self.seen + joint_lines[index // 3] + 1}"
                raise RecordingError(f"{where}: {shown(word.strip())} is not a number") from None
        with np.errstate(over="ignore"):
            self.joints.append(values.astype(np.float32))
        kept = np.flatnonzero(fields)
        self.fields += np.minimum(fields[kept], 255).astype(np.uint8).tobytes()
        self._numbers.append(kept + (self.seen + 1))
        self.seen += len(fields)

    def fault(self, index: int, cause: str) -> RecordingError:
        return RecordingError(f"{self.source}:{np.concatenate(self._numbers)[index]}: {cause}")


def _follow_counts(lines: _Lines) -> tuple[list[int], int]:
    """Check the lines against the file's counts; return the bodies per frame and their joints."""
    fields, counts, at = lines.fields, iter(lines.counts), 0
    bodies_in_frames: list[int] = []
    if not fields:
        raise RecordingError(f"{lines.source}: the file is empty")

    def expect(kinds: bytes) -> None:
        nonlocal at
        if not fields.startswith(kinds, at):
            for index, (kind, found) in enumerate(zip(kinds, fields[at:], strict=False), at):
                if found != kind and (index == 0 or index + 1 < len(fields)):
                    values = "" if kind == _COUNT else " values"
                    raise lines.fault(index, f"{_NEEDS[kind]}{values}, found {found}")
            raise lines.fault(-1, f"cut off in frame {len(bodies_in_frames) + 1:,} of {frames:,}")
        at += len(kinds)

    def count(kinds: bytes = bytes([_COUNT])) -> int:
        expect(kinds)
        word = next(counts)
        if not (word.isdigit() and len(word) < 20):
            raise lines.fault(at - 1, f"{shown(word)} is not a count")
        return int(word)

    frames, joint_count, joint_lines = count(), 0, b""
    check_size(lines.source, frames, 1, 1)
    for _ in range(frames):
        bodies = count()
        for _ in range(bodies):
            stated = count(_BODY_HEAD)
            if not joint_count:
                check_size(lines.source, 1, 1, stated)
                joint_count, joint_lines = stated, bytes([_JOINT]) * stated
            if stated != joint_count or not stated:
                raise lines.fault(at - 1, f"a body has {stated} joints, not {joint_count or 25}")
            expect(joint_lines)
        bodies_in_frames.append(bodies)
    if at < len(fields):
        raise lines.fault(at, f"goes on after the {frames:,} frames that it states")
    return bodies_in_frames, joint_count
