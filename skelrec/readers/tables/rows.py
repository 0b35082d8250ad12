"""Reading a table's rows: whole blocks with NumPy, and cell by cell where a block is irregular."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skelrec.base.arrays import Floats, Ints
from skelrec.base.limits import MAX_POINTS
from skelrec.base.text import Lines, shown, squashed
from skelrec.errors import RecordingError
from skelrec.readers.interpret.vocabulary import STATES, SUMMARIES
from skelrec.readers.tables.text import (
    Table,
    is_blank,
    is_comment,
    is_numeric,
    numbers_in_brackets,
    split_cells,
    unwrapped,
)

_GROUPED = re.compile(r"[-+]?[0-9]{1,3}([,.' \xa0\u202f][0-9]{3})+")


@dataclass(frozen=True, eq=False)
class Labels:
    """A column of text, stored as an index into its distinct `texts` for each row."""

    codes: NDArray[np.int32]
    texts: list[str]

    def at(self, rows: Ints) -> list[str]:
        return [self.texts[code] for code in self.codes[rows].tolist()]


def cell_value(cell: str, table: Table, lenient: bool = False) -> float:
    """Return a cell's number, NaN if it is blank; with `lenient`, also if it is no number."""
    text = unwrapped(cell.strip()).replace("−", "-")
    whole, mark, fraction = text.partition("," if table.decimal_comma else ".")
    if _GROUPED.fullmatch(whole) and (mark or whole.lstrip("+-")[0] != "0"):
        whole = re.sub(r"[^-0-9]", "", whole)
    try:
        return float(f"{whole}.{fraction}" if fraction else whole)
    except ValueError:
        if is_blank(text):
            return math.nan
        if squashed(text) in STATES or lenient:
            return STATES.get(squashed(text), math.nan)
        raise


def _ungrouped(texts: list[str], table: Table) -> list[str]:
    """Return a column of times or frame numbers without its marks between thousands."""
    mark = "," if table.decimal_comma else "."
    wholes = {text.partition(mark)[0] for text in texts}
    grouped = [whole for whole in wholes if not whole.isdecimal() and not is_blank(whole)]
    if grouped and all(_GROUPED.fullmatch(whole) and whole[0] != "0" for whole in grouped):
        return [text if is_blank(text) else repr(cell_value(text, table)) for text in texts]
    return texts


def _flattened(cells: list[str], bracketed: Mapping[int, int]) -> list[str]:
    """Return a row with the numbers of its bracketed cells appended."""
    numbers: list[str] = []
    for column, size in bracketed.items():
        found = numbers_in_brackets(cells[column])
        if len(found) != size and any(map(str.isdigit, cells[column])):
            raise ValueError(f"{shown(cells[column])} needs {size} numbers")
        numbers += found or [""] * size
    return cells + numbers


