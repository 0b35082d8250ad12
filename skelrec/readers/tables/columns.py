"""What a table's columns hold: by their names where those tell, or else by their values."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, product

import numpy as np

from skelrec.base.arrays import Times, usual_step
from skelrec.base.text import squashed
from skelrec.errors import LayoutError, RecordingError
from skelrec.readers.interpret import vocabulary
from skelrec.readers.interpret.joint_names import anatomical_names
from skelrec.readers.interpret.joint_order import groupings, unfit_width, unflatten
from skelrec.readers.interpret.point_columns import Points, column_key, find_points
from skelrec.readers.interpret.timing import is_clock
from skelrec.readers.interpret.vocabulary import MAX_COLUMNS, MIN_JOINTS
from skelrec.readers.options import ReadOptions
from skelrec.readers.tables.rows import cell_value
from skelrec.readers.tables.text import Table, is_blank, is_numeric, numbers_in_brackets

_ROLES = {
    "frame": vocabulary.FRAME,
    "time": vocabulary.TIME,
    "nanoseconds": ("nsec", "nsecs", "nanosec"),
    "person": vocabulary.PERSON,
    "group": ("type", "landmarktype"),  # MediaPipe Holistic: pose, face or a hand
}
_OPENING = re.compile(r"[\[({]")
_LONG_WIDTH = 16  # a narrower table has a row per joint
_MAX_EXTRA_COLUMNS = 6


@dataclass(frozen=True, eq=False)
class Columns:
    """The meaning of a table's columns.

    Attributes:
        points: indices into a flattened row. With one joint, the table has a row per joint.
        roles: the column of the "frame", "time", "person", "joint", "label" and "group".
        bracketed: for each column of cells such as "[0.1, 0.2]", how many numbers they hold.
    """

    points: Points
    roles: dict[str, int]
    bracketed: dict[int, int] = field(default_factory=dict)


def find_columns(table: Table, options: ReadOptions) -> Columns:
    bracketed = {
        column: count
        for column, cells in enumerate(zip(*table.sample[:4], strict=True))
        if _OPENING.search("".join(cells))
        and (count := max(len(numbers_in_brackets(cell)) for cell in cells))
    }
    points = find_points(table.header)
    if points is None or (bracketed and len(points.names) < MIN_JOINTS):
        points = _bracketed_points(table, bracketed, options) or _spanned_points(table.header)
    else:
        bracketed = {}
    if points is None:
        return _columns_by_value(table, options)
    roles = _named_roles(table, set(points.columns.ravel().tolist()))
    if len(points.names) < MIN_JOINTS and not any(anatomical_names(points.names)):
        return Columns(_one_point(points), _with_joint_column(table, roles), bracketed)
    return Columns(points, roles, bracketed)


def _named_roles(table: Table, taken: set[int]) -> dict[str, int]:
    names = {
        column_key(name): column
        for column, name in reversed(list(enumerate(table.header)))
        if column not in taken
    }
    cells = list(zip(*table.sample, strict=True))
    filled = {key: column for key, column in names.items() if not all(map(is_blank, cells[column]))}
    roles = {role: vocabulary.lookup(filled, words) for role, words in _ROLES.items()}
    # A label column may be empty until the first action, and words say more than their codes.
    labels = [names[word] for word in vocabulary.LABEL if word in names]
    roles["label"] = min(labels, key=lambda column: is_numeric(cells[column][0]), default=None)
    if (label := roles["label"]) is not None and len(table.header) < _LONG_WIDTH:
        names_joints = sum(map(bool, anatomical_names(cells[label]))) >= MIN_JOINTS
        roles["joint" if names_joints else "label"] = roles.pop("label")
    return {role: column for role, column in roles.items() if column is not None}


def _with_joint_column(table: Table, roles: dict[str, int]) -> dict[str, int]:
    """Add the column that names each row's joint; "id" or "name" may also be the person's."""
    names = {squashed(name): column for column, name in enumerate(table.header)}
    for column in (names[word] for word in vocabulary.JOINT if word in names):
        cells = [cells[column] for cells in table.sample]
        counts_rows = len(set(cells)) == len(cells) > 140 and "group" not in roles
        if len(set(cells)) >= MIN_JOINTS and not counts_rows:
            return {role: other for role, other in roles.items() if other != column} | {
                "joint": column
            }
    return roles


def _one_point(points: Points) -> Points:
    """Return the position in a row per joint, which may also have pixel or world columns."""
    complete = (points.columns[0] >= 0).sum(axis=1)
    return replace(points, columns=points.columns[:1, [complete.argmax()]], names=("",))


def _bracketed_points(
    table: Table, bracketed: dict[int, int], options: ReadOptions
) -> Points | None:
    """Return the joints in cells such as "[0.1, 0.2]", or in one that holds a whole pose."""
    if not bracketed:
        return None
    starts = np.cumsum([len(table.header), *bracketed.values()]).tolist()
    spans = {
        column: np.arange(*span) for column, span in zip(bracketed, pairwise(starts), strict=True)
    }
    longest = max(bracketed, key=lambda column: bracketed[column])
    if bracketed[longest] <= MAX_COLUMNS:
        usual = Counter(bracketed.values()).most_common(1)[0][0]
        joints = [column for column, count in bracketed.items() if count == usual]
        names = tuple(table.header[column] or str(column) for column in joints)
        return Points(np.array([[spans[column] for column in joints]]), names, None)
    first_joint = max((cells[longest] for cells in table.sample), key=len).partition("]")[0]
    count = len(numbers_in_brackets(first_joint + "]"))
    if 2 <= count <= MAX_COLUMNS and bracketed[longest] % count == 0:
        return _unnamed(spans[longest].reshape(1, -1, count))
    return _unnamed(unflatten(spans[longest][None], options, table.source))


def _spanned_points(header: Sequence[str]) -> Points | None:
    """Return the joints of a header that names each one once, above its x, y and z."""
    names = anatomical_names(header)
    starts = [column for column, name in enumerate(names) if name]
    span = int(np.diff(starts).min()) if len(starts) >= MIN_JOINTS else 0
    if not 2 <= span <= MAX_COLUMNS or starts[-1] + span > len(header):
        return None
    columns = np.add.outer(starts, np.arange(span))[None]
    return Points(columns, tuple(header[column] for column in starts), None)


def _unnamed(columns: np.ndarray) -> Points:
    return Points(columns, tuple(map(str, range(columns.shape[1]))), None)


def _columns_by_value(table: Table, options: ReadOptions) -> Columns:
    """Read a table without joint names: counters, times and ids, then a block of positions."""
    roles = _named_roles(table, set())
    numbers: dict[int, Times] = {}
    for column, cells in enumerate(zip(*table.sample, strict=True)):
        filled = [cell for cell in cells if not is_blank(cell)]
        if column in roles.values() or not any(map(str.strip, cells)):
            continue
        if filled and all(map(is_clock, filled)):
            roles.setdefault("time", column)
        elif 2 * sum(map(_is_meant_as_number, filled)) >= len(filled):
            values = np.array([cell_value(cell, table, lenient=True) for cell in cells])
            numbers[column] = np.where(np.abs(values) < 1e30, values, np.nan)
        elif len(table.header) < _LONG_WIDTH and len(set(filled)) >= MIN_JOINTS:
            roles.setdefault("joint", column)
        elif len(set(filled)) > 1 and all(any(map(str.isdigit, cell)) for cell in filled):
            roles.setdefault("frame", column)
    is_long = len(table.header) < _LONG_WIDTH
    extras, points = (
        _long_block(numbers, roles, table) if is_long else _wide_block(numbers, table, options)
    )

    counters = [column for column in extras if _is_counter(numbers[column])]
    counters.sort(
        key=lambda column: float(np.ptp(numbers[column])) if _is_whole(numbers[column]) else np.inf
    )
    if counters and "time" not in roles:
        roles["time"] = counters.pop()  # the timeline sees whether it only counts frames
    if counters:
        roles.setdefault("frame", counters[0])
    ids = [
        column for column in extras if column not in roles.values() and _is_whole(numbers[column])
    ]
    if ids := [column for column in ids if np.ptp(numbers[column])]:
        roles.setdefault("person", ids[0])
    return Columns(points, roles)


def _wide_block(
    numbers: dict[int, Times], table: Table, options: ReadOptions
) -> tuple[list[int], Points]:
    """Return the columns before the positions, and the positions."""
    columns = list(numbers)
    in_whole_pixels = 2 * sum(map(_is_whole, numbers.values())) > len(numbers)

    def is_extra(column: int) -> bool:
        values = numbers[column]
        constant = bool((values == values[0]).all())
        return constant or _is_counter(values) or (_is_whole(values) and not in_whole_pixels)

    def run(test: list[bool]) -> int:
        return min([*test, False].index(False), _MAX_EXTRA_COLUMNS)

    edge = columns[:_MAX_EXTRA_COLUMNS]
    before = run([is_extra(column) for column in edge])
    after = run([is_extra(column) for column in columns[::-1][:_MAX_EXTRA_COLUMNS]])
    # A counter is no position, but a column that is constant or whole might be one.
    surely = max((at + 1 for at in range(before) if _is_counter(numbers[edge[at]])), default=0)
    leads = [*range(surely, before + 1), *range(surely - 1, -1, -1)]
    for trail, lead in product(range(after + 1), leads):
        block = columns[lead : len(columns) - trail]
        if block and groupings(len(block), options):
            points = _unnamed(unflatten(np.array([block]), options, table.source))
            return columns[:lead], _named_by_cells(points, table.sample[0])
    raise unfit_width(len(columns) - surely, options, table.source)


def _named_by_cells(points: Points, row: Sequence[str]) -> Points:
    """Return the points with their names, if every row puts a joint's name before its values."""
    names = tuple(row[column - 1] for column in points.columns[0, :, 0])
    return replace(points, names=names) if any(anatomical_names(names)[1:]) else points


