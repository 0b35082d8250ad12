"""How a table is written: its separator, its decimal mark, and where its header and rows are."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from skelrec.base.limits import MAX_TABLE_COLUMNS
from skelrec.base.text import NUMBER, Lines, line_blocks
from skelrec.errors import RecordingError
from skelrec.readers.interpret.point_columns import find_points
from skelrec.readers.interpret.vocabulary import MIN_JOINTS
from skelrec.readers.tables.headers import column_names

_SEPARATORS = ("\t", ";", "|", ",", " ")
_HEAD_LINES = 10_000  # a recording may begin with minutes in which nobody is seen
_SAMPLE_CHARACTERS, _SAMPLE_LINES = 20_000, 12
_TITLE_LINES = 40
_NUMERIC = re.compile(r"\s*[-+−]?[0-9.,' \xa0\u202f]*[0-9]\.?([eE][-+]?[0-9]+)?\s*")
# What Python, R, C++, C# and spreadsheets write for a value that they do not have.
_BLANKS = frozenset(
    ("", "nan", "na", "n/a", "none", "null", "-", "--", "?", "[]", "<na>", "-nan(ind)", "∞", "-∞")
) | {"#n/a", "#div/0!", "#value!", "#num!", "#ref!"}
_WRAPPED = re.compile(r" *(?:tensor|np\.\w+)\(([^(),]*)(?:,[^()]*)?\)")
_BRACKETED = re.compile(r"[\[({].*[0-9].*[\])}]")
_DATE = re.compile(r"\b[0-9]{1,4}([-/:])[0-9]{1,2}\1[0-9]{1,4}\b")
# As in "fps: 25", Qualisys's "FREQUENCY 100", and the number below Vicon's title "Trajectories".
_RATE = re.compile(
    r"(?:\b(?:fps|frame[ _]?rate|frequency)[ \t,;:=]{1,9}|^\W?trajectories\W++)([0-9.]{1,12})",
    re.IGNORECASE | re.MULTILINE,
)
_VICON_SECTIONS = ("trajectories", "devices", "events", "joints", "model outputs", "segments")


@dataclass(frozen=True)
class Table:
    """The shape of a table, as its first lines show it.

    Attributes:
        header: a name for each column; empty names where it has no header.
        sample: its first full rows.
        first_line: the number of the line at which its rows begin.
        fps: the frame rate, if a line above the header states it.
    """

    source: str
    separator: str
    decimal_comma: bool
    header: tuple[str, ...]
    sample: list[list[str]]
    first_line: int
    fps: str | None = None


def split_cells(line: str, separator: str) -> list[str]:
    if '"' not in line:
        return line.split(None if separator == " " else separator)
    text = line.strip() if separator == " " else line
    try:
        return next(csv.reader([text], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return [line]


def is_blank(cell: str) -> bool:
    return cell.strip().casefold() in _BLANKS


def is_comment(first_cell: str) -> bool:
    return first_cell.lstrip().startswith("#") and not is_blank(first_cell)


def unwrapped(cell: str) -> str:
    """Return "0.5" for "np.float32(0.5)" or "tensor(0.5, device='cuda:0')"."""
    wrapped = cell.endswith(")") and _WRAPPED.fullmatch(cell)
    return wrapped[1] if wrapped else cell


def is_numeric(cell: str) -> bool:
    return len(cell) < 100 and bool(_NUMERIC.fullmatch(unwrapped(cell) if ")" in cell else cell))


def numbers_in_brackets(cell: str) -> list[str]:
    """Return the numbers of a cell such as "[0.1, 0.2]"; none for any other cell."""
    bracketed = cell.rstrip().endswith(("]", ")", "}")) and _BRACKETED.search(cell[:200] + "]")
    numbers = NUMBER.findall(unwrapped(cell)) if bracketed else []
    return numbers if len(numbers) > 1 else []


def looks_like_poses(line: str) -> bool:
    """Return whether a line is mostly numbers, or is a header with x and y columns."""
    cells = re.split(r"[,;|\s]+", line.strip())
    numbers = len(NUMBER.findall(_DATE.sub("", line)))
    if numbers >= 3 and numbers > 0.7 * len(cells):
        return True
    return "x" in line.casefold() and find_points(tuple(cells)) is not None


def table_lines(file: TextIO, source: str) -> Iterator[Lines]:
    """Yield a table's lines in blocks. Of a Vicon export, all but the trajectories are emptied."""
    file.seek(0)
    section = None
    for first, lines in line_blocks(file, source, quoted=True):
        if first == 1:  # each section begins with its title and its rate
            title, rate, *_ = *map(_title, islice(filter(_title, lines), 2)), "", ""
            section = "" if title in _VICON_SECTIONS and rate.isdecimal() else None
        for at, line in enumerate(lines if section is not None else ()):
            section = _title(line) if _title(line) in _VICON_SECTIONS else section
            lines[at] = line if section == "trajectories" else ""
        yield first, lines


def _title(line: str) -> str:
    return line.strip(',;\t "').casefold()[:20]


