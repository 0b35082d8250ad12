"""Choosing the layout of joints that have no names."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy.typing import NDArray

from skelrec.base.arrays import Floats
from skelrec.errors import LayoutError
from skelrec.layouts import LAYOUTS, Layout, get_layout
from skelrec.readers.interpret.body_checks import (
    has_scores_for_z,
    is_centred_on_hips,
    relative_span,
)
from skelrec.readers.options import ReadOptions

_COCO, _H36M = LAYOUTS["coco17"], LAYOUTS["h36m17"]
_MEDIAPIPE = (LAYOUTS["mediapipe"], LAYOUTS["mediapipe_world"])
# No tool writes the common layouts, so a count of 13 says nothing about the order.
_TOOL_LAYOUTS = [
    layout
    for name, layout in LAYOUTS.items()
    if not name.startswith(("common", "movenet", "nuitrack", "zed18", "smpl"))
]
_FACE_SPAN, _LEG_SPAN = 0.45, 0.9  # in body sizes


def choose_layout(
    values: Floats,
    options: ReadOptions,
    source: str,
    dims: int | None = None,
    usual: Sequence[str] = (),
) -> tuple[Layout, tuple[str, ...]]:
    """Return the layout of (..., joints, columns) values, and notes on how it was chosen.

    Args:
        dims: how many columns are coordinates, if the source says.
        usual: the layouts that the source's tool writes, which settle it if one fits.
    """
    count, columns = values.shape[-2:]
    given = None if options.layout is None else get_layout(options.layout)
    if given is not None and fits(given, count, columns, dims):
        return given, ()
    known = [LAYOUTS[name] for name in usual if fits(LAYOUTS[name], count, columns, dims)]
    if known:
        return known[0], unused_layout_note(given)
    found = [layout for layout in _TOOL_LAYOUTS if fits(layout, count, columns, dims)]
    if given is not None:
        raise LayoutError(
            f"{source}: has {count} joints of {columns} values, but the layout {given.name} has "
            f"{len(given)} in {given.dims}D" + (f"; try {_choices(found)}" if found else "")
        )
    if tuple(found) == _MEDIAPIPE:
        return _MEDIAPIPE[is_centred_on_hips(values[..., :3], _MEDIAPIPE[1])], ()
    if len(found) > 1 and columns == 3 and has_scores_for_z(values):
        found = [layout for layout in found if layout.dims == 2]
    if len(found) > 1:
        raise LayoutError(f"{source}: {count} unnamed joints are ambiguous; pass {_choices(found)}")
    if not found:
        raise LayoutError(
            f"{source}: no built-in layout has {count} joints of {columns} values; "
            "name them in a JSON file and pass --layout FILE.json"
        )
    layout = _best_shaped(values, found[0])
    return layout, (f"the joints have no names; taken as {layout.name}",)


def unused_layout_note(given: Layout | None) -> tuple[str, ...]:
    return () if given is None else (f"it has a layout of its own, so {given.name} is not used",)


def fits(layout: Layout, count: int, columns: int, dims: int | None = None) -> bool:
    if len(layout) != count:
        return False
    if layout in _MEDIAPIPE:  # x, y, z, visibility, presence, of which the 2D layout drops z
        return (dims or columns) >= layout.dims
    return layout.dims == dims if dims else columns - layout.dims in (0, 1)


def split_confidence(
    values: Floats, layout: Layout, dims: int | None = None
) -> tuple[Floats, Floats | None]:
    """Return the coordinates and the confidence in (..., joints, columns) that fit `layout`."""
    columns = values.shape[-1]
    if dims is None:
        dims = layout.dims
        # MediaPipe's third column is a depth about the hips, unless it looks like a visibility.
        if columns > 2 and layout in _MEDIAPIPE:
            dims = 3 if columns > 3 or (values[..., 2] < 0).any() else dims
    return values[..., : layout.dims], values[..., dims] if columns > dims else None


def groupings(width: int, options: ReadOptions) -> dict[tuple[int, int], list[Layout]]:
    """Return the (joints, columns) into which a flat row of `width` numbers can be cut."""
    layouts = _TOOL_LAYOUTS if options.layout is None else [get_layout(options.layout)]
    found: dict[tuple[int, int], list[Layout]] = {}
    for layout in layouts:
        columns, rest = divmod(width, len(layout))
        if not rest and columns <= 5 and fits(layout, len(layout), columns):
            found.setdefault((len(layout), columns), []).append(layout)
    return found


def unflatten(values: NDArray[Any], options: ReadOptions, source: str) -> NDArray[Any]:
    """Return (..., numbers) as (..., joints, columns)."""
    width = values.shape[-1]
    found = groupings(width, options)
    if len(found) > 1:
        choices = _choices(layout for layouts in found.values() for layout in layouts)
        raise LayoutError(
            f"{source}: {width} unnamed values a person are ambiguous; pass {choices}"
        )
    if not found:
        raise unfit_width(width, options, source)
    return values.reshape(*values.shape[:-1], *next(iter(found)))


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


def _choices(layouts: Iterable[Layout]) -> str:
    return " or ".join(f"--layout {layout.name} ({layout.dims}D)" for layout in layouts)


def _best_shaped(values: Floats, layout: Layout) -> Layout:
    """Return `layout`, unless the body shows the other order of 17 joints.

    Scripts that lift poses to 3D keep COCO's order, or bring 2D poses into Human3.6M's.
    """
    if layout not in (_COCO, _H36M):
        return layout
    # Where COCO has an eye and an ear, Human3.6M has a hip and an ankle.
    span = relative_span(values[..., : layout.dims], _COCO, "left_eye", "left_ear")
    order = _COCO if span < _FACE_SPAN else _H36M if span > _LEG_SPAN else layout
    if order is layout:
        return layout
    return Layout.of(f"{order.name} in {layout.dims}D", order.joint_names, layout.dims)