def _long_block(
    numbers: dict[int, Times], roles: dict[str, int], table: Table
) -> tuple[list[int], Points]:
    """Return the columns before a row's position, and the position; find its joint's number."""
    extras, block = [], list(numbers)
    while len(block) > 2 and (_is_whole(values := numbers[block[0]]) or _is_counter(values)):
        steps = np.diff(values)
        if "joint" not in roles and (steps == 1).sum() > 0.8 * len(steps) and steps.min() < 0:
            roles["joint"] = block.pop(0)
        elif (steps == 0).sum() > len(steps) / 2 or _is_counter(values):
            extras.append(block.pop(0))
        else:
            break
    if len(block) < 2:
        raise RecordingError(f"{table.source}: has no columns of joint positions")
    if len(block) > MAX_COLUMNS:
        raise LayoutError(
            f"{table.source}: cannot tell its columns; name them frame, joint, x, y, z"
        )
    return extras, Points(np.array([[block]]), ("",), None)


def _is_meant_as_number(cell: str) -> bool:
    """Count "(0.5)" and "0.5-" too: passing over their columns would shift every later joint."""
    return is_numeric(cell) or is_numeric(cell.strip("()- ")) or squashed(cell) in vocabulary.STATES


def _is_whole(values: Times) -> bool:
    return bool((values == np.floor(values)).all())


def _is_counter(values: Times) -> bool:
    """Return whether a column rises in fairly even steps, as frame numbers and times do."""
    steps = np.diff(values)
    rises = steps[steps > 0]
    if not len(rises) or not (steps >= 0).all():
        return False
    usual = usual_step(values)
    even = (np.abs(rises - usual) <= 0.35 * usual).mean() >= 0.6
    return bool(even and (len(rises) > 2 or _is_whole(values) or len(values) > 20))