def describe_table(blocks: Iterable[Lines], source: str) -> Table:
    """Work out a table's shape from its lines, of which only the first are read."""
    lines = (item for first, block in blocks for item in enumerate(block, first) if item[1].strip())
    head, rich = _head(lines)
    if not rich:
        raise RecordingError(f"{source}: has no rows of joint positions")
    typical = sorted(rich, key=len)[len(rich) * 3 // 4]
    if max(len(typical.split()), *map(typical.count, _SEPARATORS[:-1])) > MAX_TABLE_COLUMNS:
        raise RecordingError(f"{source}: a row is over the limit of {MAX_TABLE_COLUMNS:,} values")
    separator = max(_SEPARATORS, key=lambda mark: _separator_score(split_cells(typical, mark)))
    rows = [(number, split_cells(line, separator)) for number, line in head]
    rows = [(number, cells) for number, cells in rows if any(map(str.strip, cells))]
    enough = max(2, _number_count(split_cells(typical, separator)) / 2)
    # Above a row of X, Y, Z, X, Y, Z, ... even a row of numbers is part of the header.
    axes = (cells.count("X") + cells.count(" X") for _, cells in rows[:_TITLE_LINES])
    below = next((index for index, count in enumerate(axes) if count >= MIN_JOINTS), 0)
    start = next((at for at in range(below, len(rows)) if _is_data(rows[at][1], enough)), None)
    if start is None:
        raise RecordingError(f"{source}: has no rows of joint positions")

    sample = [cells for _, cells in rows[start:] if len(cells) > 1 and _is_full(cells)]
    sample = sample or [rows[start][1]]
    widths = [len(cells) for cells in sample]
    width = max(widths, key=lambda width: (widths.count(width), width))
    sample = [cells for cells in sample if len(cells) == width]
    header, last = _header([cells for _, cells in rows[: min(start, _TITLE_LINES)]], width)
    # Rows in which nobody is seen may lie between the header and the first numbers.
    while header and start - 1 > last and is_numeric(rows[start - 1][1][0]):
        start -= 1
    if len(header) == width - 1 and sample[0][-1].strip() and _counts_rows(sample):
        header = ["", *header]  # R and pandas leave the name of the row numbers out
    _refuse_unnamed_positions(header, sample[0], f"{source}:{rows[start][0]}")
    cells = [cell for cells in sample[:3] for cell in cells]
    numbers = "".join(filter(is_numeric, cells)) if "," in "".join(cells) else ""
    decimal_comma = numbers.count(",") > numbers.count(".")
    header = [name.strip() for name in header] + [""] * (width - len(header))
    sample = [cells + [""] * (len(header) - width) for cells in sample]
    rate = _RATE.search("\n".join(line[:2000] for _, line in head[: min(start, _TITLE_LINES)]))
    fps = rate and rate[1]
    return Table(source, separator, decimal_comma, tuple(header), sample, rows[start][0], fps)


def _refuse_unnamed_positions(header: list[str], row: list[str], where: str) -> None:
    """One more value than names may be a label; more positions mean the names are out of step."""
    unnamed = [cell for cell in row[len(header) :] if is_numeric(cell)]
    has_points = "." in "".join(unnamed)
    if (has_points or len(unnamed) > 2) and find_points(tuple(header)):
        hint = "" if has_points else " (decimal commas need a separator such as ;)"
        raise RecordingError(
            f"{where}: a row has {len(row)} values, but the header names {len(header)}{hint}"
        )


def _head(lines: Iterable[tuple[int, str]]) -> tuple[list[tuple[int, str]], list[str]]:
    """Return the first lines, and those among them that hold several numbers."""
    head, rich, size = [], [], 0
    for number, line in islice(lines, _HEAD_LINES):
        head.append((number, line))
        first = NUMBER.search(line, 0, 2000)
        if first and NUMBER.search(line, first.end(), 2000) and not line.lstrip().startswith("#"):
            rich.append(line)
            size += len(line)
            if (size > _SAMPLE_CHARACTERS and len(rich) >= _SAMPLE_LINES) or len(rich) > 300:
                break
    return head, rich


def _number_count(cells: Sequence[str]) -> int:
    return sum(is_numeric(cell) or len(numbers_in_brackets(cell)) for cell in cells)


def _separator_score(cells: Sequence[str]) -> tuple[bool, int]:
    """Count the cells that are clearly one number; a wrong separator leaves several in a cell."""
    single = sum(is_numeric(cell) and cell.count(",") + cell.count(" ") < 3 for cell in cells)
    pieces = sum(len(numbers_in_brackets(cell)) for cell in cells if len(cells) > 1)
    return len(cells) > 1, single + pieces


def _is_full(cells: Sequence[str]) -> bool:
    blanks = sum(map(_BLANKS.__contains__, map(str.casefold, map(str.strip, cells))))
    return 2 * blanks < len(cells) and not is_comment(cells[0])


def _is_data(cells: Sequence[str], enough: float) -> bool:
    numbers = [cell.strip() for cell in cells if is_numeric(cell)]
    # pandas names unnamed columns 0, 1, 2, ...
    counts_up = len(numbers) > 5 and numbers[0] in "01"
    if counts_up and numbers == [str(int(numbers[0]) + step) for step in range(len(numbers))]:
        return False
    count = len(numbers) if len(numbers) == len(cells) else _number_count(cells)
    words = sum(bool(cell.strip()) for cell in cells) - count
    return count >= enough and count + 2 >= words and not is_comment(cells[0])


def _counts_rows(sample: Sequence[Sequence[str]]) -> bool:
    return all(cells[0].strip().isdecimal() for cells in sample)


def _header(rows: Sequence[list[str]], width: int) -> tuple[list[str], int]:
    """Return the column names among the rows above the data, and the index of their last row."""
    best: tuple[tuple[int, int], list[str], int] = ((0, 0), [], -1)
    for index, cells in enumerate(rows):
        if cells[0].strip() == "#" and len(cells) > 1:
            cells = cells[1:]
        names = column_names(cells, rows[:index], width)
        points = find_points(tuple(names))
        filled = sum(bool(name.strip()) for name in names)
        words = sum(bool(name.strip()) and not is_numeric(name) for name in names)
        score = (0 if points is None else points.columns.size, filled)
        spans = abs(len(names) - width) <= 3 and filled > min(3, width / 2)
        if (points or (spans and (words or filled >= width - 2))) and score > best[0]:
            best = score, names, index
    return best[1], best[2]
