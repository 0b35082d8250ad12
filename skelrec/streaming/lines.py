"""Feeding a stream from JSON Lines, a frame a line."""

from collections.abc import Callable, Iterator

from skelrec.base.limits import MAX_LINE_BYTES
from skelrec.errors import LayoutError, OnError, RecordingError, UsageError
from skelrec.streaming.events import Event
from skelrec.streaming.json_frames import parse_frame
from skelrec.streaming.stream import Stream


def push_lines(
    stream: Stream, readline: Callable[[int], bytes], on_error: OnError, timed: bool = True
) -> Iterator[list[Event]]:
    """Yield the events that each line ends. A bad line goes to `on_error` and is skipped.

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
            time_s, joints, ids = parse_frame(line, where)
            if time_s is None and any_timed:
                raise RecordingError(f"{where}: has no time_s, unlike the frames before it")
            if time_s is None and timed:
                raise UsageError(f"{where} has no time_s; give every frame one, or pass --fps")
            any_timed = time_s is not None
            try:
                events = stream.push(joints, time_s, ids)
            except (RecordingError, LayoutError) as error:
                raise type(error)(f"{where}: {error}") from error
        except RecordingError as error:
            on_error(error)
        else:
            yield events
