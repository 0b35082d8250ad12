"""What `stream -` and `count -` share: frames from standard input, and timed lines out."""

import signal
import sys
from collections.abc import Iterator
from typing import IO, TYPE_CHECKING, Any, Protocol, Self

from skelrec.errors import OnError
from skelrec.readers.options import ReadOptions
from skelrec_cli.output import Notes, print_json, print_line

if TYPE_CHECKING:
    from skelrec import Event, RepetitionSet


class Live[Result](Protocol):
    """A stream or a counter."""

    @property
    def notes(self) -> tuple[str, ...]: ...
    def push(self, joints: Any, time_s: float | None, /) -> Result: ...
    def close(self) -> Result: ...


def fed_from_input[Result](
    live: Live[Result], options: ReadOptions, on_error: OnError
) -> Iterator[Result]:
    """Yield what each line of standard input ends, then what is still open. Notes are printed."""
    from skelrec.streaming.lines import push_lines

    notes = Notes()
    with _Interruptible(sys.stdin.buffer) as lines:
        for ended in push_lines(live, lines.readline, on_error, options.fps is None):
            notes(*live.notes)
            yield ended
        ended = live.close()
        notes(*live.notes)
        yield ended


def print_span(one: "Event | RepetitionSet", text: str, as_json: bool, provisional: bool) -> None:
    if as_json:
        print_json(one.to_dict() | ({"provisional": True} if provisional else {}))
    else:
        end = "     ..." if provisional else f"{one.end_s:8.2f}"
        print_line(f"{one.start_s:8.2f} to {end} s  person {one.person}  {text}")


class _Interruptible:
    """Reads lines so that Ctrl-C is the end of the input, and never breaks off work on a line.

    On leaving, it ends the command with the shell's status for Ctrl-C, if that was pressed.
    """

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._waiting = self._interrupted = False

    def __enter__(self) -> Self:
        self._handler = signal.signal(signal.SIGINT, self._interrupt)
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        signal.signal(signal.SIGINT, self._handler)
        if self._interrupted and kind is None:
            raise SystemExit(128 + signal.SIGINT)

    def readline(self, limit: int) -> bytes:
        try:
            self._waiting = True
            line = b"" if self._interrupted else self._file.readline(limit)
            self._waiting = False
        except KeyboardInterrupt:
            return b""
        return line

    def _interrupt(self, *_: object) -> None:
        self._interrupted = True
        if self._waiting:
            self._waiting = False
            raise KeyboardInterrupt
