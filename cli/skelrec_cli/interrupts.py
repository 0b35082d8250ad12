"""Reading lines so that Ctrl-C is the end of the input, and never breaks off work on a line."""

import signal
from typing import IO, Self


class Interruptible:
    """On leaving, it ends the command with the shell's status for Ctrl-C, if that was pressed."""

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
