"""The names of a table's columns, which motion-capture programs spread over several rows."""

from collections.abc import Sequence

from skelrec.readers.interpret.joint_names import anatomical_names
from skelrec.readers.interpret.point_columns import column_key
from skelrec.readers.interpret.vocabulary import MIN_JOINTS, POINT_SCORE

_AXIS_LABELS = frozenset(("x", "y", "z", *POINT_SCORE))


def column_names(cells: list[str], above: Sequence[list[str]], width: int) -> list[str]:
    """Return the names that a row gives to `width` columns, with the help of the rows above it."""
    if column_key(cells[0]) == "markernames":  # Qualisys, with or without frames and times
        names = _triples(cells[1:])
        return ["frame", "time"] * (width - len(names) >= 2) + names
    axes = [column_key(cell).rstrip("0123456789") for cell in cells]
    if axes.count("x") < MIN_JOINTS or not above:
        return cells
    joints = max(above, key=lambda row: sum(map(bool, anatomical_names(row))))
    if sum(map(bool, anatomical_names(joints))) < MIN_JOINTS:
        return cells
    labels = [axis for axis in axes if axis]
    if [name.strip().casefold() for name in joints[:2]] == ["frame#", "time"]:
        # Not every writer of `.trc` files lines the names up with their columns.
        names = [*joints[:2], *_triples(joints[2:])]
        if labels == [name[-1] for name in names[2:]]:
            return names
        if labels == [name[-1] for name in names[:1:-1]]:
            return [""] * axes.index("z") + names[::-1]

    # OptiTrack gives its bones' rotations and their markers as well, and Vicon X' for a speed.
    kinds = [{column_key(row[at]) for row in above if at < len(row)} for at in range(len(cells))]
    has_bones = any("bone" in kind for kind in kinds)
    # A name stands above its joint's x, so it spreads from there.
    step = -1 if next(axis for axis in labels if axis in ("x", "z")) == "z" else 1
    names, joint = [], ""
    for at in range(len(cells))[::step]:
        upper = "".join(joints[at : at + 1]).strip()
        joint = upper or joint
        is_other = "rotation" in kinds[at] or "'" in cells[at] or has_bones != ("bone" in kinds[at])
        if axes[at] in _AXIS_LABELS:
            names.append("" if is_other else f"{joint}_{axes[at]}")
        else:
            names.append(cells[at].strip() or upper)
    return names[::step]


def _triples(joints: Sequence[str]) -> list[str]:
    return [f"{joint}_{axis}" for joint in joints if joint.strip() for axis in "xyz"]
