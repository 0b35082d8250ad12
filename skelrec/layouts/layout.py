"""A skeleton's joints, and everything that derives from them."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from skelrec.base.limits import MAX_JOINTS
from skelrec.errors import LayoutError
from skelrec.layouts.anatomy import derive_parents, derive_parts, opposite
from skelrec.layouts.axes import STANDARD_AXES, UP_AXES, Axes


@dataclass(frozen=True)
class Layout:
    """Named joints in a fixed order.

    Attributes:
        parents: each joint's parent; the root is its own.
        axes: the axes in which this layout's own tool writes.
    """

    name: str
    joint_names: tuple[str, ...]
    dims: int
    parents: tuple[int, ...]
    axes: Axes

    @classmethod
    def of(cls, name: str, names: Sequence[str], dims: int, axes: Axes | None = None) -> "Layout":
        """Return a layout whose bones follow from its anatomical joint names."""
        if dims not in STANDARD_AXES:
            raise LayoutError(f"{name}: a layout has 2 or 3 dims, not {dims}")
        if not 0 < len(names) <= MAX_JOINTS:
            raise LayoutError(f"{name}: a layout has 1 to {MAX_JOINTS:,} joints, not {len(names)}")
        if len(set(names)) < len(names):
            twice = next(joint for joint in names if names.count(joint) > 1)
            raise LayoutError(f"{name}: the joint {twice!r} is named twice")
        return cls(name, tuple(names), dims, derive_parents(names), axes or STANDARD_AXES[dims])

    def __len__(self) -> int:
        return len(self.joint_names)

    @cached_property
    def root(self) -> int:
        return next(joint for joint, parent in enumerate(self.parents) if joint == parent)

    @cached_property
    def bones(self) -> tuple[tuple[int, int], ...]:
        """(joint, parent) pairs."""
        return tuple(pair for pair in enumerate(self.parents) if pair[0] != pair[1])

    @cached_property
    def mirror(self) -> tuple[int, ...]:
        """The joint order with left and right swapped."""
        index = {name: joint for joint, name in enumerate(self.joint_names)}
        return tuple(index.get(opposite(name), joint) for name, joint in index.items())

    @cached_property
    def parts(self) -> dict[str, tuple[int, ...]]:
        """The joints of the trunk and of each limb."""
        return derive_parts(self.joint_names, self.parents)

    def to_dict(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "joint_names": list(self.joint_names),
            "dims": self.dims,
            "parents": list(self.parents),
            "up": self.axes.up,
            "left_handed": self.axes.left_handed,
        }

    @classmethod
    def from_dict(cls, data: Any, source: str = "layout") -> "Layout":
        """Return the layout that `to_dict` or a user wrote; `source` names it in errors."""
        names = data.get("joint_names") if isinstance(data, dict) else None
        if not isinstance(names, list) or not all(isinstance(name, str) for name in names):
            raise LayoutError(f'{source}: a layout needs "joint_names", a list of names')
        dims = data.get("dims")
        if not isinstance(dims, int) or dims not in STANDARD_AXES:
            raise LayoutError(f'{source}: a layout needs "dims", 2 or 3')
        axes = Axes(data.get("up", STANDARD_AXES[dims].up), bool(data.get("left_handed")))
        choices = [up for up in UP_AXES if up[-1] in "xyz"[:dims]]
        if axes.up not in choices:
            raise LayoutError(f'{source}: "up" must be one of {", ".join(choices)}')
        names = ["_".join(name.casefold().replace("-", " ").split()) for name in names]
        derived = cls.of(source, names, dims, axes)
        parents = data.get("parents", list(derived.parents))
        if not _is_tree(parents, len(names)):
            raise LayoutError(
                f'{source}: "parents" must give each joint\'s parent index, '
                "forming one tree whose root is its own parent"
            )
        return cls(str(data.get("name", source)), derived.joint_names, dims, tuple(parents), axes)


def _is_tree(parents: Any, count: int) -> bool:
    if not isinstance(parents, list) or len(parents) != count:
        return False
    if not all(isinstance(parent, int) and 0 <= parent < count for parent in parents):
        return False
    reached = set(range(count))
    for _ in range(count):
        reached = {parents[joint] for joint in reached}
    return len(reached) == 1