class RowReader:
    """Reads the `points` (..., values) of each row as numbers and its `roles` as text."""

    def __init__(
        self, table: Table, points: Ints, roles: Mapping[str, int], bracketed: Mapping[int, int]
    ) -> None:
        self._table, self._points, self._roles, self._bracketed = table, points, roles, bracketed
        self._numeric = points[points >= 0].tolist()
        self._record = np.dtype(
            [("numbers", np.float32, (len(self._numeric),)), ("texts", object, (len(roles),))]
        )

    @np.errstate(over="ignore")
    def read(self, blocks: Iterable[Lines]) -> tuple[Floats, dict[str, Labels]]:
        """Return (rows, *points.shape) values, and each role's column."""
        data, rows = bytearray(), 0
        codes = {role: bytearray() for role in self._roles}
        known = {role: defaultdict[str, int](count().__next__) for role in self._roles}
        for first, lines in blocks:
            skipped = max(0, self._table.first_line - first)
            lines = lines[skipped:]
            records = self._regular(lines)
            if records is None:
                records = self._irregular(first + skipped, lines)
            values = np.full((len(records), *self._points.shape), np.nan, np.float32)
            values[:, self._points >= 0] = records["numbers"]
            data += values.tobytes()
            for role, texts in zip(self._roles, records["texts"].T, strict=True):
                codes[role] += np.fromiter(map(known[role].__getitem__, texts), np.int32).tobytes()
            rows += len(records)
            if rows * math.prod(self._points.shape[:-1]) > MAX_POINTS:
                raise RecordingError(
                    f"{self._table.source}: over the limit of {MAX_POINTS:,} joint positions"
                )
        labels = {
            role: Labels(np.frombuffer(codes[role], np.int32), [text.strip() for text in texts])
            for role, texts in known.items()
        }
        for role in labels.keys() & {"frame", "time"}:
            labels[role] = Labels(labels[role].codes, _ungrouped(labels[role].texts, self._table))
        return np.frombuffer(data, np.float32).reshape(rows, *self._points.shape), labels

    def _regular(self, lines: list[str]) -> NDArray[Any] | None:
        """Return a block in which every row is whole and every number plain; otherwise None."""
        table = self._table
        lines = list(filter(str.strip, lines))
        if self._bracketed or not lines or self._is_remark(split_cells(lines[-1], table.separator)):
            return None
        if table.separator == " ":
            widths = {len(line.split()) for line in lines}
        else:
            widths = {marks + 1 for marks in set(map(str.count, lines, repeat(table.separator)))}
        if len(widths) > 1 or widths.pop() > len(table.header):
            return None
        if table.decimal_comma:
            if table.separator == "," or "label" in self._roles or any("." in x for x in lines):
                return None
            lines = [line.replace(",", ".") for line in lines]
        records = self._parsed(lines)
        if records is None and table.separator != " ":
            return self._parsed(list(map(self._with_nan_for_empty, lines)))
        return records

    def _parsed(self, lines: list[str]) -> NDArray[Any] | None:
        try:
            return np.loadtxt(
                lines,
                self._record,
                comments=None,
                delimiter=self._table.separator.strip(" ") or None,
                usecols=[*self._numeric, *self._roles.values()],
                quotechar='"',
                ndmin=1,
            )
        except ValueError:
            return None

    def _with_nan_for_empty(self, line: str) -> str:
        """Fill the cells of lost joints, which would send their whole block the slow way."""
        mark = self._table.separator
        empty, filled = mark * 2, f"{mark}nan{mark}"
        if empty not in line or self._is_remark(split_cells(line, mark)):
            return line
        return (line + mark).replace(empty, filled).replace(empty, filled)[:-1]

    def _irregular(self, first: int, lines: Sequence[str]) -> NDArray[Any]:
        records = []
        for number, line in enumerate(lines, first):
            cells = split_cells(line, self._table.separator)
            if self._is_remark(cells):
                continue
            try:
                cells = _flattened(self._whole(cells), self._bracketed)
                numbers = self._numbers([cells[column] for column in self._numeric])
            except ValueError as error:
                raise RecordingError(f"{self._table.source}:{number}: {error}") from None
            records.append((numbers, [cells[column] for column in self._roles.values()]))
        return np.array(records, self._record)

    def _is_remark(self, cells: Sequence[str]) -> bool:
        """Return whether a row is empty, a comment, a lone note, a total or the header again."""
        filled = [cell for cell in cells if cell and not cell.isspace()]
        if not filled or is_comment(filled[0]):
            return True
        if len(filled) == 1:
            return not (
                is_numeric(filled[0]) or is_blank(filled[0]) or numbers_in_brackets(filled[0])
            )
        if squashed(filled[0]) in SUMMARIES:
            return True
        return filled[0].strip() in self._table.header and (
            [cell.strip() for cell in filled] == list(filter(None, self._table.header))
        )

    def _whole(self, cells: list[str]) -> list[str]:
        """Return a row with a cell for every column; it may stop short only between joints."""
        width = len(self._table.header)
        if len(cells) != width:
            coordinates = self._points[..., :3]
            there = (coordinates >= 0) & (coordinates < len(cells))
            split = there.any(axis=-1) & (coordinates >= len(cells)).any(axis=-1)
            if split.any() or any(map(str.strip, cells[width:])):
                raise ValueError(f"a row needs {width} values, found {len(cells)}")
        return cells[:width] + [""] * (width - len(cells))

    def _numbers(self, cells: Sequence[str]) -> list[float]:
        if not self._table.decimal_comma:
            try:
                return [float(cell or "nan") for cell in cells]
            except ValueError:
                pass
        numbers = []
        for cell in cells:
            try:
                numbers.append(cell_value(cell, self._table))
            except ValueError:
                raise ValueError(f"{shown(cell)} is not a number") from None
        return numbers
