"""Opening text files, and comparing names whatever their case and punctuation."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import TextIO

from skelrec.base.limits import MAX_LINE_BYTES
from skelrec.errors import RecordingError

BLOCK_SIZE = 2**20
NUMBER = re.compile(r"(?<![\w.])[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.])")
Lines = tuple[int, list[str]]
"""The number of a first line, and the lines from there on."""


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            yield file
    except UnicodeDecodeError as error:
        raise RecordingError(f"{path}: not UTF-8 text; if it is text, save it as UTF-8") from error


def line_blocks(file: TextIO, source: str, number: int = 1) -> Iterator[Lines]:
    """Yield whole lines a block at a time, so that memory does not grow with the file."""
    while text := file.read(BLOCK_SIZE):
        rest = file.readline(MAX_LINE_BYTES)
        lines = (text + rest).removesuffix("\n").split("\n")
        if len(rest) == MAX_LINE_BYTES:
            raise line_too_long(source, number + len(lines) - 1)
        yield number, lines
        number += len(lines)


def numbered_lines(file: TextIO, source: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    for first, lines in line_blocks(file, source):
        yield from (item for item in enumerate(lines, first) if item[1].strip())


def line_too_long(source: str, number: int) -> RecordingError:
    return RecordingError(
        f"{source}:{number}: a line is over the limit of {MAX_LINE_BYTES:,} bytes"
    )


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """Return "lefthipx" for "Left_Hip.X"."""
    return re.sub(r"[\W_]+", "", name.casefold())


def shown(value: object) -> str:
    """Return a value from a file, quoted and short enough for a message."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return repr(text if len(text) <= 40 else text[:40] + "...")
