"""Feeding a stream from JSON Lines, a frame a line."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from skelrec.base.limits import MAX_LINE_BYTES
from skelrec.base.text import shown
from skelrec.errors import LayoutError, OnError, RecordingError, UsageError
from skelrec.readers.interpret.timing import stamp_of
from skelrec.readers.json.documents import row_of
from skelrec.readers.json.people import keys_of
from skelrec.readers.json.text import parse_line
from skelrec.readers.results import Detections, of_people
from skelrec.streaming.clock import Stamp

_FORM = '{"time_s": 0.1, "people": [{"id": 0, "joints": [[x, y, z], ...]}]}'


class TakesFrames[Result](Protocol):
    def push(self, joints: Any, time_s: float | None, /) -> Result: ...


def push_lines[Result](
    stream: TakesFrames[Result],
    readline: Callable[[int], bytes],
    on_error: OnError,
    timed: bool = True,
) -> Iterator[Result]:
    """Yield what the stream returns for each line. A bad line goes to `on_error` and is skipped.

    Args:
        timed: frames carry their own times; if not, the stream's `fps` serves where they lack one.
    """
    any_timed = False
    for number, line in enumerate(iter(lambda: readline(MAX_LINE_BYTES), b""), 1):
        where = f"line {number}"
        try:
            if len(line) == MAX_LINE_BYTES:
                while line and not line.endswith(b"\n"):
                    line = readline(MAX_LINE_BYTES)
                raise RecordingError(f"{where}: longer than {MAX_LINE_BYTES:,} bytes")
            if not line.strip():
                continue
            people, stamp = parse_frame(line, where)
            if stamp is None and any_timed:
                raise RecordingError(f"{where}: has no time_s, unlike the frames before it")
            if stamp is None and timed:
                raise UsageError(f"{where} has no time_s; give every frame one, or pass --fps")
            any_timed = stamp is not None
            try:
                result = stream.push(people, stamp)
            except (RecordingError, LayoutError) as error:
                raise type(error)(f"{where}: {error}") from error
        except RecordingError as error:
            on_error(error)
        else:
            yield result


def parse_frame(line: str | bytes, where: str) -> tuple[Detections | None, Stamp | None]:
    """Return a line's people and its time; `where` names the line in messages."""
    value = parse_line(line, where)
    keys = keys_of(tuple(value) if isinstance(value, dict) else ())
    row = row_of(value, where)
    if not (isinstance(value, dict) and (row.people or keys.joints or "people" in keys.roles)):
        raise RecordingError(f"{where}: a frame must look like {_FORM}")
    stamp = None
    if row.time is not None:
        if (number := stamp_of(row.time)) is None:
            raise RecordingError(f"{where}: {shown(row.time)} is not a time")
        stamp = Stamp(number)
        stamp.key = "seconds" if ":" in row.time else row.time_key
    return of_people(row.people, where), stamp
