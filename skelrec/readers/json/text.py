"""Reading a JSON document an item at a time: an hour of poses is gigabytes of text."""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from skelrec.base.limits import MAX_NESTING
from skelrec.errors import RecordingError

BLOCK_SIZE = 2**20  # a value that the window cuts is parsed again
_BLANKS = re.compile(r"[ \t\r\n]*")
_DECODER = json.JSONDecoder()
_MARGIN = 64  # a value or a fault this near the end of the window may only have been cut by it


def parse_line(line: str | bytes, where: str) -> Any:
    """Return the value on one line of JSON Lines."""
    try:
        return json.loads(line)
    except (ValueError, RecursionError) as error:
        raise invalid_json(where, error) from error


def invalid_json(where: str, error: Exception) -> RecordingError:
    if isinstance(error, RecursionError):
        return RecordingError(f"{where}: nested more than {MAX_NESTING} levels deep")
    cause = error.msg.removesuffix(" at") if isinstance(error, json.JSONDecodeError) else error
    return RecordingError(f"{where}: not valid JSON: {cause}")


class JsonCursor:
    """A place in a JSON file, of which only a window is in memory."""

    def __init__(self, file: TextIO, source: str) -> None:
        self._file, self._source = file, source
        self._text, self._at = "", 0
        self._line, self._counted = 1, 0

    @property
    def where(self) -> str:
        """The file and the line of the cursor."""
        self._line += self._text.count("\n", self._counted, self._at)
        self._counted = self._at
        return f"{self._source}:{self._line}"

    def peek(self) -> str:
        """Move to the next character that is not blank and return it; "" at the end."""
        while True:
            blanks = _BLANKS.match(self._text, self._at)
            self._at = blanks.end() if blanks else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def value(self) -> Any:
        """Return the whole value at the cursor."""
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                at_edge = error.pos > len(self._text) - _MARGIN or "Unterminated" in error.msg
                if at_edge and self._read_more():
                    continue
                self._at = error.pos
                raise self._fault(error) from error
            except (ValueError, RecursionError) as error:
                raise invalid_json(self.where, error) from error
            if end < len(self._text) - _MARGIN or not self._read_more():
                self._at = end
                return value

    def items(self) -> Iterator[tuple[str, Any]]:
        """Yield the place and value of each item of the array at the cursor."""
        for _ in self._members("]"):
            yield self.where, self.value()

    def keys(self) -> Iterator[str]:
        """Yield each key of the object at the cursor; the caller must read its value."""
        for _ in self._members("}"):
            key = self.value()
            self._expect(":")
            yield str(key)

    def finish(self) -> None:
        if self.peek():
            raise self._fault(ValueError("text follows the end of the document"))

    def _members(self, closing: str) -> Iterator[None]:
        self._at += 1
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self._expect(",")
        self._at += 1

    def _expect(self, mark: str) -> None:
        if self.peek() != mark:
            raise self._fault(ValueError(f"Expecting {mark!r} delimiter"))
        self._at += 1

    def _fault(self, error: ValueError) -> RecordingError:
        if not self._text[self._at :].strip() and not self._read_more():
            return RecordingError(f"{self.where}: cut off before the end of its JSON")
        return invalid_json(self.where, error)

    def _read_more(self) -> bool:
        # Doubling keeps the retries on one large value linear.
        more = self._file.read(max(BLOCK_SIZE, len(self._text) - self._at))
        if more:
            self._line += self._text.count("\n", self._counted, self._at)
            self._text, self._at, self._counted = self._text[self._at :] + more, 0, 0
        return bool(more)
