"""Opening text files, and comparing names whatever their case and punctuation."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import IO, Any, TextIO
from unicodedata import normalize

from skelrec.base.limits import MAX_LINE_BYTES
from skelrec.errors import RecordingError

BLOCK_SIZE = 2**18  # larger blocks leave the processor's cache
NUMBER = re.compile(r"(?<![\w.])[-+]?(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?(?![\w.])")
_SAMPLE_BYTES = 4 * 2**20
_CODECS = {"utf_8": "utf-8-sig", "utf_16": "utf-16", "cp1252": "cp1252"}
_QUOTED = re.compile(r'(?<![^,;\t|\n ])"(?:[^"]++|"")*+"(?![^,;\t|\n ])')
_CELL_LINES = 1000
Lines = tuple[int, list[str]]
"""The number of a first line, and the lines from there on."""


@contextmanager
def open_text(path: Path) -> Iterator[TextIO]:
    with path.open("rb") as binary, decoded(binary) as file:
        yield file


def decoded(file: IO[bytes]) -> "TextIOWrapper[Any]":
    """Return the text of a format that programs write, whose keys and numbers are all ASCII."""
    encoding = json.detect_encoding(file.read(4))
    file.seek(0)
    return TextIOWrapper(file, encoding, "replace")


def as_utf8(file: IO[bytes]) -> IO[bytes]:
    """Return the same text as `decoded`, but as UTF-8 bytes, for a parser that works on those."""
    if (text := decoded(file)).encoding == "utf-8":
        return text.detach()
    with text:
        return BytesIO(text.read().encode())


def open_spreadsheet_text(path: Path) -> TextIO:
    """Open text whose words matter, which a spreadsheet may also have saved as Windows-1252."""
    from charset_normalizer import from_bytes

    with path.open("rb") as file:
        # Half a character at the end of the sample would rule UTF-8 out.
        sample = file.read(_SAMPLE_BYTES)
        sample = sample.rstrip(bytes(range(128, 256))) if file.peek(1) else sample
    # With no text to score for oddness, the first encoding that decodes the sample is taken.
    match = from_bytes(
        sample, steps=1, chunk_size=1, cp_isolation=[*_CODECS], preemptive_behaviour=False
    ).best()
    if match is None:
        raise RecordingError(f"{path}: not text in UTF-8, UTF-16 or Windows-1252")
    return path.open(encoding=_CODECS[match.encoding], errors="replace")


def line_blocks(file: TextIO, source: str, quoted: bool = False) -> Iterator[Lines]:
    """Yield whole lines a block at a time, so that memory does not grow with the file.

    With `quoted`, a line break in a quoted cell becomes a space, and an empty line after its row
    keeps the numbers of later lines right.
    """
    number = 1
    while text := file.read(BLOCK_SIZE):
        text += (rest := file.readline(MAX_LINE_BYTES))
        if len(rest) == MAX_LINE_BYTES:
            raise line_too_long(source, number + text.count("\n"))
        lines = _rows_of(text, file) if quoted and '"' in text else _lines_of(text)
        yield number, lines
        number += len(lines)


def _lines_of(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n")


def _rows_of(text: str, file: TextIO) -> list[str]:
    lines, quotes = _lines_of(text), text.count('"')
    if not any(line.count('"') % 2 for line in lines):
        return lines
    for _ in range(_CELL_LINES):  # the block may end inside a cell
        if not quotes % 2 or not (line := file.readline(MAX_LINE_BYTES)):
            break
        lines.append(line.removesuffix("\n"))
        quotes += line.count('"')
    rows = _QUOTED.sub(lambda cell: cell[0].replace("\n", "\r"), "\n".join(lines)).split("\n")
    return [line for row in rows for line in (row.replace("\r", " "), *[""] * row.count("\r"))]


def numbered_lines(file: TextIO, source: str, quoted: bool = False) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, with their numbers."""
    for first, lines in line_blocks(file, source, quoted):
        yield from (item for item in enumerate(lines, first) if item[1].strip())


def line_too_long(source: str, number: int) -> RecordingError:
    return RecordingError(
        f"{source}:{number}: a line is over the limit of {MAX_LINE_BYTES:,} bytes"
    )


@lru_cache(maxsize=4096)
def squashed(name: str) -> str:
    """Return "lefthipx" for "Left_Hip.X"."""
    return re.sub(r"[\W_]+", "", normalize("NFKC", name).casefold())


def tidied(text: str) -> str:
    """Return a name that someone typed with single spaces, whole accents and no control codes."""
    return " ".join(re.sub(r"\x1b\[[0-9;]*m|[\0\u200b\ufeff]", "", normalize("NFC", text)).split())


def shown(value: object) -> str:
    """Return a value from a file, quoted and short enough for a message."""
    text = value.decode(errors="replace") if isinstance(value, bytes) else str(value)
    return repr(text if len(text) <= 40 else text[:40] + "...")
