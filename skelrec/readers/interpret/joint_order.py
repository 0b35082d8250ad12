"""The joint orders that a source may have, and cutting flat rows of numbers into joints."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from skelrec.base.text import shown
from skelrec.errors import LayoutError
from skelrec.layouts import LAYOUTS, Layout, get_layout
from skelrec.layouts.anatomy import TORSO
from skelrec.readers.interpret.named_joints import Picks, as_hand, by_name, by_number, spelled_by
from skelrec.readers.options import ReadOptions

MEDIAPIPE = LAYOUTS["mediapipe"]
# No tool writes the common layouts, and the others here only repeat an order in other axes.
_NOT_GUESSED = ("common13", "common13_2d", "movenet", "mediapipe_world")
_GUESSED = [layout for name, layout in LAYOUTS.items() if name not in _NOT_GUESSED]
_SMPL, _NUITRACK = tuple(range(22)), (*range(9), *range(10, 15), 16, 17, 18, 20, 21, 22)
# Where a layout's joints are in an array of another length, as (layout, length): picks.
_PARTS: dict[tuple[str, int], list[Picks]] = {
    ("mediapipe", 25): [(*range(25), *[-1] * 8)],  # its upper body
    # Holistic's body comes before the face and the hands, after the face, or after the left hand.
    **{("mediapipe", count): [tuple(range(33))] for count in (75, 501, 553)},
    ("mediapipe", 543): [tuple(range(start, start + 33)) for start in (0, 468, 489)],
    **{("halpe26", count): [tuple(range(26))] for count in (68, 136)},  # with hands and face
    **{("smpl22", count): [_SMPL] for count in (45, 52, 55, 127, 144)},  # also SMPL-H and SMPL-X
    ("h36m17", 32): [(0, 1, 2, 3, 6, 7, 8, 12, 13, 14, 15, 17, 18, 19, 25, 26, 27)],
    # Nuitrack never fills in the fingertips and feet, and its joint 0 is none.
    ("nuitrack", 24): [_NUITRACK],
    ("nuitrack", 25): [tuple(joint + 1 for joint in _NUITRACK)],
}
# Holistic's flat rows. Where only the body has a visibility, it comes first.
_HOLISTIC_ROWS = {
    **dict.fromkeys((258, 300, 1536, 1662, 1692, 2004), (33, 4)),
    **{225: (75, 3), 1629: (543, 3), 2172: (543, 4)},
}


class Order(NamedTuple):
    """One way to take a person's values as the joints of a layout.

    Attributes:
        basis: what says so: "option", "names", "tool", "guess" from their number, or "model" for
            a skeleton that is no body and that a model may have learned.
        columns: the values of a joint.
        picks: None if the source has just these joints, in this order.
    """

    layout: Layout
    basis: str
    columns: int
    picks: Picks | None = None

    @property
    def is_users_own(self) -> bool:
        """Whether the user described the layout, which is then taken at its word."""
        return self.basis in ("option", "model") and LAYOUTS.get(self.layout.name) != self.layout


def orders_of(
    shape: tuple[int, ...],
    names: Sequence[str] | None,
    usual: Sequence[str],
    options: ReadOptions,
    source: str,
) -> list[Order]:
    """Return the orders that fit (joints, columns): a single one, or guesses to choose among."""
    count, columns = shape
    given = None if options.layout is None else get_layout(options.layout)
    own = options.model_layout if options.model_layout and given is None else None
    if columns == 1:
        return [
            order
            for shape in groupings(count, options)
            for order in orders_of(shape, None, usual, options, source)
        ]
    picks = None
    if names is not None:
        for layout, basis in ((given, "option"), (own, "model")):
            is_wanted = layout and (layout is given or not _has_torso(layout))
            if layout and is_wanted and (picks := spelled_by(names, layout)):
                return [Order(layout, basis, columns, picks)]
        if named := by_name(tuple(names), given is not None or not _has_torso(own)):
            return [Order(named[0], "names", columns, named[1])]
        if given is None and _has_torso(own) and (hand := as_hand(names)):
            return [Order(hand, "model", columns)]
        picks = by_number(names, given or (None if _has_torso(own) else own))
        if picks is None and given is None and not usual:
            raise LayoutError(
                f"{source}: cannot tell which joints {shown(', '.join(names))} are; "
                "pass --layout with their order"
            )
        count = count if picks is None else len(picks)

    def fitting(layouts: Iterable[Layout | None], basis: str) -> list[Order]:
        orders = []
        for layout in filter(None, layouts):
            if columns > 4 and layout.joint_names != MEDIAPIPE.joint_names:
                continue
            if len(layout) == count:
                orders.append(Order(layout, basis, columns, picks))
            for part in _PARTS.get((layout.name.removesuffix("_world"), count), ()):
                own = tuple(picks[at] if picks and at >= 0 else at for at in part)
                orders.append(Order(layout, basis, columns, own))
        return orders

    if found := fitting([given], "option") or fitting(map(LAYOUTS.get, usual), "tool"):
        return found
    if not _has_torso(own) and (found := fitting([own], "model")):
        return found
    is_new = own and all(own.joint_names != layout.joint_names for layout in _GUESSED)
    return fitting([own if is_new else None, *_GUESSED], "guess")


def _has_torso(layout: Layout | None) -> bool:
    return layout is None or set(TORSO) <= set(layout.joint_names)


def groupings(width: int, options: ReadOptions) -> list[tuple[int, int]]:
    """Return the (joints, columns) into which a flat row of `width` numbers can be cut."""
    layouts = [options.model_layout, *_GUESSED]
    if options.layout is not None:
        layouts = [get_layout(options.layout)]
    found = []
    for layout in filter(None, layouts):
        is_mediapipe = layout.joint_names == MEDIAPIPE.joint_names
        most = 5 if is_mediapipe else layout.dims + 1  # x, y, z, visibility and presence
        for count in (
            (20, 24, 25) if layout.name == "nuitrack" and options.layout else [len(layout)]
        ):
            if width % count == 0 and layout.dims <= width // count <= most:
                found.append((count, width // count))
        if is_mediapipe and width in _HOLISTIC_ROWS:
            found.append(_HOLISTIC_ROWS[width])
    return list(dict.fromkeys(found))


def unflatten(values: NDArray[Any], options: ReadOptions, source: str) -> NDArray[Any]:
    """Return (..., numbers) as (..., joints, columns); as (..., numbers, 1) if it is ambiguous."""
    found = groupings(values.shape[-1], options)
    if not found:
        raise unfit_width(values.shape[-1], options, source)
    count, columns = found[0] if len(found) == 1 else (values.shape[-1], 1)
    return values[..., : count * columns].reshape(*values.shape[:-1], count, columns)


def unfit_width(width: int, options: ReadOptions, source: str) -> LayoutError:
    if options.layout is not None:
        layout = get_layout(options.layout)
        return LayoutError(
            f"{source}: {width} values a person do not fit the layout {layout.name}, "
            f"which has {len(layout)} joints in {layout.dims}D"
        )
    return LayoutError(
        f"{source}: {width} unnamed values a person fit no built-in layout; "
        "name the columns (left_wrist_x, ...) or pass --layout FILE.json"
    )
